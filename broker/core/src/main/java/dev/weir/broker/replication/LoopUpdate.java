package dev.weir.broker.replication;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import java.util.ArrayList;
import java.util.List;

/** What one view changes on one loop. The control loop fills it, and then hands it over. */
record LoopUpdate(ClusterView view, List<Removal> removals, List<ReplicaId> deletions, List<Change> changes) {
    LoopUpdate(ClusterView view) {
        this(view, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    /** @param successor the partition's leader from now on */
    record Removal(Replica replica, int successor) {}

    record Change(Replica replica, PartitionState state, TopicConfig config) {}
}
