package dev.weir.broker.replication;

import dev.weir.broker.metadata.ReplicaId;
import java.util.UUID;

/** A partition, whichever copy of it is meant. */
record PartitionKey(UUID topicId, int partition) {
    static PartitionKey of(ReplicaId replica) {
        return new PartitionKey(replica.topicId(), replica.partition());
    }
}
