package dev.weir.broker.replication;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.peer.PeerTransport;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The links from one loop to the leaders that its replicas follow: one to each loop of theirs that is needed, so that
 * both ends of a partition's stream stay on one thread. It belongs to that loop.
 */
final class LeaderLinks {
    private record Target(int brokerId, long incarnation, int loop) {}

    private final ReplicaLoop host;
    private final PeerTransport transport;
    private final Throttle throttle;
    private final Map<Target, LeaderLink> links = new LinkedHashMap<>();
    private final Set<Subscription> awaitingAddress = new LinkedHashSet<>();
    private int nextId;

    LeaderLinks(ReplicaLoop host, PeerTransport transport, Throttle throttle) {
        this.host = host;
        this.transport = transport;
        this.throttle = throttle;
    }

    Subscription subscribe(Replica replica, PartitionState term) {
        Subscription subscription = new Subscription(replica, host.logs(), term, nextId++);
        if (!attach(subscription)) {
            awaitingAddress.add(subscription);
        }
        return subscription;
    }

    void cancel(Subscription subscription) {
        awaitingAddress.remove(subscription);
        subscription.cancel();
    }

    void onBrokersChanged() {
        awaitingAddress.removeIf(this::attach);
    }

    void close() {
        links.values().forEach(LeaderLink::close);
    }

    private boolean attach(Subscription subscription) {
        BrokerInfo leader = host.view().broker(subscription.term().leader());
        if (leader == null || leader.incarnation() != subscription.term().leaderIncarnation()) {
            return false;
        }
        Target target = new Target(
                leader.id(), leader.incarnation(), subscription.replicaId().loopIndex(leader.loops()));
        subscription.attach(links.computeIfAbsent(
                target, key -> new LeaderLink(leader, key.loop(), host, transport, throttle, () -> links.remove(key))));
        return true;
    }
}
