package dev.weir.broker.log;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;

/** The sizes that the store works within. */
record StorageLimits(long memoryBytes, long journalBytes, int openFiles) {
    private static final long MIN_BYTES = 1 << 20;

    /** As configured, or less where the journal and the reserve would crowd a small disk. */
    static StorageLimits of(BrokerConfig config, long diskBytes) {
        long usableFor = diskBytes > 0 ? diskBytes : Long.MAX_VALUE;
        return new StorageLimits(
                Math.min(config.get(BrokerSettings.STORAGE_MEMORY_BYTES), Math.max(MIN_BYTES, usableFor / 32)),
                Math.min(config.get(BrokerSettings.STORAGE_JOURNAL_BYTES), Math.max(MIN_BYTES, usableFor / 8)),
                config.get(BrokerSettings.STORAGE_OPEN_FILES));
    }

    /** The size at which a tail is written without waiting for more. */
    int largeTailBytes() {
        return (int) Math.min(1 << 20, memoryBytes / 8);
    }

    /** Enough that a large tail takes one write. */
    int scratchBytes() {
        return 2 * largeTailBytes();
    }

    /**
     * Free space below which producers are refused. What is in memory may yet go to both the journal and the segments,
     * and as much again is left for offset commits and for what arrives before the next look at the disk.
     */
    long reserveBytes() {
        return 3 * memoryBytes;
    }
}
