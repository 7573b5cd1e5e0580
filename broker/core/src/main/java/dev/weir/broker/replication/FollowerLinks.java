package dev.weir.broker.replication;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.peer.PeerLink;
import dev.weir.broker.replication.message.Watermarks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The links that followers have opened to one loop, and their subscriptions that came before this broker's view did.
 * It belongs to that loop.
 */
final class FollowerLinks {
    private final ReplicaLoop host;
    private final Throttle throttle;
    private final WatermarkQueries watermarks;
    private final Set<FollowerLink> links = new LinkedHashSet<>();
    private final Map<PartitionKey, List<Feed>> parked = new HashMap<>();

    FollowerLinks(ReplicaLoop host, Throttle throttle, WatermarkQueries watermarks) {
        this.host = host;
        this.throttle = throttle;
        this.watermarks = watermarks;
    }

    FollowerLink accept(PeerLink peer) {
        FollowerLink link = new FollowerLink(peer, this, host, throttle);
        links.add(link);
        return link;
    }

    /** Answers a subscription, or parks it until a view makes that possible or makes the follower cancel it. */
    void offer(Feed feed) {
        Replica replica = host.replica(feed.partition());
        Leadership leadership = replica == null ? null : replica.leadershipUnder(feed.request().leaderEpoch);
        if (leadership == null || !leadership.answer(feed)) {
            parked.computeIfAbsent(feed.partition(), key -> new ArrayList<>(2)).add(feed);
        }
    }

    void offerParked(ReplicaId replica) {
        List<Feed> feeds = parked.remove(PartitionKey.of(replica));
        if (feeds != null) {
            feeds.forEach(this::offer);
        }
    }

    void drop(Feed feed) {
        feed.detach();
        if (!feed.hasStarted()) {
            parked.computeIfPresent(feed.partition(), (key, feeds) -> {
                feeds.remove(feed);
                return feeds.isEmpty() ? null : feeds;
            });
        }
    }

    void answer(PeerLink link, Watermarks question) {
        watermarks.answer(link, question);
    }

    /** A follower may have caught up before our view had this run of its broker. */
    void onAlive(BrokerInfo broker) {
        for (FollowerLink link : links) {
            if (link.brokerId() == broker.id()) {
                link.onFollowerAlive();
            }
        }
    }

    void onClosed(FollowerLink link) {
        links.remove(link);
    }

    void flush() {
        links.forEach(FollowerLink::flush);
    }

    void close() {
        List.copyOf(links).forEach(FollowerLink::close);
    }
}
