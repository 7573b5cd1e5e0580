package dev.weir.broker.network;

import dev.weir.broker.runtime.MemoryBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one socket's bytes into size-prefixed frames, on its loop.
 *
 * <p>Whole frames are used where they were read, in the loop's {@link ReadBuffer}. What is left over moves to a buffer
 * of the connection's own, and the socket reads the rest of that frame straight into it. That buffer is charged to the
 * budget, and is sized by what the other end has sent, never by the size that a frame merely claims.
 */
final class FrameReader {
    private static final int SIZE_BYTES = Integer.BYTES;
    private static final int MIN_BUFFER_BYTES = 256;
    /** While the budget is spent, reads stay this small, so that small requests go on and little is left over. */
    private static final int SCARCE_READ_BYTES = 8 << 10;

    private final ByteBufAllocator allocator;
    private MemoryBudget budget;
    private int maxFrameBytes;

    /** The bytes not yet taken as frames. */
    private @Nullable ByteBuf held;
    /** The capacity of {@link #held} if it is the connection's own, and otherwise 0. */
    private int ownBytes;

    private boolean readingInPlace;
    private long receivedBytes;

    FrameReader(ByteBufAllocator allocator, MemoryBudget budget, int maxFrameBytes) {
        this.allocator = allocator;
        this.budget = budget;
        this.maxFrameBytes = maxFrameBytes;
    }

    void limit(MemoryBudget newBudget, int newMaxFrameBytes) {
        newBudget.take(ownBytes);
        budget.giveBack(ownBytes);
        budget.endOverdraft(this);
        budget = newBudget;
        maxFrameBytes = newMaxFrameBytes;
    }

    /** Where the socket's next read goes. */
    ByteBuf window(ReadBuffer shared) {
        readingInPlace = held != null && ownBytes > 0 && held.isWritable();
        if (held != null && readingInPlace) {
            return held.retainedSlice(held.writerIndex(), held.writableBytes()).clear();
        }
        return shared.window(budget.hasRoom() ? Integer.MAX_VALUE : SCARCE_READ_BYTES);
    }

    /** Takes over the last window, now that the socket has filled some of it. */
    void received(ByteBuf window, ReadBuffer shared) {
        int bytes = window.readableBytes();
        receivedBytes += bytes;
        if (held == null) {
            shared.filled(bytes);
            held = window;
            return;
        }
        if (readingInPlace) {
            held.writerIndex(held.writerIndex() + bytes);
        } else {
            // A socket that is closing is read to its end, even when we have asked for no more.
            moveToOwnBuffer(held, 2 * held.readableBytes() + bytes).writeBytes(window);
        }
        window.release();
    }

    /** The next frame without its size, if all of it is here. It stays the next one until {@link #skip}. */
    @Nullable
    ByteBuf peek() {
        if (held == null || held.readableBytes() < SIZE_BYTES) {
            return null;
        }
        int size = declaredSize(held);
        return held.readableBytes() - SIZE_BYTES < size ? null : held.slice(held.readerIndex() + SIZE_BYTES, size);
    }

    void skip() {
        if (held != null) {
            held.skipBytes(SIZE_BYTES + declaredSize(held));
        }
    }

    boolean overdraws() {
        return budget.isOverdrawnBy(this);
    }

    boolean holdsBytes() {
        return held != null;
    }

    /**
     * Lets go of the shared buffer, and makes room for the rest of an unfinished frame. Returns false if the socket
     * should not be read for now: a whole frame is waiting, or there is no memory, and then {@code askAgain} will run.
     */
    boolean settle(Runnable askAgain) {
        if (held == null || !held.isReadable()) {
            clear();
            return true;
        }
        int have = held.readableBytes();
        long need = have < SIZE_BYTES ? MIN_BUFFER_BYTES : (long) SIZE_BYTES + declaredSize(held);
        if (need > have && ownBytes > 0 && held.isWritable()) {
            return true;
        }
        if (need > have && (budget.hasRoom() || need <= SCARCE_READ_BYTES || budget.overdraw(this, askAgain))) {
            long earned = Math.max(MIN_BUFFER_BYTES, Math.max(2L * have, receivedBytes));
            moveToOwnBuffer(held, (int) Math.min(need, earned));
            return true;
        }
        if (ownBytes == 0) {
            moveToOwnBuffer(held, have);
        }
        return false;
    }

    /** Drops whatever is held. */
    void clear() {
        if (held != null) {
            held.release();
            held = null;
        }
        if (ownBytes > 0) {
            budget.giveBack(ownBytes);
            budget.endOverdraft(this);
            ownBytes = 0;
        }
    }

    private int declaredSize(ByteBuf bytes) {
        int size = bytes.getInt(bytes.readerIndex());
        if (size < 0 || size > maxFrameBytes) {
            throw new BadRequestException(describeBadSize(size));
        }
        return size;
    }

    private String describeBadSize(int size) {
        if (size >>> 16 == 0x1603) {
            return "it began a TLS handshake on a plaintext listener";
        }
        return "it announced a request of " + size + " bytes, and the limit is " + maxFrameBytes;
    }

    private ByteBuf moveToOwnBuffer(ByteBuf from, int capacity) {
        ByteBuf own = allocator.directBuffer(capacity, capacity).writeBytes(from);
        from.release();
        budget.take(capacity);
        budget.giveBack(ownBytes);
        held = own;
        ownBytes = capacity;
        return own;
    }
}
