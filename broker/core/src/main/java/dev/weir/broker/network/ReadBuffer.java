package dev.weir.broker.network;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import org.jspecify.annotations.Nullable;

/**
 * The memory that all sockets of one loop read into. Frames are normally done with before the next read, so the same
 * bytes serve again while they are still in the processor's cache, and a quiet connection holds none.
 */
final class ReadBuffer {
    private static final int CAPACITY_BYTES = 1 << 20;
    private static final int MIN_WINDOW_BYTES = 128 << 10;

    private final ByteBufAllocator allocator;
    private @Nullable ByteBuf buffer;

    ReadBuffer(ByteBufAllocator allocator) {
        this.allocator = allocator;
    }

    /** Room for one read, which the caller releases. */
    ByteBuf window(int maxBytes) {
        ByteBuf current = buffer;
        if (current != null && current.refCnt() == 1) {
            current.clear();
        } else if (current == null || current.writableBytes() < MIN_WINDOW_BYTES) {
            close();
            current = allocator.directBuffer(CAPACITY_BYTES, CAPACITY_BYTES);
            buffer = current;
        }
        return current.retainedSlice(current.writerIndex(), Math.min(maxBytes, current.writableBytes()))
                .clear();
    }

    /** Keeps later windows clear of the bytes just read, for as long as anyone retains them. */
    void filled(int bytes) {
        if (buffer != null) {
            buffer.writerIndex(buffer.writerIndex() + bytes);
        }
    }

    void close() {
        if (buffer != null) {
            buffer.release();
            buffer = null;
        }
    }
}
