package dev.weir.broker.replication;

import static java.util.Objects.requireNonNull;

import dev.weir.broker.replication.Partition.AppendListener;
import dev.weir.protocol.ErrorCode;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Listeners that wait, in order, for an offset to pass the end of their batches. It belongs to a partition's loop. */
final class AppendQueue {
    static final int MAX_WAITERS = 1 << 17;

    private static final int FIRST_CAPACITY = 8;
    private static final long[] NO_OFFSETS = {};
    private static final @Nullable AppendListener[] NO_LISTENERS = {};

    // A ring, whose length is a power of two.
    private long[] endOffsets = NO_OFFSETS;
    private @Nullable AppendListener[] listeners = NO_LISTENERS;
    private int head;
    private int size;

    boolean isEmpty() {
        return size == 0;
    }

    boolean isFull() {
        return size >= MAX_WAITERS;
    }

    void add(long endOffset, AppendListener listener) {
        if (size == endOffsets.length) {
            grow();
        }
        int slot = (head + size++) & (endOffsets.length - 1);
        endOffsets[slot] = endOffset;
        listeners[slot] = listener;
    }

    /** Tells of success up to the offset. A listener may append again, and what it adds is left for a later call. */
    void succeedUpTo(long offset) {
        for (int left = size; left > 0 && size > 0 && endOffsets[head] <= offset; left--) {
            take().onSettled(ErrorCode.NONE);
        }
    }

    void failAll(ErrorCode error) {
        while (size > 0) {
            take().onSettled(error);
        }
    }

    /** Gives back the memory of an empty queue. */
    void trim() {
        if (size == 0) {
            endOffsets = NO_OFFSETS;
            listeners = NO_LISTENERS;
            head = 0;
        }
    }

    private AppendListener take() {
        AppendListener listener = requireNonNull(listeners[head]);
        listeners[head] = null;
        head = (head + 1) & (endOffsets.length - 1);
        size--;
        return listener;
    }

    private void grow() {
        int capacity = Math.max(FIRST_CAPACITY, size * 2);
        endOffsets = Arrays.copyOf(endOffsets, capacity);
        listeners = Arrays.copyOf(listeners, capacity);
        // The entries that had wrapped around move behind the others.
        System.arraycopy(endOffsets, 0, endOffsets, size, head);
        System.arraycopy(listeners, 0, listeners, size, head);
        Arrays.fill(listeners, 0, head, null);
    }
}
