package dev.weir.broker.controller.decision;

import dev.weir.broker.metadata.ShardState;
import dev.weir.placement.Loads;
import java.util.List;

/** Counts each broker's replicas, and lasts from draft to draft, so that only shards that changed are counted again. */
public final class LoadCounter {
    private final Loads[] counted = new Loads[ShardState.COUNT];
    private final long[] countedAtRevision = new long[ShardState.COUNT];

    Loads count(List<ShardDraft> shards) {
        Loads total = new Loads();
        for (int i = 0; i < shards.size(); i++) {
            ShardDraft shard = shards.get(i);
            if (counted[i] == null || shard.isChanged() || countedAtRevision[i] != shard.revision()) {
                Loads loads = new Loads();
                shard.forEachPartition((_, _, partition) -> loads.add(partition.replicas()));
                counted[i] = loads;
                countedAtRevision[i] = shard.isChanged() ? -1 : shard.revision();
            }
            for (int brokerId : shard.brokers().keySet()) {
                total.add(brokerId, counted[i].replicas(brokerId), counted[i].leaders(brokerId));
            }
        }
        return total;
    }
}
