package dev.weir.broker.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Every call blocks, so none is made on a loop. Nothing survives a power loss until it is synced: a file's bytes by
 * {@link DiskFile#sync()}, its name by {@link #syncDirectory}. Failures are those of {@link java.nio.file.Files}.
 */
public interface Disk {
    /** Opens an existing file for reading and writing. */
    DiskFile open(Path file) throws IOException;

    /** Creates a file that must not exist yet. */
    DiskFile create(Path file) throws IOException;

    /** Like {@link #create}, for a file that only its owner may read. */
    DiskFile createPrivate(Path file) throws IOException;

    /** The whole of a small file, or null if there is none. */
    byte @Nullable [] read(Path file) throws IOException;

    /** Replaces a small file all at once, and returns when the new content would survive a power loss. */
    default void replace(Path file, byte[] content) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        delete(draft);
        try (DiskFile out = create(draft)) {
            out.write(ByteBuffer.wrap(content), 0);
            out.sync();
        }
        rename(draft, file);
        syncDirectory(parentOf(file));
    }

    boolean exists(Path path) throws IOException;

    long size(Path file) throws IOException;

    /** The names in a directory, sorted. */
    List<String> list(Path directory) throws IOException;

    /** Creates the directory and any missing parents, syncing none of them. */
    void createDirectories(Path directory) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /** Atomic, and replaces a file that has the new name. */
    void rename(Path from, Path to) throws IOException;

    /** Gives a file a second name, which must be free. */
    void link(Path existing, Path link) throws IOException;

    /** Deletes a file or an empty directory, if it is there. */
    void delete(Path path) throws IOException;

    long usableBytes(Path directory) throws IOException;

    long totalBytes(Path directory) throws IOException;

    /** Locks a file against other processes until it is closed. Null if one of them holds it. */
    @Nullable
    Closeable tryLock(Path file) throws IOException;

    /** Changes whenever unsynced writes may have been lost. Null where the system does not tell. */
    @Nullable
    String bootId();

    /**
     * Runs the task, on any thread, soon after the file is written to, until the result is closed. It is a hint that
     * may be missed. Null where the system has no prompt way to tell.
     */
    default @Nullable Closeable onWritten(Path file, Runnable task) {
        return null;
    }

    /** Whether block writes bypass the page cache. False until the first has been tried. */
    default boolean usesDirectIo() {
        return false;
    }

    /** The directory that holds this name. */
    static Path parentOf(Path path) {
        return Objects.requireNonNull(path.toAbsolutePath().normalize().getParent(), "the root has no parent");
    }
}
