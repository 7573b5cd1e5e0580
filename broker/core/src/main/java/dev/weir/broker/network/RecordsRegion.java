package dev.weir.broker.network;

import dev.weir.broker.disk.FileRange;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.DefaultFileRegion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;

/**
 * Carries records from a segment to a socket by {@code sendfile}. It extends Netty's region because the native
 * transport sends no other kind without a copy, but leaves the file open. Its pages are in the cache already, and
 * {@link Outbox} counts its bytes, which Netty does not.
 */
final class RecordsRegion extends DefaultFileRegion {
    private final FileRange range;

    private RecordsRegion(FileChannel file, FileRange range) {
        super(file, range.position(), range.sizeInBytes());
        this.range = range;
    }

    /** Takes over the range, and returns what to write to the channel. */
    @SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close through the pipeline.
    static Object carry(FileRange range, Channel channel) {
        FileChannel file = range.file().channel();
        if (file == null) {
            return copy(range, channel);
        }
        range.onRevoked(channel::close);
        return new RecordsRegion(file, range);
    }

    @Override
    protected void deallocate() {
        range.release();
    }

    private static ByteBuf copy(FileRange range, Channel channel) {
        int size = range.sizeInBytes();
        ByteBuf bytes = channel.alloc().directBuffer(size, size);
        try {
            int read = range.file().read(bytes.nioBuffer(0, size), range.position());
            if (read != size) {
                throw new IOException("expected " + size + " bytes of records, but the file had " + read);
            }
            return bytes.writerIndex(size);
        } catch (IOException e) {
            bytes.release();
            throw new UncheckedIOException(e);
        } finally {
            range.release();
        }
    }
}
