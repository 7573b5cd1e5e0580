package dev.weir.client.metrics;

import dev.weir.client.ClientMetrics;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.TopicPartition;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps meters named {@code weir.client.*}. Clients may share one; two in a registry need different tags. */
public final class MicrometerMetrics implements ClientMetrics {
    private static final String PREFIX = "weir.client.";

    private record ByTopic(String name, String topic) {}

    private record Reader(String group, TopicPartition partition) {}

    private record Lag(AtomicLong records, Gauge gauge) {}

    private final MeterRegistry registry;
    private final Tags tags;
    private final AtomicLong connections = new AtomicLong();
    private final AtomicLong bufferedBytes = new AtomicLong();
    private final Map<ApiKey, Timer> requests = new ConcurrentHashMap<>();
    private final Map<ByTopic, Counter> counters = new ConcurrentHashMap<>();
    private final Map<Reader, Lag> lags = new ConcurrentHashMap<>();

    /** The tags are names and values in turn, and go on every meter. */
    public MicrometerMetrics(MeterRegistry registry, String... tags) {
        this.registry = registry;
        this.tags = Tags.of(tags);
        gauge("connections", Tags.empty(), connections);
        gauge("buffered.bytes", Tags.empty(), bufferedBytes);
    }

    @Override
    public void connectionOpened() {
        connections.incrementAndGet();
    }

    @Override
    public void connectionClosed() {
        connections.decrementAndGet();
    }

    @Override
    public void requestAnswered(ApiKey api, long nanos) {
        requests.computeIfAbsent(api, key -> registry.timer(PREFIX + "requests", tags.and("api", key.title())))
                .record(Duration.ofNanos(nanos));
    }

    @Override
    public void produced(String topic, int records, int bytes) {
        count("produced.records", topic, records);
        count("produced.bytes", topic, bytes);
    }

    @Override
    public void produceRetried(String topic, int records) {
        count("retried.records", topic, records);
    }

    @Override
    public void produceFailed(String topic, int records) {
        count("failed.records", topic, records);
    }

    @Override
    public void bufferChanged(long bytes) {
        bufferedBytes.addAndGet(bytes);
    }

    @Override
    public void fetched(String topic, int bytes) {
        count("fetched.bytes", topic, bytes);
    }

    @Override
    public void consumed(String topic, int records) {
        count("consumed.records", topic, records);
    }

    @Override
    public void lag(String group, TopicPartition partition, long records) {
        lags.computeIfAbsent(new Reader(group, partition), this::newLag).records.set(records);
    }

    @Override
    public void unassigned(String group, TopicPartition partition) {
        Lag lag = lags.remove(new Reader(group, partition));
        if (lag != null) {
            registry.remove(lag.gauge);
        }
    }

    @Override
    public void rebalanced(String group) {
        registry.counter(PREFIX + "rebalances", tags.and("group", group)).increment();
    }

    private Lag newLag(Reader reader) {
        var records = new AtomicLong();
        Tags own = Tags.of(
                "group",
                reader.group,
                "topic",
                reader.partition.topic(),
                "partition",
                Integer.toString(reader.partition.partition()));
        return new Lag(records, gauge("lag", own, records));
    }

    private Gauge gauge(String name, Tags own, AtomicLong value) {
        return Gauge.builder(PREFIX + name, value, AtomicLong::get)
                .tags(tags.and(own))
                .strongReference(true)
                .register(registry);
    }

    private void count(String name, String topic, int amount) {
        counters.computeIfAbsent(
                        new ByTopic(name, topic), key -> registry.counter(PREFIX + name, tags.and("topic", topic)))
                .increment(amount);
    }
}
