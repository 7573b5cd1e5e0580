package dev.weir.broker.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/** An open file. Every call blocks; any thread may make it. */
public interface DiskFile extends Closeable {
    /** The alignment that {@link #writeBlocks} needs. */
    int BLOCK_BYTES = 4096;

    long size() throws IOException;

    /** Fills the buffer as far as the file goes, and returns the number of bytes read. */
    int read(ByteBuffer into, long position) throws IOException;

    /** Like {@link #read}, on the terms of {@link #writeBlocks}. */
    int readBlocks(ByteBuffer into, long position) throws IOException;

    void write(ByteBuffer bytes, long position) throws IOException;

    /**
     * Writes past the page cache where the system can. Address, position and length are all whole blocks, and the file
     * still has the name that it was opened by.
     */
    void writeBlocks(ByteBuffer blocks, long position) throws IOException;

    /** Returns once the range is in the page cache, so that sending it will not wait for the device. */
    void load(long position, long bytes) throws IOException;

    /** Advises that a synced range need not stay in the page cache. */
    void unload(long position, long bytes);

    void truncate(long size) throws IOException;

    void sync() throws IOException;

    /** The channel for {@code sendfile}, which stays this file's to close. Null if there is no real file. */
    @Nullable
    FileChannel channel();
}
