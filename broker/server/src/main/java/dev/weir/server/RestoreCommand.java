package dev.weir.server;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.controller.StoreRestore;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.LocalDisk;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.runtime.Futures;
import dev.weir.broker.runtime.VertxPlatform;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code weir restore}. It succeeds once the restore is on file, since brokers that start later carry it out. */
@Command(
        name = "restore",
        mixinStandardHelpOptions = true,
        description =
                "Rebuild a wiped or rolled-back metadata store from the brokers' disks. The brokers may be running or not.")
final class RestoreCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            arity = "0..1",
            description = "The properties file of any broker that has its data on this machine.")
    @Nullable
    Path file;

    @Option(
            names = "--without",
            paramLabel = "ID",
            split = ",",
            description = "Do not wait for this broker, which is lost for good.")
    Set<Integer> without = new HashSet<>();

    @Override
    public Integer call() {
        BrokerConfig config = SettingsFile.load(file).config();
        Disk disk = new LocalDisk(false);
        try (VertxPlatform platform = new VertxPlatform(1, false, (_, cause) -> System.exit(Main.report(cause)));
                MetadataStore store = Stores.chosenBy(config, disk).open(platform)) {
            StoreRestore restore = new StoreRestore(platform, disk, store, config);
            System.out.println(Futures.join(restore.run(without)).message());
        }
        return 0;
    }
}
