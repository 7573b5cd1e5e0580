package dev.weir.broker.log.segment;

import dev.weir.broker.disk.DiskFile;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;

/** Walks the batch headers in the first {@code sizeBytes} of a segment file. One thread uses it, and closes it. */
public final class BatchCursor implements AutoCloseable {
    private static final int WINDOW_BYTES = SegmentIndex.MIN_INTERVAL_BYTES + DiskFile.BLOCK_BYTES;

    private final CachedFile source;
    private final CachedFile.Pin pin;
    private final ByteBufAllocator allocator;
    private final int sizeBytes;
    private final ByteBuf window;
    private int windowStart;
    private int position;
    private int reads;

    BatchCursor(CachedFile source, ByteBufAllocator allocator, int sizeBytes) throws IOException {
        this.source = source;
        this.pin = source.open();
        this.allocator = allocator;
        this.sizeBytes = sizeBytes;
        this.window = allocator.directBuffer(WINDOW_BYTES);
    }

    /** False at the end. The accessors below work only after it has returned true. */
    public boolean hasBatch() throws IOException {
        if (position >= sizeBytes) {
            return false;
        }
        if (!looksLikeBatch()) {
            throw new DamagedSegmentException(source.path(), position);
        }
        return true;
    }

    /** Like {@link #hasBatch}, but false at damage too. */
    public boolean looksLikeBatch() throws IOException {
        if (position < 0 || sizeBytes - position < RecordBatch.HEADER_BYTES) {
            return false;
        }
        if (position < windowStart || index() > window.writerIndex() - RecordBatch.HEADER_BYTES) {
            int wanted = Math.min(WINDOW_BYTES, sizeBytes - position);
            window.clear().writerIndex(pin.file().read(window.nioBuffer(0, wanted), position));
            windowStart = position;
            reads++;
        }
        return index() <= window.writerIndex() - RecordBatch.HEADER_BYTES
                && RecordBatch.magic(window, index()) == RecordBatch.MAGIC
                && batchBytes() >= RecordBatch.HEADER_BYTES
                && batchBytes() <= sizeBytes - position;
    }

    public void next() {
        position += batchBytes();
    }

    public int position() {
        return position;
    }

    /** A buffer with the batch's header at {@link #index()}. */
    public ByteBuf window() {
        return window;
    }

    public int index() {
        return position - windowStart;
    }

    public long baseOffset() {
        return RecordBatch.baseOffset(window, index());
    }

    public long lastOffset() {
        return RecordBatch.lastOffset(window, index());
    }

    public long maxTimestamp() {
        return RecordBatch.maxTimestamp(window, index());
    }

    public int batchBytes() {
        return RecordBatch.sizeInBytes(window, index());
    }

    /** A part of the file in a buffer, which the caller releases. */
    public ByteBuf read(int from, int bytes) throws IOException {
        ByteBuf buffer = allocator.directBuffer(bytes);
        try {
            if (from >= windowStart && bytes <= window.writerIndex() - (from - windowStart)) {
                return buffer.writeBytes(window, from - windowStart, bytes);
            }
            int read = pin.file().read(buffer.nioBuffer(0, bytes), from);
            if (read < bytes) {
                throw new DamagedSegmentException(source.path(), from + read);
            }
            return buffer.writerIndex(bytes);
        } catch (IOException e) {
            buffer.release();
            throw e;
        }
    }

    void moveTo(int newPosition) {
        position = newPosition;
    }

    int reads() {
        return reads;
    }

    @Override
    public void close() {
        window.release();
        pin.close();
    }
}
