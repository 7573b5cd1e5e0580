package dev.weir.broker.controller;

/** Delays that double with each failure in a row, up to a limit. */
final class Backoff {
    private static final long FIRST_MS = 5;

    private final long limitMs;
    private long nextMs = FIRST_MS;

    Backoff(long limitMs) {
        this.limitMs = limitMs;
    }

    long nextMs() {
        long delayMs = nextMs;
        nextMs = Math.min(2 * nextMs, limitMs);
        return delayMs;
    }

    void reset() {
        nextMs = FIRST_MS;
    }
}
