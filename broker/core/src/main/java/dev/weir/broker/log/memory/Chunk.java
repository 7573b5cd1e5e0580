package dev.weir.broker.log.memory;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Block-aligned memory that one loop fills from front to back. Workers read what the loop has pinned for them, by
 * absolute index only.
 */
public final class Chunk {
    private final ByteBuffer blocks;
    private final ByteBuf bytes;

    /** What to release, for a chunk that is not kept for reuse. */
    final @Nullable ByteBuf borrowed;

    long serial;
    private int pins;

    Chunk(ByteBuffer blocks, @Nullable ByteBuf borrowed) {
        this.blocks = blocks;
        this.bytes = Unpooled.wrappedBuffer(blocks);
        this.borrowed = borrowed;
    }

    public ByteBuf bytes() {
        return bytes;
    }

    /** A view of its own for the caller's thread. */
    public ByteBuffer slice(int position, int length) {
        return blocks.slice(position, length);
    }

    public int capacity() {
        return blocks.capacity();
    }

    /** The bytes that the pool had handed out before this chunk. With a position added, it orders a loop's appends. */
    public long serial() {
        return serial;
    }

    public void pin() {
        pins++;
    }

    public void unpin() {
        pins--;
    }

    /** Whether any of it has yet to reach the journal or a segment. */
    public boolean isPinned() {
        return pins > 0;
    }
}
