package dev.weir.broker.replication;

import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.log.PartitionLog;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.replication.message.Delivery.Ending;
import dev.weir.broker.replication.message.Delivery.Part;
import dev.weir.broker.replication.message.Progress.Report;
import dev.weir.broker.replication.message.Subscribe.FeedRequest;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.BufferRecords;
import io.netty.buffer.ByteBuf;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The follower's end of one subscription: to one run of one leader, under one epoch, from one state of the log. When any
 * of those changes it is cancelled, and what still arrives under its id is dropped. It belongs to the partition's loop.
 */
final class Subscription {
    private static final Logger LOG = Logger.getLogger(Subscription.class);

    private final Replica replica;
    private final LogStore logs;
    private final PartitionLog log;
    private final PartitionState term;
    private final int id;
    private @Nullable LeaderLink link;
    private long adoptedStartOffset;
    private long durableStartOffset;
    private boolean streaming;
    private boolean reportDue;
    private boolean cancelled;

    Subscription(Replica replica, LogStore logs, PartitionState term, int id) {
        this.replica = replica;
        this.logs = logs;
        this.log = replica.log();
        this.term = term;
        this.id = id;
        this.adoptedStartOffset = log.startOffset();
        this.durableStartOffset = log.startOffset();
    }

    int id() {
        return id;
    }

    ReplicaId replicaId() {
        return replica.id();
    }

    PartitionState term() {
        return term;
    }

    /** Whether the leader has accepted it, and is still heard from. The view cannot tell: it drops a broker that is stopping. */
    boolean isStreaming() {
        return streaming && link != null && link.isLively();
    }

    boolean isCancelled() {
        return cancelled;
    }

    void attach(LeaderLink link) {
        this.link = link;
        link.add(this);
    }

    void cancel() {
        cancelled = true;
        if (link != null) {
            link.remove(this);
        }
    }

    FeedRequest request() {
        return new FeedRequest()
                .id(id)
                .topicId(replica.id().topicId())
                .partition(replica.id().partition())
                .generation(replica.id().generation())
                .leaderEpoch(term.leaderEpoch())
                .lastEpoch(log.lastEpoch().epoch())
                .startOffset(durableStartOffset)
                .durableOffset(log.durableOffset())
                .endOffset(log.endOffset());
    }

    void reportSoon() {
        if (!reportDue && link != null) {
            reportDue = true;
            link.reportSoon(this);
        }
    }

    Report report() {
        reportDue = false;
        return new Report().id(id).startOffset(durableStartOffset).durableOffset(log.durableOffset());
    }

    void receive(Part part) {
        streaming = true;
        if (part.records.sizeInBytes() > 0 && !append(((BufferRecords) part.records).buffer())) {
            replica.followLater();
            return;
        }
        boolean advanced = replica.advanceWatermark(Math.min(part.highWatermark, log.endOffset()));
        long startOffset = Math.min(part.startOffset, replica.highWatermark());
        if (startOffset > adoptedStartOffset) {
            adoptStartOffset(startOffset);
        }
        // Only now: a watermark at a start offset inside a batch would promise records that no read can return.
        if (advanced) {
            replica.notifyWatchers();
        }
    }

    void onEnded(Ending ending) {
        switch (ending.reason) {
            case Wire.DIVERGED -> truncate(new EpochEnd(ending.epoch, ending.offset));
            case Wire.RESTART -> {
                LOG.infof("%s restarts at offset %d, where its leader's log starts", replica.id(), ending.offset);
                replica.restartAt(ending.offset);
            }
            default -> replica.followLater();
        }
    }

    void onLinkLost() {
        if (streaming && !cancelled) {
            streaming = false;
            replica.takeRole();
        }
    }

    private boolean append(ByteBuf batches) {
        // The last of a disk's room is kept for the broker's own records.
        if (logs.nearlyFull() && !TopicState.isInternal(replica.id().topic())) {
            return false;
        }
        try {
            log.appendAsFollower(batches);
            return true;
        } catch (ApiException e) {
            LOG.warnf("Refused records for %s from broker %d: %s", replica.id(), term.leader(), e.getMessage());
            return false;
        }
    }

    private void adoptStartOffset(long offset) {
        adoptedStartOffset = offset;
        replica.advanceStartOffset(offset).onSuccess(_ -> {
            durableStartOffset = Math.max(durableStartOffset, offset);
            reportSoon();
        });
    }

    /** The logs agree up to where the leader's epoch ends in the shorter. If we lack that epoch, we will ask again. */
    private void truncate(EpochEnd leaders) {
        long offset = Math.min(leaders.endOffset(), log.endOf(leaders.epoch()).endOffset());
        if (offset < replica.highWatermark()) {
            LOG.warnf(
                    "%s loses the committed offsets %d to %d, which its leader, broker %d, does not have",
                    replica.id(), offset, replica.highWatermark() - 1, term.leader());
        } else {
            LOG.debugf("%s drops its uncommitted records from offset %d", replica.id(), offset);
        }
        replica.truncateTo(offset);
    }
}
