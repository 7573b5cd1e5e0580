package dev.weir.broker.replication;

import dev.weir.broker.controller.ControllerClient.IsrChange;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.AsyncResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A leader's followers, which of them are in sync, and its proposals to change that. It belongs to the partition's loop.
 *
 * <p>A proposal names the version of the partition that it was made against, so it is settled for good when a view
 * shows a later one. Until then, whoever it removes still counts, and whoever it adds counts already (KIP-497).
 */
final class InSyncSet {
    private static final Logger LOG = Logger.getLogger(InSyncSet.class);
    private static final int TICKS_BETWEEN_ATTEMPTS = 2;

    /** Without a Lease, how long the answer to a heartbeat is trusted, from when that heartbeat was sent. */
    private static final long CONFIRMED_FOR_MS = 3L * Wire.HEARTBEAT_MS;

    private final Replica replica;
    private final ReplicaLoop host;
    private final Runnable onAttemptFailed;
    private PartitionState state;
    private Follower[] followers = {};
    private boolean belowMinimum;
    private @Nullable IsrChange proposal;
    private int ticksUntilNextAttempt;

    InSyncSet(Replica replica, ReplicaLoop host, PartitionState state, Runnable onAttemptFailed) {
        this.replica = replica;
        this.host = host;
        this.state = state;
        this.onAttemptFailed = onAttemptFailed;
        listFollowers();
    }

    Follower[] followers() {
        return followers;
    }

    @Nullable
    Follower follower(int brokerId, int generation) {
        for (Follower follower : followers) {
            if (follower.brokerId == brokerId && follower.generation == generation) {
                return follower;
            }
        }
        return null;
    }

    boolean isBelowMinimum() {
        return belowMinimum;
    }

    void update(PartitionState next) {
        if (next.version() == state.version()) {
            return;
        }
        host.counters().countIsrChange(state.isr(), next.isr());
        boolean refused = proposal != null && next.isr().equals(state.isr());
        ticksUntilNextAttempt = refused ? TICKS_BETWEEN_ATTEMPTS : 0;
        state = next;
        proposal = null;
        Follower[] before = followers;
        listFollowers();
        for (Follower follower : before) {
            if (follower.feed != null && follower(follower.brokerId, follower.generation) == null) {
                follower.feed.stop();
            }
        }
    }

    /** The offset below which every replica that counts has the records safe, or -1 while too few are in sync. */
    long commonOffset() {
        if (belowMinimum) {
            return -1;
        }
        long offset = replica.log().durableOffset();
        for (Follower follower : followers) {
            if (follower.holdsWatermark()) {
                offset = Math.min(offset, follower.durableOffset);
            }
        }
        return offset;
    }

    /** Whether every replica that could be elected in our place has lately confirmed that it follows us. */
    boolean isUnchallenged() {
        long sinceMs = host.clock().monotonicMillis() - CONFIRMED_FOR_MS;
        for (Follower follower : followers) {
            if (isElectable(follower)
                    && (follower.feed == null || !follower.feed.link().confirmedSince(sinceMs))) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether there is a reason to be called at the next tick too. */
    boolean tick() {
        long endOffset = replica.log().endOffset();
        boolean unsettled = ticksUntilNextAttempt > 0 && --ticksUntilNextAttempt > 0;
        for (Follower follower : followers) {
            follower.tick(endOffset, isAliveAndSubscribed(follower));
            unsettled |= follower.durableOffset < endOffset && (follower.holdsWatermark() || follower.feed != null);
        }
        review();
        return unsettled;
    }

    /** Proposes a change if one is due and none is under way. */
    void review() {
        if (proposal != null || ticksUntilNextAttempt > 0) {
            return;
        }
        for (Follower follower : followers) {
            // An addition in doubt is settled even if it is no longer wanted: any answer comes with a new version.
            if (belongs(follower) != follower.member || follower.proposed) {
                propose();
                return;
            }
        }
    }

    void close() {
        proposal = null;
    }

    private void listFollowers() {
        List<Follower> listed = new ArrayList<>();
        for (int i = 0; i < state.replicas().size(); i++) {
            int brokerId = state.replicas().get(i);
            if (brokerId != state.leader()) {
                listed.add(refresh(brokerId, state.generations().get(i)));
            }
        }
        followers = listed.toArray(Follower[]::new);
        belowMinimum = state.isr().size() < state.minIsr();
    }

    private Follower refresh(int brokerId, int generation) {
        Follower known = follower(brokerId, generation);
        Follower follower = known != null ? known : new Follower(brokerId, generation);
        follower.member = state.isr().contains(brokerId);
        follower.proposed = false;
        follower.joining &= !follower.member;
        if (follower.member && follower.durableOffset < 0) {
            // A member has what is committed, so in an idle partition it does not lag even if it says nothing.
            follower.durableOffset = replica.highWatermark();
        }
        return follower;
    }

    private boolean isElectable(Follower follower) {
        return follower.member
                || follower.proposed
                || state.eligible().contains(follower.brokerId)
                || replica.config().uncleanLeaderElectionEnable();
    }

    /**
     * Whoever has reached our end offset, now or lately, has reached the start of this epoch too. So it has whatever an
     * earlier leader committed beyond our own watermark.
     */
    private boolean belongs(Follower follower) {
        long endOffset = replica.log().endOffset();
        if (follower.durableOffset < replica.highWatermark() || host.monitor().lagsTooFar(follower, endOffset)) {
            return false;
        }
        return follower.member
                || (isAliveAndSubscribed(follower) && (follower.joining || follower.durableOffset >= endOffset));
    }

    private boolean isAliveAndSubscribed(Follower follower) {
        return follower.feed != null && host.isAlive(follower.brokerId, follower.incarnation);
    }

    private void propose() {
        List<Integer> isr = new ArrayList<>(List.of(state.leader()));
        Map<Integer, Long> incarnations = new LinkedHashMap<>();
        for (Follower follower : followers) {
            if (belongs(follower)) {
                isr.add(follower.brokerId);
                if (!follower.member) {
                    follower.proposed = true;
                    incarnations.put(follower.brokerId, follower.incarnation);
                }
            }
        }
        isr.sort(Comparator.comparingInt(state.replicas()::indexOf));
        ReplicaId id = replica.id();
        IsrChange change =
                new IsrChange(id.topicId(), id.partition(), state.leaderEpoch(), state.version(), isr, incarnations);
        LOG.debugf("Proposing the in-sync replicas %s for %s, in place of %s", isr, id, state.isr());
        proposal = change;
        host.controller().changeIsr(change).onComplete(outcome -> host.loop().execute(() -> settle(change, outcome)));
    }

    @SuppressWarnings("ReferenceEquality") // A second attempt may equal the first.
    private void settle(IsrChange change, AsyncResult<ErrorCode> outcome) {
        if (change != proposal || (outcome.succeeded() && outcome.result() == ErrorCode.NONE)) {
            return;
        }
        LOG.debugf(
                "The in-sync replicas %s for %s were not confirmed: %s",
                change.isr(), replica.id(), outcome.succeeded() ? outcome.result() : outcome.cause());
        proposal = null;
        ticksUntilNextAttempt = TICKS_BETWEEN_ATTEMPTS;
        onAttemptFailed.run();
    }
}
