package dev.weir.broker.replication;

import dev.weir.broker.config.TopicConfig;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * This broker's replicas of one topic. A change makes a new one, so any thread may read it.
 *
 * @param replicas by partition, with null for those that are elsewhere
 * @param traffic by loop
 */
@SuppressWarnings("ArrayRecordComponent") // Every request looks a partition up here; it is never compared.
record HostedTopic(
        String name, UUID id, TopicConfig config, @Nullable Replica[] replicas, List<Traffic> traffic) {
    @Nullable
    Replica replica(int partition) {
        return partition >= 0 && partition < replicas.length ? replicas[partition] : null;
    }
}
