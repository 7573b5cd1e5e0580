package dev.weir.broker.replication;

import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.Loop;
import java.util.function.IntConsumer;

/** Deals out a broker's throttled rate in shares, first come first served. Safe on any thread. */
final class Throttle {
    private static final int SHARES_PER_SECOND = 10;

    private final Clock clock;
    private volatile long bytesPerSecond = Long.MAX_VALUE;
    private long freeAtMs = Long.MIN_VALUE;

    Throttle(Clock clock) {
        this.clock = clock;
    }

    void setRate(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    /** Grants a number of bytes on the loop, once they are due. Shares are small, so a new rate applies quickly. */
    void share(Loop loop, IntConsumer grant) {
        long rate = bytesPerSecond;
        int bytes = (int) Math.min(Math.ceilDiv(rate, SHARES_PER_SECOND), Wire.WINDOW_BYTES);
        long takesMs = rate == 0 ? 1000 / SHARES_PER_SECOND : bytes * 1000L / rate;
        loop.schedule(reserve(takesMs), () -> grant.accept(bytes));
    }

    /** Returns the wait until the end of the reserved time. */
    private synchronized long reserve(long durationMs) {
        long nowMs = clock.monotonicMillis();
        freeAtMs = Math.max(freeAtMs, nowMs) + durationMs;
        return freeAtMs - nowMs;
    }
}
