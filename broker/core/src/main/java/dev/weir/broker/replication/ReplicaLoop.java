package dev.weir.broker.replication;

import static java.util.Objects.requireNonNull;

import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.peer.PeerLink;
import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.Loop;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The replicas of one loop, and what they share there. All but {@link #post} belongs to that loop. */
final class ReplicaLoop {
    private static final Logger LOG = Logger.getLogger(ReplicaLoop.class);
    private static final long DAMAGE_CHECK_MS = 1000;

    private final Loop loop;
    private final Clock clock;
    private final Cluster cluster;
    private final ControllerClient controller;
    private final LogStore logs;
    private final Queue<LoopUpdate> updates = new ConcurrentLinkedQueue<>();
    private final Map<PartitionKey, Replica> replicas = new LinkedHashMap<>();
    private final Counters counters = new Counters();
    private final FollowerLinks followers;
    private final LeaderLinks leaders;
    private @Nullable LagMonitor monitor;
    private @Nullable ClusterView view;
    private boolean applying;
    private boolean closed;

    ReplicaLoop(
            Loop loop,
            Clock clock,
            Cluster cluster,
            ControllerClient controller,
            LogStore logs,
            Function<ReplicaLoop, FollowerLinks> followers,
            Function<ReplicaLoop, LeaderLinks> leaders) {
        this.loop = loop;
        this.clock = clock;
        this.cluster = cluster;
        this.controller = controller;
        this.logs = logs;
        this.followers = followers.apply(this);
        this.leaders = leaders.apply(this);
    }

    Loop loop() {
        return loop;
    }

    Clock clock() {
        return clock;
    }

    BrokerInfo self() {
        return cluster.self();
    }

    boolean holdsLease() {
        return cluster.holdsLease();
    }

    ControllerClient controller() {
        return controller;
    }

    LogStore logs() {
        return logs;
    }

    FollowerLinks followers() {
        return followers;
    }

    LeaderLinks leaders() {
        return leaders;
    }

    Counters counters() {
        return counters;
    }

    LagMonitor monitor() {
        if (monitor == null) {
            monitor = new LagMonitor(loop, view().config());
        }
        return monitor;
    }

    /** The view that this loop's replicas act on. */
    ClusterView view() {
        return requireNonNull(view);
    }

    boolean isAlive(int brokerId, long incarnation) {
        BrokerInfo broker = view().broker(brokerId);
        return broker != null && broker.incarnation() == incarnation;
    }

    @Nullable
    Replica replica(PartitionKey partition) {
        return replicas.get(partition);
    }

    Collection<Replica> replicas() {
        return replicas.values();
    }

    PeerLink.Listener accept(PeerLink link) {
        FollowerLink accepted = followers.accept(link);
        if (closed) {
            accepted.close();
        }
        return accepted;
    }

    /** From the control loop. */
    void post(LoopUpdate update) {
        updates.add(update);
        loop.execute(this::applyUpdates);
    }

    void applyUpdates() {
        if (applying) {
            return;
        }
        applying = true;
        for (LoopUpdate update = updates.poll(); update != null && !closed; update = updates.poll()) {
            apply(update);
        }
        applying = false;
    }

    /** Looks now and then for damage that reads have found. One report is under way at a time. */
    void watchForDamage() {
        if (closed) {
            return;
        }
        List<ReplicaId> toReport = new ArrayList<>();
        for (ReplicaId id : List.copyOf(logs.damaged())) {
            Replica replica = replicas.get(PartitionKey.of(id));
            if (replica != null && replica.id().equals(id) && replica.healing().check()) {
                toReport.add(id);
            }
        }
        Future<Void> reported = toReport.isEmpty() ? Future.succeededFuture() : controller.reportDamaged(toReport);
        loop.receive(reported).onComplete(_ -> loop.schedule(DAMAGE_CHECK_MS, this::watchForDamage));
    }

    void close() {
        // What is being handed over goes out first.
        followers.flush();
        closed = true;
        List<Replica> all = List.copyOf(replicas.values());
        replicas.clear();
        all.forEach(replica -> replica.close(PartitionState.NO_LEADER));
        followers.close();
        leaders.close();
    }

    private void apply(LoopUpdate update) {
        ClusterView before = view;
        view = update.view();
        remove(update.removals());
        update.deletions().forEach(this::delete);
        for (LoopUpdate.Change change : update.changes()) {
            replicas.put(PartitionKey.of(change.replica().id()), change.replica());
            change.replica().update(change.state(), change.config());
        }
        if (before == null || !before.brokers().equals(update.view().brokers())) {
            leaders.onBrokersChanged();
            for (BrokerInfo broker : update.view().brokers()) {
                if (before == null || !broker.equals(before.broker(broker.id()))) {
                    followers.onAlive(broker);
                }
            }
        }
    }

    private void remove(List<LoopUpdate.Removal> removals) {
        if (removals.isEmpty()) {
            return;
        }
        for (LoopUpdate.Removal removal : removals) {
            replicas.remove(PartitionKey.of(removal.replica().id()));
            removal.replica().close(removal.successor());
        }
        // A leader that is moved away has this one chance to hand over its last records before its log goes.
        followers.flush();
        removals.forEach(removal -> removal.replica().stopHandingOver());
    }

    private void delete(ReplicaId replica) {
        logs.delete(replica)
                .onSuccess(_ -> controller.confirmDeleted(replica))
                .onFailure(cause -> LOG.errorf(cause, "Cannot delete %s; the next start will try again", replica));
    }
}
