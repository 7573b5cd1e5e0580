package dev.weir.broker.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A real file. It takes a second descriptor, for direct I/O, only when it first needs one. Safe on any thread. */
final class LocalFile implements DiskFile {
    private final Path path;
    private final FileChannel cached;
    private final DirectIo directIo;
    private volatile @Nullable FileChannel forBlocks;

    LocalFile(Path path, FileChannel cached, DirectIo directIo) {
        this.path = path;
        this.cached = cached;
        this.directIo = directIo;
    }

    @Override
    public long size() throws IOException {
        return cached.size();
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
        int total = 0;
        while (into.hasRemaining()) {
            int read = cached.read(into, position + total);
            if (read < 0) {
                break;
            }
            total += read;
        }
        return total;
    }

    @Override
    public int readBlocks(ByteBuffer into, long position) throws IOException {
        FileChannel channel = forBlocks();
        int total = 0;
        // A read that stops within a block has met the end of the file.
        while (into.hasRemaining() && total % BLOCK_BYTES == 0) {
            int read = channel.read(into, position + total);
            if (read <= 0) {
                break;
            }
            total += read;
        }
        return total;
    }

    @Override
    public void write(ByteBuffer bytes, long position) throws IOException {
        writeFully(cached, bytes, position);
    }

    @Override
    public void writeBlocks(ByteBuffer blocks, long position) throws IOException {
        writeFully(forBlocks(), blocks, position);
    }

    private FileChannel forBlocks() throws IOException {
        FileChannel channel = forBlocks;
        return channel != null ? channel : openForBlocks();
    }

    private synchronized FileChannel openForBlocks() throws IOException {
        if (!cached.isOpen()) {
            throw new ClosedChannelException();
        }
        FileChannel channel = forBlocks;
        if (channel == null) {
            FileChannel direct = directIo.open(path);
            channel = direct != null ? direct : cached;
            forBlocks = channel;
        }
        return channel;
    }

    private static void writeFully(FileChannel channel, ByteBuffer bytes, long position) throws IOException {
        long next = position;
        while (bytes.hasRemaining()) {
            next += channel.write(bytes, next);
        }
    }

    @Override
    public void load(long position, long bytes) throws IOException {
        PageCache.load(cached, position, bytes);
    }

    @Override
    public void unload(long position, long bytes) {
        if (directIo.isAllowed()) {
            PageCache.unload(path, position, bytes);
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        cached.truncate(size);
    }

    @Override
    public void sync() throws IOException {
        cached.force(false);
    }

    @Override
    public FileChannel channel() {
        return cached;
    }

    @Override
    public synchronized void close() throws IOException {
        FileChannel second = forBlocks;
        try (cached) {
            if (second != null) {
                second.close();
            }
        }
    }
}
