package dev.weir.protocol.record;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;

/**
 * Off-heap memory that a codec writes one batch to, up to a limit. It grows by doubling, where Netty's own growth in
 * steps of 4 MB would copy a large batch dozens of times.
 */
final class Scratch implements AutoCloseable {
    /** The least room that a codec asks for when it cannot know its output's size. */
    static final int STEP_BYTES = 1024;

    /** The most room that a decoder asks for without being sure to fill it: LZ4's largest block. */
    static final int SLACK_BYTES = 4 << 20;

    private final int maxBytes;
    private ByteBuf memory;
    private ByteBuffer view;
    private int size;

    Scratch(ByteBufAllocator allocator, long expectedBytes, int maxBytes) {
        this.maxBytes = maxBytes;
        this.memory = allocator.directBuffer(capacityFor(expectedBytes + STEP_BYTES));
        this.view = viewOf(memory);
    }

    /** Room for at least so many bytes, from the result's position. Writing counts only after {@link #commit}. */
    ByteBuffer room(int bytes) {
        if (bytes > view.capacity() - size) {
            ByteBuf larger = memory.alloc()
                    .directBuffer(Math.max(Math.addExact(size, bytes), capacityFor(2L * view.capacity())));
            view = viewOf(larger).put(contents());
            memory.release();
            memory = larger;
        }
        return view.clear().position(size);
    }

    void commit(int bytes) {
        checkFits(bytes);
        size += bytes;
    }

    /** Refuses output that would pass the limit, with the code on which a producer splits its batch and tries again. */
    void checkFits(int moreBytes) {
        if (moreBytes > maxBytes - size) {
            throw new ApiException(
                    ErrorCode.MESSAGE_TOO_LARGE, "The batch expands to more than the limit of " + maxBytes + " bytes");
        }
    }

    /** Appends the bytes that remain in a buffer. */
    void write(ByteBuffer bytes) {
        int length = bytes.remaining();
        checkFits(length);
        room(length).put(bytes);
        size += length;
    }

    int size() {
        return size;
    }

    /** What was committed, in the same object that {@link #room} returns. */
    ByteBuffer contents() {
        return view.clear().limit(size);
    }

    /** What was committed, as a buffer that outlives this and that the caller releases. */
    ByteBuf retainedContents() {
        return memory.writerIndex(size).retain();
    }

    @Override
    public void close() {
        memory.release();
    }

    /** Near the limit it takes all that can ever be asked for, so that no input can force copy after copy. */
    private int capacityFor(long wantedBytes) {
        long capacity = wantedBytes > maxBytes * 3L / 4 ? (long) maxBytes + SLACK_BYTES : wantedBytes;
        return (int) Math.min(capacity, Integer.MAX_VALUE);
    }

    private static ByteBuffer viewOf(ByteBuf memory) {
        return memory.nioBuffer(0, memory.capacity()).slice();
    }
}
