package dev.weir.broker.replication;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.peer.PeerLink;
import dev.weir.broker.peer.PeerTransport;
import dev.weir.broker.peer.PeerTransport.Service;
import dev.weir.broker.replication.message.Allowance;
import dev.weir.broker.replication.message.Delivery;
import dev.weir.broker.replication.message.Delivery.Ending;
import dev.weir.broker.replication.message.Delivery.Part;
import dev.weir.broker.replication.message.Heartbeat;
import dev.weir.broker.replication.message.Progress;
import dev.weir.broker.replication.message.Progress.Report;
import dev.weir.broker.replication.message.Subscribe;
import dev.weir.broker.runtime.Backpressure;
import io.netty.buffer.ByteBuf;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.ArrayList;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The follower's end of the link to one loop of one run of a leader. It connects, and connects again, for as long as it
 * has subscriptions. It belongs to the loop that owns all its partitions.
 */
final class LeaderLink {
    private static final Logger LOG = Logger.getLogger(LeaderLink.class);
    private static final long FIRST_RETRY_MS = 20;
    private static final long LONGEST_RETRY_MS = 1000;

    private final BrokerInfo leader;
    private final int remoteLoop;
    private final ReplicaLoop host;
    private final PeerTransport transport;
    private final Throttle throttle;
    private final Runnable onUnused;
    private final IntObjectMap<Subscription> subscriptions = new IntObjectHashMap<>();
    private final List<Subscription> unsent = new ArrayList<>();
    private final List<Subscription> unreported = new ArrayList<>();
    private final List<Integer> cancelledIds = new ArrayList<>();
    private final Runnable flushTask = this::flush;
    private @Nullable Connection connection;
    private long retryMs = FIRST_RETRY_MS;
    private boolean flushDue;

    LeaderLink(
            BrokerInfo leader,
            int remoteLoop,
            ReplicaLoop host,
            PeerTransport transport,
            Throttle throttle,
            Runnable onUnused) {
        this.leader = leader;
        this.remoteLoop = remoteLoop;
        this.host = host;
        this.transport = transport;
        this.throttle = throttle;
        this.onUnused = onUnused;
        host.loop().execute(this::connect);
    }

    void add(Subscription subscription) {
        subscriptions.put(subscription.id(), subscription);
        unsent.add(subscription);
        flushSoon();
    }

    void remove(Subscription subscription) {
        subscriptions.remove(subscription.id());
        cancelledIds.add(subscription.id());
        flushSoon();
    }

    void reportSoon(Subscription subscription) {
        unreported.add(subscription);
        flushSoon();
    }

    /** Whether the last heartbeat that was due has come. */
    boolean isLively() {
        return connection != null && connection.silentPeriods <= 1;
    }

    void close() {
        if (connection != null) {
            connection.close();
        }
    }

    private void connect() {
        if (subscriptions.isEmpty()) {
            onUnused.run();
            return;
        }
        transport
                .connect(leader, Service.REPLICATION, host.loop(), remoteLoop, Connection::new)
                .onFailure(cause -> {
                    LOG.debugf("Cannot reach broker %d to follow it: %s", leader.id(), cause);
                    connectLater();
                });
    }

    private void connectLater() {
        host.loop().schedule(retryMs, this::connect);
        retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    }

    private void flushSoon() {
        if (!flushDue) {
            flushDue = true;
            host.loop().execute(flushTask);
        }
    }

    /** Without a connection there is nothing to tell: the next one starts from the logs as they are then. */
    private void flush() {
        flushDue = false;
        if (connection != null) {
            connection.sendSubscriptions();
            connection.sendProgress();
        } else {
            unreported.forEach(Subscription::report);
        }
        unsent.clear();
        cancelledIds.clear();
        unreported.clear();
    }

    private final class Connection implements PeerLink.Listener {
        private final PeerLink link;
        private int owedCreditBytes = Wire.WINDOW_BYTES;
        private boolean awaitingRoom;
        private int silentPeriods;
        private boolean closed;

        Connection(PeerLink link) {
            this.link = link;
            connection = this;
            cancelledIds.clear();
            unsent.clear();
            unsent.addAll(subscriptions.values());
            flushSoon();
            host.loop().schedule(Wire.HEARTBEAT_MS, this::watch);
        }

        @Override
        public void onMessage(int type, ByteBuf body) {
            if (closed) {
                return;
            }
            silentPeriods = 0;
            switch (type) {
                case Wire.DELIVERY -> onDelivery(Delivery.read(body, link.version()));
                case Wire.HEARTBEAT -> {
                    // The leader takes the answer as proof of every subscription that it has not seen cancelled.
                    flush();
                    link.send(Wire.HEARTBEAT, Heartbeat.read(body, link.version()));
                }
                case Wire.ALLOWANCE ->
                    throttle.share(host.loop(), bytes -> link.send(Wire.ALLOWANCE, new Allowance().bytes(bytes)));
                default -> throw Wire.unexpected(type, link);
            }
        }

        @Override
        public void onClosed() {
            if (!closed) {
                closed = true;
                connection = null;
                List.copyOf(subscriptions.values()).forEach(Subscription::onLinkLost);
                connectLater();
            }
        }

        void close() {
            link.close();
            onClosed();
        }

        void sendSubscriptions() {
            if (unsent.isEmpty() && cancelledIds.isEmpty()) {
                return;
            }
            Subscribe message = new Subscribe()
                    .cancelled(cancelledIds.stream().mapToInt(id -> id).toArray())
                    .requests(new ArrayList<>());
            for (Subscription subscription : unsent) {
                if (message.requests.size() == Wire.MAX_ENTRIES) {
                    link.send(Wire.SUBSCRIBE, message);
                    message = new Subscribe().requests(new ArrayList<>());
                }
                if (!subscription.isCancelled()) {
                    message.requests.add(subscription.request());
                }
            }
            link.send(Wire.SUBSCRIBE, message);
        }

        void sendProgress() {
            int creditBytes = !unreported.isEmpty() || isCreditDue() ? takeCredit() : 0;
            if (unreported.isEmpty() && creditBytes == 0) {
                return;
            }
            List<Report> reports = new ArrayList<>(unreported.size());
            for (Subscription subscription : unreported) {
                if (!subscription.isCancelled()) {
                    reports.add(subscription.report());
                }
            }
            link.send(Wire.PROGRESS, new Progress().creditBytes(creditBytes).reports(reports));
        }

        private void onDelivery(Delivery delivery) {
            retryMs = FIRST_RETRY_MS;
            for (Part part : delivery.parts) {
                owedCreditBytes += part.records.sizeInBytes();
                host.counters().bytesIn += part.records.sizeInBytes();
                Subscription subscription = subscriptions.get(part.id);
                if (subscription != null) {
                    subscription.receive(part);
                }
            }
            for (Ending ending : delivery.endings) {
                Subscription subscription = subscriptions.get(ending.id);
                if (subscription != null) {
                    subscription.onEnded(ending);
                }
            }
            if (isCreditDue()) {
                flushSoon();
            }
        }

        /** Credit goes back with the reports, and gets a message of its own only before the leader would run short. */
        private boolean isCreditDue() {
            return owedCreditBytes >= Wire.WINDOW_BYTES / 4;
        }

        private int takeCredit() {
            Backpressure memory = host.logs().memory();
            if (memory.hasRoom()) {
                int bytes = owedCreditBytes;
                owedCreditBytes = 0;
                return bytes;
            }
            if (!awaitingRoom) {
                awaitingRoom = true;
                memory.whenRoom(() -> host.loop().execute(() -> {
                    awaitingRoom = false;
                    flushSoon();
                }));
            }
            return 0;
        }

        private void watch() {
            if (closed) {
                return;
            }
            if (subscriptions.isEmpty() || ++silentPeriods > Wire.MAX_SILENT_PERIODS) {
                close();
            } else {
                host.loop().schedule(Wire.HEARTBEAT_MS, this::watch);
            }
        }
    }
}
