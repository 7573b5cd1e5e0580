package dev.weir.broker.replication;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.log.Appended;
import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.log.LogReader;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * A replica on this broker. Any thread may ask for its id, loop and configuration; everything else belongs to its loop.
 * Refusals are {@code ApiException}s.
 */
public interface Partition {
    /** As a client's idea of the leader epoch: it has none. */
    int ANY_EPOCH = -1;

    ReplicaId id();

    Loop loop();

    TopicConfig config();

    int leaderEpoch();

    boolean isLeader();

    /** NONE if this replica leads under the epoch that the client knows, or else the reason for a refusal. */
    ErrorCode checkLeader(int clientEpoch);

    /** Like {@link #checkLeader}, but a follower may serve too (KIP-392). */
    ErrorCode checkReadable(int clientEpoch);

    /** The offset below which records are committed, and which consumers may see. */
    long highWatermark();

    /** False while a new leader's watermark may be behind one that consumers have seen (KIP-207). */
    boolean watermarkIsCurrent();

    LogReader log();

    /** Where an epoch ends, counting the leader's own, in which there may be no record yet. */
    EpochEnd endOf(int epoch);

    /** The in-sync follower in a consumer's rack that has this offset, or -1 if the leader should serve it. */
    int preferredReadReplica(String rack, long offset);

    /**
     * Copies one validated batch into the log, or throws and stores nothing.
     *
     * @param allReplicas whether the listener waits for the high watermark, or for this replica alone
     * @param listener called once, never before this returns; null if nobody waits
     */
    Appended append(ByteBuf batch, boolean allReplicas, @Nullable AppendListener listener);

    /** Adds records that were read for a consumer to the topic's metrics. */
    void countFetched(int bytes);

    /** Moves the start offset on every live replica, and gives the lowest among them. -1 means the watermark. */
    Future<Long> deleteRecordsBefore(long offset);

    /** Calls the watcher whenever the high watermark, the start offset or this replica's role changes. */
    void watch(Runnable watcher);

    void unwatch(Runnable watcher);

    interface AppendListener {
        /** With an error, the batch may or may not be committed later. Listeners of one kind are called in order. The
         * one for a repeated batch waits for the high watermark in any case. */
        void onSettled(ErrorCode error);
    }
}
