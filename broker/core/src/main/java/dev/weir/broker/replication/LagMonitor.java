package dev.weir.broker.replication;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.runtime.Loop;
import java.util.ArrayList;
import java.util.List;

/**
 * Visits a loop's leaders at a steady tick, but only those with something outstanding: idle partitions cost nothing.
 * Lag is counted in ticks, so a pause of this broker is not held against its followers. It belongs to the loop.
 */
final class LagMonitor {
    private static final long LONGEST_TICK_MS = 250;
    private static final int FEWEST_TICKS = 10;

    private final Loop loop;
    private final long tickMs;
    private final long maxLagTicks;
    private final long maxLagRecords;
    private List<Leadership> busy = new ArrayList<>();

    LagMonitor(Loop loop, BrokerConfig config) {
        long maxLagMs = config.get(BrokerSettings.REPLICA_LAG_TIME_MAX_MS);
        long maxLagMessages = config.get(BrokerSettings.REPLICA_LAG_MAX_MESSAGES);
        this.loop = loop;
        this.tickMs = Math.clamp(maxLagMs / FEWEST_TICKS, 1, LONGEST_TICK_MS);
        this.maxLagTicks = Math.ceilDiv(maxLagMs, tickMs);
        this.maxLagRecords = maxLagMessages < 0 ? Long.MAX_VALUE : maxLagMessages;
    }

    boolean lagsTooFar(Follower follower, long endOffset) {
        return follower.lagTicks() > maxLagTicks || endOffset - follower.durableOffset > maxLagRecords;
    }

    /** Calls {@link Leadership#tick} once, at the next tick. */
    void visit(Leadership leadership) {
        if (busy.isEmpty()) {
            loop.schedule(tickMs, this::tick);
        }
        busy.add(leadership);
    }

    private void tick() {
        List<Leadership> due = busy;
        busy = new ArrayList<>();
        due.forEach(Leadership::tick);
    }
}
