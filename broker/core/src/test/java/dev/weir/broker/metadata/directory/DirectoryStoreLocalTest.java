package dev.weir.broker.metadata.directory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.LocalDisk;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.VertxPlatform;
import io.vertx.core.Promise;
import java.io.Closeable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract on real files and threads. */
class DirectoryStoreLocalTest extends DirectoryStoreContract {
    private final List<Throwable> halts = new CopyOnWriteArrayList<>();
    private final VertxPlatform platform = new VertxPlatform(1, false, (reason, cause) -> halts.add(cause));
    private final Disk disk = new LocalDisk(false);

    @TempDir
    private Path parent;

    @Override
    Platform platform() {
        return platform;
    }

    @Override
    Disk disk() {
        return disk;
    }

    @Override
    Path folder() {
        return parent.resolve("metadata");
    }

    @AfterEach
    @Override
    protected void closeStores() {
        super.closeStores();
        platform.close();
        assertThat(halts).isEmpty();
    }

    @Test
    void onlyItsOwnerCanReadTheSecret() throws Exception {
        await(open().peerSecret());

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder().resolve("peer-secret.1"))))
                .isEqualTo("rw-------");
    }

    @Test
    void linuxTellsOfTheBell() throws Exception {
        await(open().read());
        Promise<Void> rung = Promise.promise();

        try (Closeable notifier = disk.onWritten(folder().resolve("bell"), rung::tryComplete)) {
            assertThat(notifier != null).isEqualTo(System.getProperty("os.name").equals("Linux"));
            if (notifier != null) {
                await(open().writeShard(0, bytes("x"), null));
                await(rung.future());
            }
        }
    }
}
