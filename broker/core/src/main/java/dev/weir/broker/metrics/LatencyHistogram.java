package dev.weir.broker.metrics;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Counts durations in buckets that double from 62.5 µs to 32.768 s. One thread records; any thread may read.
 */
public final class LatencyHistogram {
    /** How many buckets have an upper bound. One more takes the rest. */
    public static final int BOUNDED_BUCKETS = 20;

    private static final long FIRST_BOUND_NANOS = 62_500;
    private static final int SUM = BOUNDED_BUCKETS + 1;

    private final AtomicLongArray cells = new AtomicLongArray(SUM + 1);

    public static double upperBoundSeconds(int bucket) {
        return (double) (FIRST_BOUND_NANOS << bucket) / 1e9;
    }

    public void record(long nanos) {
        long wholeBounds = Math.max(0, nanos - 1) / FIRST_BOUND_NANOS;
        add(Math.min(BOUNDED_BUCKETS, Long.SIZE - Long.numberOfLeadingZeros(wholeBounds)), 1);
        add(SUM, nanos);
    }

    public void addAll(LatencyHistogram other) {
        for (int cell = 0; cell <= SUM; cell++) {
            add(cell, other.cells.get(cell));
        }
    }

    /** The durations in this bucket alone, for buckets from 0 to {@link #BOUNDED_BUCKETS}. */
    public long countIn(int bucket) {
        return cells.get(bucket);
    }

    public long count() {
        long count = 0;
        for (int bucket = 0; bucket <= BOUNDED_BUCKETS; bucket++) {
            count += cells.get(bucket);
        }
        return count;
    }

    public double sumSeconds() {
        return (double) cells.get(SUM) / 1e9;
    }

    private void add(int cell, long amount) {
        cells.setOpaque(cell, cells.getPlain(cell) + amount);
    }
}
