package dev.weir.client.consumer;

import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.Set;

/** Hears of partitions that the group gives and takes. The consumer waits for each future. No set is empty. */
public interface RebalanceListener {
    /** Before any of their records is delivered, so this is the place to seek. */
    default Future<?> onAssigned(Set<TopicPartition> partitions) {
        return Future.succeededFuture();
    }

    /** After their handlers have finished, and while their offsets can still be committed. */
    default Future<?> onRevoked(Set<TopicPartition> partitions) {
        return Future.succeededFuture();
    }

    /** The group has dropped this member. Others may have the partitions already, and it is too late to commit. */
    default Future<?> onLost(Set<TopicPartition> partitions) {
        return Future.succeededFuture();
    }
}
