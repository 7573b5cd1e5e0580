package dev.weir.broker.replication;

import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The replicas on this broker. Safe on any thread. */
public interface Replicas {
    @Nullable
    Partition find(String topic, int partition);

    @Nullable
    Partition find(UUID topicId, int partition);

    Collection<Partition> all();

    /** Follows the leadership of one topic's partitions. Call it before the first view arrives. */
    void onLeadership(String topic, LeadershipListener listener);

    /** High watermarks, from whichever broker leads. Those that cannot be had within a second are left out. */
    Future<Map<TopicPartition, Long>> highWatermarks(Collection<TopicPartition> partitions);

    /** Called on the partition's loop, in turns: a new epoch under the same leader resigns first. */
    interface LeadershipListener {
        void onElected(Partition partition);

        void onResigned(Partition partition);
    }
}
