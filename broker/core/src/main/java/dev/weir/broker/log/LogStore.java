package dev.weir.broker.log;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.runtime.Backpressure;
import io.vertx.core.Future;
import java.util.Set;

/** All the logs in a data folder. Each belongs to the loop that {@link ReplicaId#loopIndex} names. */
public interface LogStore extends MetricSource {
    /** The replicas that recovery found, empty ones too. */
    Set<ReplicaId> recovered();

    /**
     * Those of {@link #recovered()} that are known to have lost records that they once held. A replica stays here,
     * across restarts too, until {@link PartitionLog#markWhole()}. Safe on any thread.
     */
    Set<ReplicaId> damaged();

    /**
     * The log of a replica, on its loop. If there is none it is created empty, which a restart will remember once the
     * journal has committed. A folder that holds another topic id or generation is set aside.
     */
    PartitionLog open(ReplicaId replica, TopicConfig config);

    /** Deletes exactly this replica, if it is here, on its loop. Completes when no restart can bring it back. */
    Future<Void> delete(ReplicaId replica);

    /** Appends are never refused for lack of memory, so whoever feeds them holds back while there is no room. */
    Backpressure memory();

    /** True while the disk is too full for producers. What room is left is for the broker's own records. */
    boolean nearlyFull();

    /** The disk's size and free space, as last seen. */
    Space space();

    /** Writes everything out and syncs it, so that the next start has nothing to replay. */
    Future<Void> close();

    record Space(long totalBytes, long usableBytes) {}
}
