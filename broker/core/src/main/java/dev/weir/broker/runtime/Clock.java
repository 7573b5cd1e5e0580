package dev.weir.broker.runtime;

/** The broker's only source of time. */
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long wallMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public long monotonicNanos() {
            return System.nanoTime();
        }
    };

    /** For timestamps that are stored or shown. It can jump, so it never measures a wait. */
    long wallMillis();

    long monotonicNanos();

    default long monotonicMillis() {
        return Math.floorDiv(monotonicNanos(), 1_000_000);
    }
}
