package dev.weir.broker.log.memory;

import io.netty.buffer.ByteBuf;
import java.util.function.LongPredicate;

/**
 * The newest batches of one log, as a ring of places in chunks. It belongs to the log's loop. Batches are numbered as
 * they come, and a batch pins its chunk until it is flushed.
 *
 * <pre>
 * first           flushed              handedOver            next
 *   | in a segment   | with a flush worker |  in memory alone  |
 * </pre>
 *
 * A <em>log position</em> counts all the bytes of the log, across its segments.
 */
public final class Tail {
    private static final int MIN_CAPACITY = 4;
    private static final Ring NO_RING = new Ring(0);

    private Ring ring = NO_RING;
    private long first;
    private long flushed;
    private long handedOver;
    private long next;
    private long firstOffset;
    private long firstLogPosition;

    /** An empty tail for a log that ends here. */
    public Tail(long endOffset, long endLogPosition) {
        this.firstOffset = endOffset;
        this.firstLogPosition = endLogPosition;
    }

    /** Returns whether this is the tail's first batch in that chunk. */
    public boolean add(Chunk chunk, int position, int bytes, long lastOffset) {
        boolean newChunk = next == first || !chunkOf(next - 1).equals(chunk);
        long endLogPosition = logPositionOf(next) + bytes;
        if (next - first == ring.chunks.length) {
            resize(Math.max(MIN_CAPACITY, 2 * ring.chunks.length));
        }
        int slot = ring.slot(next++);
        ring.chunks[slot] = chunk;
        ring.positions[slot] = position;
        ring.lastOffsets[slot] = lastOffset;
        ring.endLogPositions[slot] = endLogPosition;
        chunk.pin();
        return newChunk;
    }

    /** Offsets from here on are in memory. */
    public long firstOffset() {
        return firstOffset;
    }

    /** The number of the first batch that ends at or after this offset, or of the next batch to come. */
    public long find(long offset) {
        if (next == first || ring.lastOffsets[ring.slot(next - 1)] < offset) {
            return next;
        }
        return firstWhere(first, next, batch -> ring.lastOffsets[ring.slot(batch)] >= offset);
    }

    /** The first batch in this range that reaches past the log position, or {@code to}. */
    public long firstBeyond(long logPosition, long from, long to) {
        if (logPositionOf(to) <= logPosition) {
            return to;
        }
        return firstWhere(from, to, batch -> logPositionOf(batch + 1) > logPosition);
    }

    public long logPositionOf(long batch) {
        return batch == first ? firstLogPosition : ring.endLogPositions[ring.slot(batch - 1)];
    }

    public void copy(long from, long to, ByteBuf destination) {
        for (long batch = from; batch < to; batch++) {
            int bytes = (int) (logPositionOf(batch + 1) - logPositionOf(batch));
            destination.writeBytes(chunkOf(batch).bytes(), ring.positions[ring.slot(batch)], bytes);
        }
    }

    public long handedOver() {
        return handedOver;
    }

    /** The bytes that no flush worker has been given yet. */
    public long waitingBytes() {
        return logPositionOf(next) - logPositionOf(handedOver);
    }

    /** Whether any of those bytes are in this chunk or an older one. */
    public boolean isWaitingIn(Chunk chunk) {
        return handedOver < next && chunkOf(handedOver).serial() <= chunk.serial();
    }

    /** The first waiting batch that is not below this mark, which is a {@link Chunk#serial()} plus a position. */
    public long firstWaitingFrom(long mark) {
        return firstWhere(
                handedOver, next, batch -> chunkOf(batch).serial() + ring.positions[ring.slot(batch)] >= mark);
    }

    /** The waiting batches before {@code to}, which stay as they are until {@link #markFlushed}. */
    public Batches handOver(long to) {
        Batches batches = new Batches(ring, handedOver, to);
        handedOver = to;
        return batches;
    }

    /** Hands over all that is waiting. */
    public Batches handOver() {
        return handOver(next);
    }

    public void markFlushed(long to) {
        for (; flushed < to; flushed++) {
            chunkOf(flushed).unpin();
        }
    }

    public long flushedLogPosition() {
        return logPositionOf(flushed);
    }

    /** Forgets the waiting batches, so that they are never written. */
    public void dropWaiting() {
        while (next > handedOver) {
            chunkOf(--next).unpin();
        }
    }

    /** Forgets the batches in a chunk that is no longer pinned, and is the oldest. */
    public void evict(Chunk chunk) {
        long kept = first;
        while (kept < next && chunkOf(kept).equals(chunk)) {
            kept++;
        }
        if (kept > first) {
            firstOffset = ring.lastOffsets[ring.slot(kept - 1)] + 1;
            firstLogPosition = logPositionOf(kept);
            first = kept;
        }
        if (first == next) {
            ring = NO_RING;
        } else if (next - first < ring.chunks.length / 8) {
            resize(ring.chunks.length / 2);
        }
    }

    /** Empties a tail that is wholly flushed, for a log that now ends here. */
    public void reset(long endOffset, long endLogPosition) {
        if (flushed != next) {
            throw new IllegalStateException((next - flushed) + " batches are not flushed");
        }
        first = next;
        ring = NO_RING;
        firstOffset = endOffset;
        firstLogPosition = endLogPosition;
    }

    private Chunk chunkOf(long batch) {
        return ring.chunks[ring.slot(batch)];
    }

    /** Into new arrays, because flush workers may be reading the old. */
    private void resize(int capacity) {
        Ring resized = new Ring(capacity);
        for (long batch = first; batch < next; batch++) {
            int from = ring.slot(batch);
            int to = resized.slot(batch);
            resized.chunks[to] = ring.chunks[from];
            resized.positions[to] = ring.positions[from];
            resized.lastOffsets[to] = ring.lastOffsets[from];
            resized.endLogPositions[to] = ring.endLogPositions[from];
        }
        ring = resized;
    }

    private static long firstWhere(long from, long to, LongPredicate fromSomeBatchOn) {
        long low = from;
        long high = to;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (fromSomeBatchOn.test(middle)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private static final class Ring {
        final Chunk[] chunks;
        final int[] positions;
        final long[] lastOffsets;
        final long[] endLogPositions;

        Ring(int capacity) {
            chunks = new Chunk[capacity];
            positions = new int[capacity];
            lastOffsets = new long[capacity];
            endLogPositions = new long[capacity];
        }

        int slot(long batch) {
            return (int) batch & (chunks.length - 1);
        }
    }

    /** A run of batches for a flush worker to read. */
    public static final class Batches {
        private final Ring ring;
        private final long from;
        private final long to;

        private Batches(Ring ring, long from, long to) {
            this.ring = ring;
            this.from = from;
            this.to = to;
        }

        public int count() {
            return (int) (to - from);
        }

        public ByteBuf buffer(int index) {
            return ring.chunks[ring.slot(from + index)].bytes();
        }

        public int position(int index) {
            return ring.positions[ring.slot(from + index)];
        }
    }
}
