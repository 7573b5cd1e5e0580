package dev.weir.broker.log.segment;

import dev.weir.broker.disk.DiskFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * A file in a log's folder, opened when it is needed. Once deleted it stays so, even if its name is used again. Safe on
 * any thread: whatever goes by the path holds the folder's lock, because folders can be moved.
 */
final class CachedFile {
    private static final long SLOW_TO_FREE_BYTES = 16 << 20;

    private final LogFolder folder;
    private final OpenFiles openFiles;
    private final String name;
    private final OpenFiles.Slot slot = new OpenFiles.Slot();
    private volatile boolean deleted;

    CachedFile(LogFolder folder, String name) {
        this.folder = folder;
        this.openFiles = folder.openFiles();
        this.name = name;
    }

    /** Keeps the file open until it is closed itself, which never blocks. */
    final class Pin implements AutoCloseable {
        private final DiskFile file;

        private Pin(DiskFile file) {
            this.file = file;
        }

        DiskFile file() {
            return file;
        }

        @Override
        public void close() {
            openFiles.unpin(slot);
        }
    }

    Path path() {
        return folder.path().resolve(name);
    }

    boolean isDeleted() {
        return deleted;
    }

    boolean exists() throws IOException {
        synchronized (folder) {
            return !deleted && folder.disk().exists(path());
        }
    }

    Pin open() throws IOException {
        DiskFile file = openFiles.pinIfOpen(slot);
        return file != null ? new Pin(file) : openOrCreate(false);
    }

    Pin create() throws IOException {
        return openOrCreate(true);
    }

    private Pin openOrCreate(boolean create) throws IOException {
        DiskFile file;
        synchronized (folder) {
            if (deleted) {
                throw new NoSuchFileException(path().toString());
            }
            file = openFiles.pinIfOpen(slot);
            if (file == null) {
                file = create ? folder.disk().create(path()) : folder.disk().open(path());
                openFiles.addPinned(slot, file);
            }
        }
        openFiles.closeSurplus();
        return new Pin(file);
    }

    void delete() throws IOException {
        synchronized (folder) {
            if (deleted) {
                return;
            }
            deleted = true;
            folder.disk().delete(path());
        }
        openFiles.retire(slot);
    }

    /** Holds a large file open meanwhile, so that its blocks are freed by a close in the background. */
    void deleteWithoutDelay() throws IOException {
        try (Pin pin = open()) {
            if (pin.file().size() >= SLOW_TO_FREE_BYTES) {
                delete();
            }
        } catch (NoSuchFileException e) {
            // Its batches were dropped before they were ever written.
        }
        delete();
    }
}
