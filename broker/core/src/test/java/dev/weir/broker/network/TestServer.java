package dev.weir.broker.network;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.runtime.VertxPlatform;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The network layer alone on a free loopback port, with two loops. */
public final class TestServer implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    public final VertxPlatform platform;
    public final Sockets sockets;

    private final List<Throwable> halts = new CopyOnWriteArrayList<>();
    private final List<MetricSource> sources = new ArrayList<>();
    private final BrokerConfig config;
    private final ServerPort port;

    public TestServer(Map<String, String> settings) {
        config = BrokerConfig.of(settings);
        platform = new VertxPlatform(2, config.get(BrokerSettings.NETWORK_NATIVE_TRANSPORT), (why, e) -> halts.add(e));
        sockets = new Sockets(platform, config);
        port = new ServerPort(platform, "127.0.0.1", 0);
    }

    public static void eventually(BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("still waiting after " + PATIENCE);
            }
            LockSupport.parkNanos(1_000_000);
        }
    }

    public void serve(Router router, Takeover takeover) {
        Listeners listeners = new Listeners(platform, config, sockets, router, takeover);
        sources.add(listeners);
        port.accept(socket -> listeners.accept("PLAINTEXT", socket));
    }

    public int port() {
        return port.port();
    }

    /** One of the network's metrics, such as {@code weir_network_buffer_bytes[in]}. */
    public long metric(String series) {
        Map<String, Double> values = new HashMap<>();
        MetricSink sink = new MetricSink() {
            @Override
            public void value(Metric metric, double value, String... labelValues) {
                values.put(metric.name() + List.of(labelValues), value);
            }

            @Override
            public void histogram(Metric metric, LatencyHistogram latencies, String... labelValues) {
                value(metric, (double) latencies.count(), labelValues);
            }
        };
        sockets.collect(sink);
        sources.forEach(source -> source.collect(sink));
        return values.getOrDefault(series, 0.0).longValue();
    }

    @Override
    public void close() {
        port.close();
        platform.close();
        sockets.close();
        if (!halts.isEmpty()) {
            throw new AssertionError("a task failed", halts.getFirst());
        }
    }
}
