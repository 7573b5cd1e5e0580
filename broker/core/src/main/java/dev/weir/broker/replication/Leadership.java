package dev.weir.broker.replication;

import dev.weir.broker.log.Appended;
import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.log.PartitionLog;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.replication.Partition.AppendListener;
import dev.weir.broker.replication.message.Subscribe.FeedRequest;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/** A replica's time as leader under one epoch: appends, the high watermark and those who wait. It belongs to its loop. */
final class Leadership {
    private final Replica replica;
    private final ReplicaLoop host;
    private final PartitionLog log;
    private final int epoch;
    private final long epochStartOffset;
    private final InSyncSet inSync;
    private final AppendQueue awaitingSync = new AppendQueue();
    private final AppendQueue awaitingCommit = new AppendQueue();
    private final StartOffsetWaits awaitingDeletion;
    private boolean monitored;
    private boolean followersServeConsumers;
    private boolean resigned;

    Leadership(Replica replica, ReplicaLoop host, PartitionState state) {
        this.replica = replica;
        this.host = host;
        this.log = replica.log();
        this.epoch = state.leaderEpoch();
        this.epochStartOffset = log.endOffset();
        this.inSync = new InSyncSet(replica, host, state, this::reconsider);
        this.awaitingDeletion = new StartOffsetWaits(host.loop());
    }

    Replica replica() {
        return replica;
    }

    /** An earlier leader may have shown consumers any offset up to the one at which we took over. */
    boolean watermarkIsCurrent() {
        return replica.highWatermark() >= epochStartOffset;
    }

    EpochEnd endOf(int askedEpoch) {
        if (askedEpoch < 0 || askedEpoch > epoch) {
            return EpochEnd.UNKNOWN;
        }
        return askedEpoch == epoch ? new EpochEnd(epoch, log.endOffset()) : log.endOf(askedEpoch);
    }

    Appended append(ByteBuf batch, boolean allReplicas, @Nullable AppendListener listener) {
        checkWritable(allReplicas);
        long endBefore = log.endOffset();
        int bytes = batch.readableBytes();
        Appended appended = log.appendAsLeader(batch, epoch);
        if (appended.endOffset() > endBefore) {
            replica.traffic().count(bytes, appended.endOffset() - endBefore);
            wakeFeeds();
            if (listener != null) {
                (allReplicas ? awaitingCommit : awaitingSync).add(appended.endOffset(), listener);
            }
        } else if (listener != null) {
            // A repeated batch. If the original is committed already, nothing else would come to settle it.
            awaitingCommit.add(appended.endOffset(), listener);
            host.loop().execute(this::settleCommitted);
        }
        monitor();
        return appended;
    }

    Future<Long> deleteRecordsBefore(long requested) {
        long offset = requested == -1 ? replica.highWatermark() : requested;
        if (offset < 0 || offset > replica.highWatermark()) {
            return Future.failedFuture(new ApiException(
                    ErrorCode.OFFSET_OUT_OF_RANGE,
                    "Offset " + requested + " is not between 0 and the high watermark, " + replica.highWatermark()));
        }
        Future<Void> durable = replica.advanceStartOffset(offset);
        wakeFeeds();
        return durable.compose(_ -> {
            if (resigned) {
                return Future.failedFuture(new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER));
            }
            Future<Long> everywhere = awaitingDeletion.add(offset);
            settleDeletions();
            monitor();
            return everywhere;
        });
    }

    int preferredReadReplica(String rack, long offset) {
        if (rack.isEmpty() || rack.equals(host.self().rack())) {
            return -1;
        }
        Follower best = null;
        for (Follower follower : inSync.followers()) {
            if (canServe(follower, rack, offset) && (best == null || follower.durableOffset > best.durableOffset)) {
                best = follower;
            }
        }
        if (best == null) {
            return -1;
        }
        followersServeConsumers = true;
        return best.brokerId;
    }

    void update(PartitionState state) {
        inSync.update(state);
        reconsider();
        if (inSync.isBelowMinimum()) {
            awaitingCommit.failAll(ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND);
        }
    }

    /** Looks again at everything that depends on who is alive and in sync. */
    void reconsider() {
        advanceWatermark();
        inSync.review();
        monitor();
    }

    /** Answers a subscription to this epoch. Returns false if our view does not yet have that copy. */
    boolean answer(Feed feed) {
        FeedRequest request = feed.request();
        Follower follower = inSync.follower(feed.link().brokerId(), request.generation);
        if (follower == null) {
            return false;
        }
        boolean empty = request.lastEpoch < 0;
        EpochEnd shared = empty ? new EpochEnd(-1, log.endOffset()) : endOf(request.lastEpoch);
        if (feed.link().incarnation() < follower.incarnation) {
            feed.stop();
        } else if (empty ? request.endOffset > log.endOffset() : shared.epoch() < 0) {
            feed.end(Wire.RESTART, -1, log.startOffset());
        } else if (shared.epoch() != request.lastEpoch || shared.endOffset() < request.endOffset) {
            feed.end(Wire.DIVERGED, shared.epoch(), shared.endOffset());
        } else {
            accept(feed, follower);
        }
        return true;
    }

    void onProgress(Follower follower, long startOffset, long durableOffset) {
        follower.startOffset = startOffset;
        follower.durableOffset = durableOffset;
        if (durableOffset >= log.endOffset()) {
            follower.caughtUp(durableOffset);
        }
        advanceWatermark();
        if (!follower.member) {
            inSync.review();
        }
        settleDeletions();
    }

    void onDurable() {
        awaitingSync.succeedUpTo(log.durableOffset());
        advanceWatermark();
    }

    void tick() {
        if (resigned) {
            return;
        }
        boolean unsettled = inSync.tick();
        advanceWatermark();
        settleDeletions();
        if (unsettled || !awaitingSync.isEmpty() || !awaitingCommit.isEmpty() || !awaitingDeletion.isEmpty()) {
            host.monitor().visit(this);
        } else {
            monitored = false;
            awaitingSync.trim();
            awaitingCommit.trim();
        }
    }

    /** Ends the epoch, and returns the feed that still brings the successor the last of its records, if any. */
    @Nullable
    Feed resign(int successor) {
        resigned = true;
        inSync.close();
        Feed handingOver = null;
        for (Follower follower : inSync.followers()) {
            Feed feed = follower.feed;
            if (feed != null && follower.brokerId == successor) {
                feed.finish();
                handingOver = feed;
            } else if (feed != null) {
                feed.stop();
            }
        }
        awaitingSync.failAll(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        awaitingCommit.failAll(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        awaitingDeletion.failAll(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        return handingOver;
    }

    boolean hasResigned() {
        return resigned;
    }

    private void checkWritable(boolean allReplicas) {
        if (!host.holdsLease() && !inSync.isUnchallenged()) {
            throw new ApiException(
                    ErrorCode.NOT_LEADER_OR_FOLLOWER,
                    "This broker has lost its Lease and does not hear from every replica that could replace it.");
        }
        if (allReplicas && inSync.isBelowMinimum()) {
            throw new ApiException(
                    ErrorCode.NOT_ENOUGH_REPLICAS,
                    replica.id() + " has " + replica.state().isr().size() + " in-sync replicas and needs "
                            + replica.state().minIsr());
        }
        if (awaitingCommit.isFull() || awaitingSync.isFull()) {
            throw new ApiException(
                    ErrorCode.REQUEST_TIMED_OUT,
                    AppendQueue.MAX_WAITERS + " batches for " + replica.id() + " are waiting already.");
        }
    }

    private void accept(Feed feed, Follower follower) {
        if (follower.feed != null) {
            follower.feed.stop();
        }
        follower.incarnation = feed.link().incarnation();
        follower.joining = false;
        if (!follower.member) {
            follower.aimAt(log.endOffset());
        }
        feed.start(this, follower);
        onProgress(follower, feed.request().startOffset, feed.request().durableOffset);
        reconsider();
    }

    private boolean canServe(Follower follower, String rack, long offset) {
        BrokerInfo broker = host.view().broker(follower.brokerId);
        return follower.member
                && follower.feed != null
                && broker != null
                && rack.equals(broker.rack())
                && offset >= follower.startOffset
                && offset <= follower.durableOffset;
    }

    private void wakeFeeds() {
        for (Follower follower : inSync.followers()) {
            if (follower.feed != null) {
                follower.feed.wake();
            }
        }
    }

    private void advanceWatermark() {
        if (resigned || !replica.advanceWatermark(inSync.commonOffset())) {
            return;
        }
        for (Follower follower : inSync.followers()) {
            if (follower.feed != null) {
                follower.feed.announceWatermark(followersServeConsumers);
            }
        }
        settleCommitted();
        replica.notifyWatchers();
    }

    private void settleCommitted() {
        awaitingCommit.succeedUpTo(replica.highWatermark());
    }

    private void settleDeletions() {
        if (awaitingDeletion.isEmpty()) {
            return;
        }
        long lowest = log.startOffset();
        for (Follower follower : inSync.followers()) {
            if (host.view().broker(follower.brokerId) != null) {
                lowest = Math.min(lowest, follower.startOffset);
            }
        }
        awaitingDeletion.succeedUpTo(lowest);
    }

    private void monitor() {
        if (!monitored) {
            monitored = true;
            for (Follower follower : inSync.followers()) {
                follower.aimAt(log.endOffset());
            }
            host.monitor().visit(this);
        }
    }
}
