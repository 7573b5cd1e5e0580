package dev.weir.broker.disk;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** A real file. It takes a second descriptor, for direct I/O, only at its first block write. Safe on any thread. */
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
    public void write(ByteBuffer bytes, long position) throws IOException {
        writeFully(cached, bytes, position);
    }

    @Override
    public void writeBlocks(ByteBuffer blocks, long position) throws IOException {
        FileChannel channel = forBlocks;
        writeFully(channel != null ? channel : openForBlocks(), blocks, position);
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
        long loaded = 0;
        while (loaded < bytes) {
            long moved = cached.transferTo(position + loaded, bytes - loaded, Nowhere.channel());
            if (moved <= 0) {
                return;
            }
            loaded += moved;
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

    /** On Linux, {@code sendfile} to the null device reads pages in and copies nothing. Elsewhere they are copied. */
    private static final class Nowhere {
        private static final @Nullable FileChannel NULL_DEVICE = openNullDevice();

        static WritableByteChannel channel() {
            return NULL_DEVICE != null ? NULL_DEVICE : Channels.newChannel(OutputStream.nullOutputStream());
        }

        private static @Nullable FileChannel openNullDevice() {
            try {
                boolean linux = "Linux".equals(System.getProperty("os.name"));
                return linux ? FileChannel.open(Path.of("/dev/null"), StandardOpenOption.WRITE) : null;
            } catch (IOException e) {
                return null;
            }
        }
    }
}
