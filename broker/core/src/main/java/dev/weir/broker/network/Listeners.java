package dev.weir.broker.network;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.MalformedMessageException;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;

/** Gives accepted sockets to the loops in turn, and serves Kafka's protocol on them. */
public final class Listeners implements MetricSource {
    private static final Logger LOG = Logger.getLogger(Listeners.class);
    private static final Metric CONNECTIONS = Metric.gauge("weir_connections", "Open client connections.");
    private static final Metric CLOSED = Metric.counter(
            "weir_connections_dropped_total", "Client connections closed because a request could not be answered.");
    private static final long MIN_WARNING_INTERVAL_MS = 1000;
    /** Connections past the limit that get a moment to show that they come from another broker. */
    private static final int SPARE_CONNECTIONS = 64;

    private final Platform platform;
    private final Sockets sockets;
    private final Router router;
    private final Takeover takeover;
    private final long maxIdleMs;
    private final int maxConnections;
    private final AtomicInteger nextLoop = new AtomicInteger();
    private final AtomicInteger connections = new AtomicInteger();
    private final AtomicLong dropped = new AtomicLong();
    private volatile long warnedMs;

    public Listeners(Platform platform, BrokerConfig config, Sockets sockets, Router router, Takeover takeover) {
        this.platform = platform;
        this.sockets = sockets;
        this.router = router;
        this.takeover = takeover;
        long idleMs = config.get(BrokerSettings.CONNECTIONS_MAX_IDLE_MS);
        this.maxIdleMs = idleMs < 0 ? Long.MAX_VALUE : idleMs;
        this.maxConnections = config.get(BrokerSettings.MAX_CONNECTIONS);
        this.warnedMs = platform.clock().monotonicMillis() - MIN_WARNING_INTERVAL_MS;
    }

    /** Serves a socket that is not yet registered with any loop. */
    public void accept(String listener, Channel socket) {
        int excess = connections.incrementAndGet() - maxConnections;
        if (excess > SPARE_CONNECTIONS) {
            onClientGone();
            reportClosing("a client", tooManyConnections());
            socket.unsafe().closeForcibly();
            return;
        }
        int index = Math.floorMod(nextLoop.getAndIncrement(), platform.loops().size());
        LoopSockets home = sockets.home(platform.loops().get(index));
        Sockets.levelTriggered(socket).config().setAutoRead(false);
        home.loop().eventLoop().register(socket).addListener(registered -> {
            if (registered.isSuccess() && socket.isActive()) {
                FramedChannel channel = sockets.frame(socket, home);
                channel.speak(new ClientConnection(channel, home, this, listener, excess > 0));
                channel.resume();
            } else {
                onClientGone();
            }
        });
    }

    @Override
    public Future<?> collect(MetricSink sink) {
        sink.value(CONNECTIONS, connections.get());
        sink.value(CLOSED, (double) dropped.get());
        return Future.succeededFuture();
    }

    Router router() {
        return router;
    }

    Takeover takeover() {
        return takeover;
    }

    long maxIdleMs() {
        return maxIdleMs;
    }

    BadRequestException tooManyConnections() {
        return new BadRequestException("the broker has " + maxConnections + " clients, which is max.connections");
    }

    void onClientGone() {
        connections.decrementAndGet();
    }

    /** Says why, but not so often that a client in a retry loop could flood the log. */
    void reportClosing(String address, Throwable cause) {
        dropped.incrementAndGet();
        long now = platform.clock().monotonicMillis();
        if (now - warnedMs < MIN_WARNING_INTERVAL_MS) {
            return;
        }
        warnedMs = now;
        if (cause instanceof BadRequestException || cause instanceof MalformedMessageException) {
            LOG.warnf("Closing the connection from %s: %s", address, cause.getMessage());
        } else {
            LOG.errorf(cause, "Closing the connection from %s: its request failed", address);
        }
    }
}
