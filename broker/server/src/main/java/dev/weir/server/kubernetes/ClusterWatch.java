package dev.weir.server.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Watcher;
import dev.weir.broker.runtime.Platform;
import dev.weir.server.kubernetes.ClusterObjects.Listed;
import io.fabric8.kubernetes.client.http.AsyncBody;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.jboss.logging.Logger;

/**
 * Follows a cluster's Leases and shards in sessions: list everything, then watch from there. Whatever goes wrong ends
 * the session, and the next one starts from a new list. Its state belongs to the events worker.
 *
 * <p>A watch can fall silent without an error, and a healthy one on shards is silent for days. So a watchdog on another
 * worker keeps comparing the versions delivered with those on the server.
 */
final class ClusterWatch {
    private static final Logger LOG = Logger.getLogger(ClusterWatch.class);
    private static final List<Kind> KINDS = List.of(Kind.LEASE, Kind.SHARD);
    private static final long CHECK_INTERVAL_MS = 2000;

    /** How long an event may take before its watch counts as stalled. With the interval, less than a Lease's life. */
    private static final long GRACE_MS = 500;

    private static final long MIN_BACKOFF_MS = 50;
    private static final long MAX_BACKOFF_MS = 1000;

    private final Platform platform;
    private final ClusterObjects objects;
    private final PeerSecret secret;
    private final Watcher watcher;
    private final Executor events;
    private final Executor watchdog;
    private volatile boolean closed;
    private volatile Session session = new Session();
    private boolean outageReported;

    /** Grows until a session passes a check, so that many brokers cannot keep a weak server down with their lists. */
    private long backoffMs;

    ClusterWatch(Platform platform, ClusterObjects objects, PeerSecret secret, Watcher watcher) {
        this.platform = platform;
        this.objects = objects;
        this.secret = secret;
        this.watcher = watcher;
        events = platform.workers("metadata-watch", 1);
        watchdog = platform.workers("metadata-watchdog", 1);
    }

    void start() {
        events.execute(session::open);
    }

    void close() {
        closed = true;
        session.streams.forEach(AsyncBody::cancel);
    }

    private void later(long delayMs, Executor worker, Runnable task) {
        if (!closed) {
            platform.controlLoop().schedule(delayMs, () -> worker.execute(task));
        }
    }

    private final class Session {
        private final List<AsyncBody> streams = new CopyOnWriteArrayList<>();

        /** Versions by kind and name. The watchdog reads it too. */
        private final Map<String, String> delivered = new ConcurrentHashMap<>();

        private boolean isOver() {
            return closed || !equals(session);
        }

        /** Runs a step on the events worker, unless the session is over by then. */
        private void post(Runnable step) {
            if (!isOver()) {
                events.execute(() -> {
                    if (!isOver()) {
                        step.run();
                    }
                });
            }
        }

        void open() {
            Contents contents;
            try {
                // Leases come first: they are small, so an outage shows within the short timeout.
                Listed leases = follow(Kind.LEASE);
                contents = objects.contents(follow(Kind.SHARD), leases);
            } catch (IOException | RuntimeException e) {
                fail(e);
                return;
            }
            if (closed) {
                close();
                return;
            }
            outageReported = false;
            watcher.onContents(contents);
            later(CHECK_INTERVAL_MS, watchdog, () -> check(Map.of()));
        }

        private Listed follow(Kind kind) throws IOException {
            Listed listed = objects.list(kind);
            note(kind, listed.objects(), delivered);
            streams.add(objects.watch(
                    kind, listed, line -> post(() -> onEvent(kind, line)), () -> post(() -> end("a watch ended"))));
            return listed;
        }

        private void onEvent(Kind kind, byte[] line) {
            Runnable delivery;
            try {
                JsonNode event = objects.parse(line);
                String type = event.path("type").asText();
                JsonNode object = event.path("object");
                if (!type.equals("ADDED") && !type.equals("MODIFIED")) {
                    end("a watch said " + type);
                    return;
                }
                if (!objects.isOurs(kind, object)) {
                    return;
                }
                note(kind, List.of(object), delivered);
                if (kind == Kind.SHARD) {
                    var shard = objects.asShard(object);
                    delivery = () -> watcher.onShard(shard);
                } else {
                    var lease = objects.asLease(object);
                    delivery = () -> watcher.onLease(lease);
                }
            } catch (IOException | RuntimeException e) {
                fail(e);
                return;
            }
            delivery.run();
        }

        /**
         * Runs on the watchdog.
         *
         * @param lagging the versions that had been delivered of objects that were ahead at the last check
         */
        private void check(Map<String, String> lagging) {
            if (isOver()) {
                return;
            }
            // Taken before the lists, so that it can only be behind them.
            Map<String, String> before = Map.copyOf(delivered);
            if (lagging.entrySet().stream()
                    .anyMatch(object -> object.getValue().equals(before.getOrDefault(object.getKey(), "")))) {
                post(() -> end("a watch has stalled"));
                return;
            }
            try {
                // If they have caught up, the watches work. Looking again at once would find the next event on its way.
                Map<String, String> behind = lagging.isEmpty() ? behindTheServer(before) : Map.of();
                if (behind.isEmpty() && secret.wasReplaced()) {
                    post(() -> end("the peer secret has changed"));
                    return;
                }
                if (behind.isEmpty()) {
                    post(() -> backoffMs = 0);
                }
                later(behind.isEmpty() ? CHECK_INTERVAL_MS : GRACE_MS, watchdog, () -> check(behind));
            } catch (IOException | RuntimeException e) {
                post(() -> fail(e));
            }
        }

        private Map<String, String> behindTheServer(Map<String, String> versions) throws IOException {
            Map<String, String> onServer = new HashMap<>();
            for (Kind kind : KINDS) {
                note(kind, objects.listMetadata(kind).objects(), onServer);
            }
            Set<String> keys = new HashSet<>(versions.keySet());
            keys.addAll(onServer.keySet());
            Map<String, String> behind = new HashMap<>();
            for (String key : keys) {
                String version = versions.getOrDefault(key, "");
                if (!version.equals(onServer.get(key))) {
                    behind.put(key, version);
                }
            }
            return behind;
        }

        private void fail(Exception cause) {
            end(cause.toString());
            if (!outageReported && !closed) {
                outageReported = true;
                watcher.onUnreachable(cause);
            }
        }

        private void end(String reason) {
            LOG.debugf("Listing the cluster's objects again, because %s", reason);
            Session next = new Session();
            session = next;
            streams.forEach(AsyncBody::cancel);
            later(backoffMs / 2 + platform.random().nextLong(backoffMs / 2 + 1), events, next::open);
            backoffMs = Math.clamp(backoffMs * 2, MIN_BACKOFF_MS, MAX_BACKOFF_MS);
        }
    }

    private static void note(Kind kind, List<JsonNode> objects, Map<String, String> versions) {
        for (JsonNode object : objects) {
            versions.put(kind.plural + "/" + ClusterObjects.nameOf(object), ClusterObjects.versionOf(object));
        }
    }
}
