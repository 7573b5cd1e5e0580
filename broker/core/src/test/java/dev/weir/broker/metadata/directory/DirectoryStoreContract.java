package dev.weir.broker.metadata.directory;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStoreContract;
import dev.weir.broker.runtime.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The contract, with faults made the way a user makes them: by deleting, copying and moving files. */
abstract class DirectoryStoreContract extends MetadataStoreContract {
    abstract Platform platform();

    abstract Disk disk();

    abstract Path folder();

    @Override
    protected MetadataStore connect() {
        return new DirectoryStore(platform(), disk(), folder());
    }

    @Override
    protected void wipe() throws IOException {
        for (String name : disk().list(folder())) {
            disk().delete(folder().resolve(name));
        }
    }

    @Override
    protected Step backUp() throws IOException {
        Path backup = folder().resolveSibling("backup");
        disk().createDirectories(backup);
        List<String> names = disk().list(folder());
        for (String name : names) {
            disk().link(folder().resolve(name), backup.resolve(name));
        }
        return () -> {
            disk().rename(folder(), folder().resolveSibling("replaced"));
            disk().rename(backup, folder());
        };
    }

    @Override
    protected Step takeAway() throws IOException {
        Path away = folder().resolveSibling("away");
        disk().rename(folder(), away);
        return () -> disk().rename(away, folder());
    }
}
