package dev.weir.broker.replication;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.peer.PeerLink;
import dev.weir.broker.replication.message.Allowance;
import dev.weir.broker.replication.message.Delivery;
import dev.weir.broker.replication.message.Delivery.Ending;
import dev.weir.broker.replication.message.Delivery.Part;
import dev.weir.broker.replication.message.Heartbeat;
import dev.weir.broker.replication.message.Progress;
import dev.weir.broker.replication.message.Progress.Report;
import dev.weir.broker.replication.message.Subscribe;
import dev.weir.broker.replication.message.Subscribe.FeedRequest;
import dev.weir.broker.replication.message.Watermarks;
import io.netty.buffer.ByteBuf;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * The leader's end of a link: it gives its feeds turns within the follower's credit, and packs what they send in one
 * round of the loop into few messages. It belongs to the loop that owns all its partitions.
 */
final class FollowerLink implements PeerLink.Listener {
    /** A message is sent once it holds this much, so that the follower can start on it. */
    private static final int MESSAGE_BYTES = 1 << 20;

    private static final long WATERMARK_LINGER_MS = 20;

    private final PeerLink link;
    private final FollowerLinks links;
    private final ReplicaLoop host;
    private final IntObjectMap<Feed> feeds = new IntObjectHashMap<>();
    private final Queue<Feed> ready = new ArrayDeque<>();
    private final List<Feed> lingering = new ArrayList<>();
    private final ThrottleGate leaderGate;
    private final ThrottleGate followerGate;
    private final Runnable flushTask = this::flush;
    private Delivery outgoing = emptyDelivery();
    private int outgoingBytes;
    private long creditBytes;
    private boolean flushDue;
    private long confirmedAtMs = Long.MIN_VALUE;
    private int silentPeriods;
    private boolean closed;

    FollowerLink(PeerLink link, FollowerLinks links, ReplicaLoop host, Throttle throttle) {
        this.link = link;
        this.links = links;
        this.host = host;
        this.leaderGate = new ThrottleGate(gate -> throttle.share(host.loop(), gate::grant));
        this.followerGate = new ThrottleGate(gate -> link.send(Wire.ALLOWANCE, new Allowance()));
        host.loop().execute(this::beat);
    }

    int brokerId() {
        return link.brokerId();
    }

    long incarnation() {
        return link.incarnation();
    }

    /** Whether the follower has shown that, at this time of ours or later, it still followed each feed that is left. */
    boolean confirmedSince(long timeMs) {
        return confirmedAtMs >= timeMs;
    }

    @Override
    public void onMessage(int type, ByteBuf body) {
        if (closed) {
            return;
        }
        silentPeriods = 0;
        switch (type) {
            case Wire.PROGRESS -> onProgress(Progress.read(body, link.version()));
            case Wire.SUBSCRIBE -> onSubscribe(Subscribe.read(body, link.version()));
            case Wire.HEARTBEAT -> confirmedAtMs = Heartbeat.read(body, link.version()).sentAtMs;
            case Wire.ALLOWANCE -> followerGate.grant(Allowance.read(body, link.version()).bytes);
            case Wire.WATERMARKS -> links.answer(link, Watermarks.read(body, link.version()));
            default -> throw Wire.unexpected(type, link);
        }
    }

    @Override
    public void onClosed() {
        closed = true;
        feeds.values().forEach(links::drop);
        feeds.clear();
        links.onClosed(this);
    }

    void close() {
        link.close();
        onClosed();
    }

    void onFollowerAlive() {
        List.copyOf(feeds.values()).forEach(Feed::onFollowerAlive);
    }

    /** The throttles that hold back this replica's feed while the follower is out of sync. */
    List<ThrottleGate> gatesFor(Replica replica) {
        TopicConfig config = replica.config();
        int partition = replica.id().partition();
        boolean ours = config.leaderReplicationThrottledReplicas()
                .contains(partition, host.self().id());
        if (config.followerReplicationThrottledReplicas().contains(partition, brokerId())) {
            return ours ? List.of(leaderGate, followerGate) : List.of(followerGate);
        }
        return ours ? List.of(leaderGate) : List.of();
    }

    void enqueue(Feed feed) {
        ready.add(feed);
        flushSoon();
    }

    void enqueueSoon(Feed feed) {
        if (lingering.isEmpty()) {
            host.loop().schedule(WATERMARK_LINGER_MS, () -> {
                lingering.forEach(Feed::endLinger);
                lingering.clear();
            });
        }
        lingering.add(feed);
    }

    void spendCredit(int bytes) {
        creditBytes -= bytes;
        flushSoon();
    }

    void deliver(Part part) {
        outgoing.parts.add(part);
        outgoingBytes += part.records.sizeInBytes();
        onAdded();
    }

    void end(Ending ending) {
        feeds.remove(ending.id);
        outgoing.endings.add(ending);
        onAdded();
    }

    void flush() {
        flushDue = true;
        while (creditBytes > 0 && !ready.isEmpty()) {
            ready.remove().send();
        }
        flushDue = false;
        sendOutgoing();
    }

    private void onSubscribe(Subscribe message) {
        for (int id : message.cancelled) {
            Feed feed = feeds.remove(id);
            if (feed != null) {
                links.drop(feed);
            }
        }
        for (FeedRequest request : message.requests) {
            Feed feed = new Feed(this, request);
            feeds.put(request.id, feed);
            links.offer(feed);
        }
    }

    private void onProgress(Progress progress) {
        creditBytes += progress.creditBytes;
        if (!ready.isEmpty()) {
            flushSoon();
        }
        for (Report report : progress.reports) {
            Feed feed = feeds.get(report.id);
            if (feed != null) {
                feed.onProgress(report.startOffset, report.durableOffset);
            }
        }
    }

    private void onAdded() {
        if (outgoingBytes >= MESSAGE_BYTES || outgoing.parts.size() + outgoing.endings.size() >= Wire.MAX_ENTRIES) {
            sendOutgoing();
        } else {
            flushSoon();
        }
    }

    private void flushSoon() {
        if (!flushDue) {
            flushDue = true;
            host.loop().execute(flushTask);
        }
    }

    private void sendOutgoing() {
        if (outgoing.parts.isEmpty() && outgoing.endings.isEmpty()) {
            return;
        }
        host.counters().bytesOut += outgoingBytes;
        link.send(Wire.DELIVERY, outgoing);
        outgoing = emptyDelivery();
        outgoingBytes = 0;
    }

    private void beat() {
        if (closed) {
            return;
        }
        if (++silentPeriods > Wire.MAX_SILENT_PERIODS) {
            close();
            return;
        }
        link.send(Wire.HEARTBEAT, new Heartbeat().sentAtMs(host.clock().monotonicMillis()));
        host.loop().schedule(Wire.HEARTBEAT_MS, this::beat);
    }

    private static Delivery emptyDelivery() {
        return new Delivery().parts(new ArrayList<>()).endings(new ArrayList<>());
    }
}
