package dev.weir.systemtest.vertxclient;

import static dev.weir.systemtest.vertxclient.Rig.assertRefused;
import static dev.weir.systemtest.vertxclient.Rig.await;
import static dev.weir.systemtest.vertxclient.Rig.awaitSize;
import static dev.weir.systemtest.vertxclient.Rig.collect;
import static dev.weir.systemtest.vertxclient.Rig.failureOf;
import static dev.weir.systemtest.vertxclient.Rig.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.ClosedException;
import dev.weir.client.Header;
import dev.weir.client.RefusedException;
import dev.weir.client.Serializer;
import dev.weir.client.metrics.MicrometerMetrics;
import dev.weir.client.producer.Acks;
import dev.weir.client.producer.BufferFullException;
import dev.weir.client.producer.Producer;
import dev.weir.client.producer.ProducerRecord;
import dev.weir.client.producer.RecordMetadata;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.Compression;
import dev.weir.systemtest.fixture.Await;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.AbstractVerticle;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VertxProducerTest extends OnEachBroker {
    @ParameterizedTest
    @EnumSource(Compression.class)
    void apachesConsumerReadsWhatItWrites(Compression codec) {
        String topic = rig.topic(1);
        var producer = rig.producer(rig.producerOptions().setCompression(codec).setBatchSize(2000));
        Instant time = Instant.now();

        RecordMetadata first = await(producer.send(ProducerRecord.<String, String>of(topic, "key", null)
                .withTimestamp(time)
                .withHeader(Header.of("größe", "1"))
                .withHeader(new Header("none", null))));
        rig.onLoop(() -> {
            numbers(1, 1000).forEach(value -> producer.write(ProducerRecord.of(topic, value)));
            return producer.flush();
        });

        assertThat(first).isEqualTo(new RecordMetadata(topic, 0, 0, time.toEpochMilli()));
        var read = readWithApache(topic, 1000);
        assertThat(read.getFirst().key()).isEqualTo("key");
        assertThat(read.getFirst().value()).isNull();
        assertThat(read.getFirst().timestamp()).isEqualTo(time.toEpochMilli());
        assertThat(read.getFirst().headers().lastHeader("größe").value()).isEqualTo("1".getBytes(UTF_8));
        assertThat(read.getFirst().headers().lastHeader("none").value()).isNull();
        assertThat(read.subList(1, 1000)).extracting(ConsumerRecord::value).isEqualTo(numbers(1, 1000));
    }

    @Test
    void putsKeysWhereApachesProducerDoes() {
        String topic = rig.topic(7);
        var ours = rig.producer(rig.producerOptions());
        try (var theirs = broker.producer()) {
            for (String key : numbers(995, 1015)) {
                var sent = theirs.send(new org.apache.kafka.clients.producer.ProducerRecord<>(topic, key, ""));
                assertThat(await(ours.send(ProducerRecord.of(topic, key, ""))).partition())
                        .isEqualTo(Await.result(sent).partition());
            }
        }
        var custom =
                rig.producer(rig.producerOptions().setPartitioner((name, key, value, partitions) -> partitions - 1));
        assertThat(await(custom.send(ProducerRecord.of(topic, "any"))).partition())
                .isEqualTo(6);
    }

    @ParameterizedTest
    @EnumSource(Acks.class)
    void keepsOrderUnderBackPressure(Acks acks) {
        String topic = rig.topic(1);
        var producer = rig.producer(
                rig.producerOptions().setAcks(acks).setBufferMemory(20_000).setBatchSize(1000));
        var next = new AtomicInteger();
        var drains = new AtomicInteger();
        Promise<Void> ended = Promise.promise();
        Runnable pump = () -> {
            while (next.get() < 5000 && !producer.writeQueueFull()) {
                producer.write(ProducerRecord.of(topic, Integer.toString(next.getAndIncrement())))
                        .onFailure(ended::tryFail);
            }
            if (next.get() == 5000) {
                producer.end().onSuccess(ended::tryComplete).onFailure(ended::tryFail);
            }
        };

        rig.onLoop(() -> {
            producer.drainHandler(drained -> {
                drains.incrementAndGet();
                pump.run();
            });
            pump.run();
            return ended.future();
        });

        assertThat(drains).hasValueGreaterThan(1);
        assertThat(readWithApache(topic, 5000))
                .extracting(ConsumerRecord::value)
                .isEqualTo(numbers(0, 5000));
    }

    @Test
    void failsOnlyTheRecordsThatTheTopicRefuses() {
        String topic = rig.topic(1, 1, Map.of("max.message.bytes", "500", "cleanup.policy", "compact"));
        var producer = rig.producer(rig.producerOptions().setBatchSize(3000).setLinger(Duration.ofSeconds(100)));
        Map<Integer, Future<RecordMetadata>> sent = new HashMap<>();
        for (int i = 0; i < 300; i++) {
            sent.put(
                    i,
                    producer.send(ProducerRecord.of(
                            topic, i == 200 ? null : "key" + i, i == 100 ? "x".repeat(600) : Integer.toString(i))));
        }

        assertThat(failureOf(producer.flush())).isInstanceOf(RefusedException.class);

        assertRefused(sent.remove(100), ErrorCode.MESSAGE_TOO_LARGE);
        assertRefused(sent.remove(200), ErrorCode.INVALID_RECORD);
        var read = readWithApache(topic, 298);
        assertThat(read)
                .extracting(record -> Integer.valueOf(record.value()))
                .containsExactlyElementsOf(new TreeSet<>(sent.keySet()));
        read.forEach(record -> assertThat(
                        await(sent.get(Integer.valueOf(record.value()))).offset())
                .isEqualTo(record.offset()));
    }

    @Test
    void refusesWhatItCannotHoldOrPlace() {
        String topic = rig.topic(1);
        var producer = rig.producer(rig.producerOptions().setBufferMemory(2000).setLinger(Duration.ofSeconds(100)));
        Queue<Throwable> heard = new ConcurrentLinkedQueue<>();
        producer.exceptionHandler(heard::add);

        assertRefused(producer.send(ProducerRecord.of(topic, "x".repeat(3000))), ErrorCode.MESSAGE_TOO_LARGE);
        assertRefused(producer.send(ProducerRecord.of("no spaces", "")), ErrorCode.INVALID_TOPIC_EXCEPTION);
        assertRefused(
                producer.send(ProducerRecord.<String, String>of(topic, "").withPartition(1)),
                ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        Throwable overflow = rig.onLoop(() -> {
            producer.write(ProducerRecord.of(topic, "x".repeat(1500)));
            return Future.succeededFuture(
                    producer.write(ProducerRecord.of(topic, "x".repeat(1500))).cause());
        });
        assertThat(overflow).isInstanceOf(BufferFullException.class);
        assertThat(producer.writeQueueFull()).isTrue();
        await(producer.close());
        assertThat(failureOf(producer.send(ProducerRecord.of(topic, "")))).isInstanceOf(ClosedException.class);
        awaitSize(heard, 5);
    }

    @Test
    void completesFuturesOnTheCallersContext() {
        String topic = rig.topic(1);
        var producer = rig.producer(rig.producerOptions());
        var worker = new AbstractVerticle() {
            @Override
            public void start(Promise<Void> started) {
                var own = Producer.create(vertx, rig.producerOptions(), Serializer.string(), Serializer.string());
                producer.send(ProducerRecord.of(topic, "shared"))
                        .map(sent -> assertThat(Vertx.currentContext()).isSameAs(context))
                        .compose(checked -> own.send(ProducerRecord.of(topic, "own")))
                        .map(sent -> assertThat(Vertx.currentContext()).isSameAs(context))
                        .compose(checked -> own.close())
                        .onComplete(started);
            }
        };

        await(rig.vertx.deployVerticle(worker, new DeploymentOptions().setThreadingModel(ThreadingModel.WORKER)));
    }

    @Test
    void reportsToMicrometer() {
        var registry = new SimpleMeterRegistry();
        var metrics = new MicrometerMetrics(registry, "app", "test");
        String topic = rig.topic(1);
        var producer = rig.producer(rig.producerOptions().setMetrics(metrics));
        numbers(0, 10).forEach(value -> producer.write(ProducerRecord.of(topic, value)));
        await(producer.close());
        var consumer =
                rig.consumer(rig.consumerOptions().setMetrics(metrics)).pause().fetch(4);
        collect(consumer);
        await(consumer.subscribe(topic));

        Await.untilAsserted(() -> {
            assertThat(registry.get("weir.client.produced.records")
                            .tag("topic", topic)
                            .counter()
                            .count())
                    .isEqualTo(10);
            assertThat(registry.get("weir.client.consumed.records").counter().count())
                    .isEqualTo(4);
            assertThat(registry.get("weir.client.lag")
                            .tag("app", "test")
                            .gauge()
                            .value())
                    .isEqualTo(6);
            assertThat(registry.get("weir.client.buffered.bytes").gauge().value())
                    .isZero();
            assertThat(registry.get("weir.client.requests")
                            .tag("api", "Fetch")
                            .timer()
                            .count())
                    .isPositive();
        });
        await(consumer.close());
        assertThat(registry.find("weir.client.lag").gauge()).isNull();
        Await.until(
                "no connection is left",
                () -> registry.get("weir.client.connections").gauge().value() == 0);
    }

    private List<ConsumerRecord<String, String>> readWithApache(String topic, int count) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (var consumer = broker.consumer(Map.of("enable.metrics.push", false))) {
            consumer.assign(List.of(new org.apache.kafka.common.TopicPartition(topic, 0)));
            Await.until(count + " records are read", () -> {
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
                return records.size() >= count;
            });
        }
        return records;
    }
}
