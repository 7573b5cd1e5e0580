package dev.weir.broker.replication;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.log.Appended;
import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.log.PartitionLog;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.replication.Replicas.LeadershipListener;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One copy of a partition, and the role that the newest view gives it. It belongs to its loop. */
final class Replica implements Partition {
    private static final Logger LOG = Logger.getLogger(Replica.class);

    /** How long a new leader waits for the last records of a predecessor that is alive. */
    private static final long HAND_OVER_MS = 250;

    private static final long FOLLOW_RETRY_MS = 1000;

    private final ReplicaId id;
    private final ReplicaLoop host;
    private final Traffic traffic;
    private final List<LeadershipListener> listeners;
    private final Healing healing;
    private volatile TopicConfig config;
    private @Nullable PartitionLog log;
    private @Nullable Set<Runnable> watchers;
    private long highWatermark;

    /** What is acted on. It trails {@link #newest} only during a hand-over. */
    private PartitionState state;

    private PartitionState newest;
    private @Nullable Leadership leadership;
    private @Nullable Subscription subscription;
    private @Nullable Feed feedToSuccessor;

    /** Ends the wait for a hand-over, or the pause between two subscriptions. */
    private Loop.@Nullable Timer timer;

    private boolean rewinding;
    private boolean closed;

    Replica(
            ReplicaId id,
            ReplicaLoop host,
            Traffic traffic,
            List<LeadershipListener> listeners,
            PartitionState state,
            TopicConfig config) {
        this.id = id;
        this.host = host;
        this.traffic = traffic;
        this.listeners = listeners;
        this.state = state;
        this.newest = state;
        this.config = config;
        this.healing = new Healing(this, host);
    }

    @Override
    public ReplicaId id() {
        return id;
    }

    @Override
    public Loop loop() {
        return host.loop();
    }

    @Override
    public TopicConfig config() {
        return config;
    }

    @Override
    public int leaderEpoch() {
        return state.leaderEpoch();
    }

    @Override
    public boolean isLeader() {
        return leadership != null;
    }

    @Override
    public ErrorCode checkLeader(int clientEpoch) {
        ErrorCode error = checkReadable(clientEpoch);
        return error == ErrorCode.NONE && leadership == null ? ErrorCode.NOT_LEADER_OR_FOLLOWER : error;
    }

    @Override
    public ErrorCode checkReadable(int clientEpoch) {
        if (log == null || clientEpoch > state.leaderEpoch()) {
            // The client may have learnt from a view that is still in this loop's queue.
            host.applyUpdates();
        }
        if (log == null || closed) {
            return ErrorCode.NOT_LEADER_OR_FOLLOWER;
        }
        if (clientEpoch < 0 || clientEpoch == state.leaderEpoch()) {
            return ErrorCode.NONE;
        }
        return clientEpoch < state.leaderEpoch() ? ErrorCode.FENCED_LEADER_EPOCH : ErrorCode.UNKNOWN_LEADER_EPOCH;
    }

    @Override
    public long highWatermark() {
        return highWatermark;
    }

    @Override
    public boolean watermarkIsCurrent() {
        return leadership == null || leadership.watermarkIsCurrent();
    }

    @Override
    public PartitionLog log() {
        if (log == null) {
            host.applyUpdates();
        }
        if (log == null) {
            throw new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        }
        return log;
    }

    @Override
    public EpochEnd endOf(int epoch) {
        return leadership != null ? leadership.endOf(epoch) : log().endOf(epoch);
    }

    @Override
    public int preferredReadReplica(String rack, long offset) {
        return leadership == null ? -1 : leadership.preferredReadReplica(rack, offset);
    }

    @Override
    public Appended append(ByteBuf batch, boolean allReplicas, @Nullable AppendListener listener) {
        if (leadership == null) {
            // To refuse this batch and take the producer's next, once the view has arrived, would reorder them.
            host.applyUpdates();
        }
        if (leadership == null) {
            throw new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        }
        return leadership.append(batch, allReplicas, listener);
    }

    @Override
    public void countFetched(int bytes) {
        traffic.fetchedBytes += bytes;
    }

    @Override
    public Future<Long> deleteRecordsBefore(long offset) {
        return leadership == null
                ? Future.failedFuture(new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER))
                : leadership.deleteRecordsBefore(offset);
    }

    @Override
    public void watch(Runnable watcher) {
        if (watchers == null) {
            watchers = new LinkedHashSet<>();
        }
        watchers.add(watcher);
    }

    @Override
    public void unwatch(Runnable watcher) {
        if (watchers != null) {
            watchers.remove(watcher);
        }
    }

    PartitionState state() {
        return state;
    }

    Healing healing() {
        return healing;
    }

    Traffic traffic() {
        return traffic;
    }

    @Nullable
    Leadership leadershipUnder(int epoch) {
        return epoch == state.leaderEpoch() ? leadership : null;
    }

    /** Whether the controller takes this copy to hold every committed record. */
    boolean isCountedOn() {
        int self = host.self().id();
        return newest.isr().contains(self) || newest.eligible().contains(self);
    }

    @SuppressWarnings("ReferenceEquality") // A topic keeps the same settings object until they change.
    void update(PartitionState next, TopicConfig nextConfig) {
        if (log == null) {
            log = host.logs().open(id, nextConfig);
            log.onDurable(this::onDurable);
            highWatermark = Math.clamp(log.committedOffset(), log.startOffset(), log.endOffset());
        } else if (nextConfig != config) {
            log.configure(nextConfig);
        }
        config = nextConfig;
        newest = next;
        takeRole();
    }

    /** Brings the role into line with the newest state, as far as that is possible now. */
    void takeRole() {
        boolean newTerm = newest.leaderEpoch() != state.leaderEpoch() || newest.leader() != state.leader();
        if (closed || (newTerm && awaitHandOver())) {
            return;
        }
        state = newest;
        if (newTerm) {
            leaveRole(state.leader());
        }
        if (rewinding) {
            return;
        }
        if (isGranted(state)) {
            stopFollowing();
            lead();
        } else if (timer == null && canFollow() && subscription == null) {
            subscription = host.leaders().subscribe(this, state);
        }
        if (newTerm) {
            notifyWatchers();
        }
    }

    void truncateTo(long offset) {
        if (offset > log().startOffset()) {
            rewind(() -> log().truncateTo(offset)
                    .recover(cause ->
                            isCountedOn() ? Future.failedFuture(cause) : log().restartAt(log().startOffset())));
        } else {
            restartAt(offset);
        }
    }

    void restartAt(long offset) {
        rewind(() -> log().restartAt(offset));
    }

    /** Leaves the subscription. A new epoch or the end of a pause brings the next. */
    void followLater() {
        stopFollowing();
        resumeAfter(FOLLOW_RETRY_MS);
        takeRole();
    }

    void followAnew() {
        stopFollowing();
        takeRole();
    }

    /** Returns whether it moved. The caller then tells the watchers. */
    boolean advanceWatermark(long offset) {
        if (offset <= highWatermark) {
            return false;
        }
        highWatermark = offset;
        log().markCommitted(offset);
        return true;
    }

    Future<Void> advanceStartOffset(long offset) {
        Future<Void> durable = log().advanceStartOffset(offset);
        notifyWatchers();
        return durable;
    }

    void notifyWatchers() {
        Set<Runnable> current = watchers;
        if (current == null || current.isEmpty()) {
            return;
        }
        for (Runnable watcher : current.toArray(Runnable[]::new)) {
            if (current.contains(watcher)) {
                watcher.run();
            }
        }
    }

    /** Gives up the role for good. The log stays, until there is an order to delete it. */
    void close(int successor) {
        closed = true;
        leaveRole(successor);
        notifyWatchers();
    }

    void stopHandingOver() {
        if (feedToSuccessor != null) {
            feedToSuccessor.stop();
            feedToSuccessor = null;
        }
    }

    /** An epoch granted to an earlier run of this broker may have had records that this run has lost (KIP-903). */
    private boolean isGranted(PartitionState term) {
        return term.leader() == host.self().id()
                && term.leaderIncarnation() == host.self().incarnation();
    }

    private boolean canFollow() {
        return state.leader() != PartitionState.NO_LEADER
                && state.leader() != host.self().id()
                && log().lastEpoch().epoch() <= state.leaderEpoch()
                && healing.mayFollow(state);
    }

    private void lead() {
        if (leadership != null) {
            leadership.update(state);
        } else {
            healing.onElected();
            leadership = new Leadership(this, host, state);
            leadership.reconsider();
            listeners.forEach(listener -> listener.onElected(this));
        }
        host.followers().offerParked(id);
    }

    /**
     * A predecessor that is alive acknowledges writes until its own view replaces it. Following it until it says that it
     * has stopped saves those, and is as safe as a view that came late.
     */
    private boolean awaitHandOver() {
        boolean worthWaiting = subscription != null
                && subscription.isStreaming()
                && isGranted(newest)
                && newest.leaderEpoch() == state.leaderEpoch() + 1;
        if (worthWaiting && timer == null) {
            resumeAfter(HAND_OVER_MS);
        }
        return worthWaiting;
    }

    /** Leaves the subscription, changes the log's end, and only then takes up a role again. */
    private void rewind(Supplier<Future<Void>> change) {
        stopFollowing();
        stopHandingOver();
        rewinding = true;
        change.get().onComplete(result -> {
            rewinding = false;
            if (closed) {
                return;
            }
            highWatermark = Math.clamp(highWatermark, log().startOffset(), log().endOffset());
            if (result.failed()) {
                LOG.errorf("Cannot truncate %s: %s", id, result.cause());
                resumeAfter(FOLLOW_RETRY_MS);
            }
            takeRole();
            notifyWatchers();
        });
    }

    private void resumeAfter(long delayMs) {
        timer = loop().schedule(delayMs, this::followAnew);
    }

    private void leaveRole(int successor) {
        stopFollowing();
        stopHandingOver();
        Leadership ended = leadership;
        if (ended != null) {
            leadership = null;
            feedToSuccessor = ended.resign(successor);
            listeners.forEach(listener -> listener.onResigned(this));
        }
    }

    private void stopFollowing() {
        if (timer != null) {
            timer.cancel();
            timer = null;
        }
        if (subscription != null) {
            host.leaders().cancel(subscription);
            subscription = null;
        }
    }

    private void onDurable() {
        if (leadership != null) {
            leadership.onDurable();
        } else if (subscription != null) {
            subscription.reportSoon();
        }
    }
}
