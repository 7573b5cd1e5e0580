package dev.weir.systemtest.vertxclient;

import static dev.weir.systemtest.vertxclient.Rig.await;
import static dev.weir.systemtest.vertxclient.Rig.awaitSize;
import static dev.weir.systemtest.vertxclient.Rig.collect;
import static dev.weir.systemtest.vertxclient.Rig.failureOf;
import static dev.weir.systemtest.vertxclient.Rig.numbers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.Header;
import dev.weir.client.OffsetQuery;
import dev.weir.client.admin.Lag;
import dev.weir.client.consumer.ConsumerOptions;
import dev.weir.client.consumer.ConsumerRecord;
import dev.weir.client.consumer.PartitionException;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.record.Compression;
import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Shared;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VertxConsumerTest extends OnEachBroker {
    private static final Duration QUIET = Duration.ofMillis(300);

    @ParameterizedTest
    @EnumSource(Compression.class)
    void readsWhatApachesProducerWrites(Compression codec) {
        String topic = rig.topic(1);
        long time = System.currentTimeMillis();
        try (var producer =
                broker.producer(Map.of("compression.type", codec.name().toLowerCase(Locale.ROOT), "batch.size", 500))) {
            var first = new ProducerRecord<String, String>(topic, 0, time, "key", null);
            first.headers().add("name", "value".getBytes(UTF_8)).add("none", null);
            Await.result(producer.send(first));
            numbers(1, 1000)
                    .forEach(value -> Objects.requireNonNull(producer.send(new ProducerRecord<>(topic, value))));
        }
        List<ConsumerRecord<String, String>> read = new CopyOnWriteArrayList<>();
        // So small that fetches end in the middle of a batch.
        var consumer = rig.consumer(rig.consumerOptions().setMaxPartitionFetchBytes(1200))
                .handler(read::add);
        var partition = new TopicPartition(topic, 0);
        await(consumer.assign(List.of(partition)));

        awaitSize(read, 1000);
        assertThat(read.getFirst())
                .isEqualTo(new ConsumerRecord<>(
                        partition,
                        0,
                        time,
                        "key",
                        null,
                        List.of(Header.of("name", "value"), new Header("none", null))));
        assertThat(read.subList(1, 1000)).extracting(ConsumerRecord::value).isEqualTo(numbers(1, 1000));
    }

    @Test
    void honoursDemandInRecordsAndInBatches() {
        TopicPartition partition = filledPartition(100);
        var consumer =
                rig.consumer(rig.consumerOptions().setMaxBatchRecords(10)).pause();
        Queue<String> values = collect(consumer);
        await(consumer.assign(List.of(partition)));

        consumer.fetch(3);
        awaitSize(values, 3);
        Await.throughout(QUIET, () -> assertThat(values).hasSize(3));
        consumer.batches()
                .handler(records -> records.forEach(record -> values.add(record.value())))
                .fetch(2);
        awaitSize(values, 5);
        Await.throughout(QUIET, () -> assertThat(values).hasSizeLessThanOrEqualTo(23));
        consumer.resume();
        awaitSize(values, 100);
        assertThat(values).containsExactlyElementsOf(numbers(0, 100));
    }

    @Test
    void seeksByOffsetAndByTime() {
        var partition = new TopicPartition(rig.topic(1), 0);
        Instant start = Instant.now();
        try (var producer = broker.producer()) {
            for (int i = 0; i < 10; i++) {
                Objects.requireNonNull(producer.send(new ProducerRecord<>(
                        partition.topic(), 0, start.plusSeconds(i).toEpochMilli(), null, "" + i)));
            }
        }
        var consumer = rig.consumer(rig.consumerOptions().setAutoOffsetReset(ConsumerOptions.Reset.LATEST));
        Queue<String> values = collect(consumer);
        await(consumer.assign(List.of(partition)));
        assertThat(await(consumer.position(partition))).isEqualTo(10);

        await(consumer.seek(partition, 8));
        awaitSize(values, 2);
        await(consumer.seek(List.of(partition), OffsetQuery.since(start.plusMillis(6500))));
        awaitSize(values, 5);
        await(consumer.seek(List.of(partition), OffsetQuery.since(start.plusSeconds(60))));

        assertThat(values).containsExactly("8", "9", "7", "8", "9");
        assertThat(await(consumer.position(partition))).isEqualTo(10);
        assertThat(failureOf(consumer.seek(new TopicPartition("other", 0), 0)))
                .hasMessageContaining("other-0 is not assigned");
    }

    @Test
    void resetsOrStopsAtAnOffsetThatIsGone() {
        TopicPartition partition = filledPartition(10);
        String group = Shared.uniqueName("group");
        await(rig.admin.setGroupOffsets(group, Map.of(partition, 2L)));
        await(rig.admin.deleteRecords(partition, 7));

        Promise<Throwable> stopped = Promise.promise();
        var strict =
                rig.consumer(rig.consumerOptions().setGroupId(group).setAutoOffsetReset(ConsumerOptions.Reset.NONE));
        await(strict.exceptionHandler(stopped::complete).assign(List.of(partition)));
        assertThat(await(stopped.future())).hasMessageContaining("stopped at offset 2");

        var lenient = rig.consumer(rig.consumerOptions().setGroupId(group));
        Queue<String> values = collect(lenient);
        await(lenient.assign(List.of(partition)));
        awaitSize(values, 3);
        assertThat(values).containsExactly("7", "8", "9");
    }

    @Test
    void neverCommitsPastAnUnfinishedRecordNorPassesItsConcurrency() {
        String topic = rig.topic(3);
        IntStream.range(0, 3).forEach(index -> rig.fill(new TopicPartition(topic, index), 0, 5));
        String group = Shared.uniqueName("group");
        Map<TopicPartition, Promise<Void>> held = new ConcurrentHashMap<>();
        Queue<ConsumerRecord<String, String>> seen = new ConcurrentLinkedQueue<>();
        var consumer = rig.consumer(rig.consumerOptions()
                .setGroupId(group)
                .setMaxConcurrency(2)
                .setAutoCommitInterval(Duration.ofMillis(20)));
        consumer.process(record -> {
            seen.add(record);
            return record.offset() == 2
                    ? held.computeIfAbsent(record.topicPartition(), partition -> Promise.promise())
                            .future()
                    : Future.succeededFuture();
        });
        await(consumer.subscribe(topic));

        awaitSize(held.keySet(), 2);
        held.keySet()
                .forEach(partition -> Await.until("two are committed", () -> rig.committed(group, partition) == 2));
        Await.throughout(QUIET, () -> {
            assertThat(held).hasSize(2);
            assertThat(seen).allMatch(record -> record.offset() <= 2);
            held.keySet()
                    .forEach(partition ->
                            assertThat(rig.committed(group, partition)).isEqualTo(2));
        });

        Await.until("all are handled", () -> {
            held.values().forEach(Promise::tryComplete);
            return seen.size() == 15;
        });
        await(consumer.close());
        assertThat(await(rig.admin.groupLag(group)).values()).hasSize(3).containsOnly(new Lag(5, 5));
    }

    @Test
    void aFailedRecordStopsItsPartitionUncommittedUntilResumed() {
        String topic = rig.topic(2);
        var failing = new TopicPartition(topic, 0);
        var healthy = new TopicPartition(topic, 1);
        rig.fill(failing, 0, 5);
        String group = Shared.uniqueName("group");
        Queue<String> done = new ConcurrentLinkedQueue<>();
        Promise<Throwable> stopped = Promise.promise();
        var consumer = rig.consumer(rig.consumerOptions().setGroupId(group)).exceptionHandler(stopped::complete);
        consumer.process(record -> rig.vertx.timer(1).map(elapsed -> {
            if (record.value().equals("3") && !stopped.future().isComplete()) {
                throw new IllegalStateException("not now");
            }
            return done.add(record.value());
        }));
        await(consumer.subscribe(topic));

        assertThat(await(stopped.future()))
                .isInstanceOf(PartitionException.class)
                .hasMessageContaining(failing + " stopped at offset 3")
                .hasRootCauseMessage("not now");
        rig.fill(healthy, 10, 12);
        awaitSize(done, 5);
        await(consumer.commit());
        assertThat(rig.committed(group, failing)).isEqualTo(3);

        await(consumer.resume(List.of(failing)));
        awaitSize(done, 7);
        assertThat(done).containsExactly("0", "1", "2", "10", "11", "3", "4");
    }

    @ParameterizedTest
    @EnumSource(ConsumerOptions.FailurePolicy.class)
    void anUndecodableRecordSpoilsNoOtherOfItsBatch(ConsumerOptions.FailurePolicy policy) {
        TopicPartition partition = filledPartition(5);
        Queue<Integer> values = new ConcurrentLinkedQueue<>();
        Promise<Throwable> heard = Promise.promise();
        var consumer = rig.consumer(
                rig.consumerOptions().setFailurePolicy(policy),
                bytes -> Integer.valueOf(new String(bytes, UTF_8).replace("2", "two")));
        consumer.exceptionHandler(heard::complete)
                .batches()
                .handler(records -> records.forEach(record -> values.add(record.value())));
        await(consumer.assign(List.of(partition)));

        var failure = (PartitionException) await(heard.future());
        assertThat(failure.offset()).isEqualTo(2);
        if (policy == ConsumerOptions.FailurePolicy.STOP) {
            assertThat(await(consumer.position(partition))).isEqualTo(2);
            assertThat(values).containsExactly(0, 1);
            await(consumer.seek(partition, 3));
        }
        awaitSize(values, 4);
        assertThat(values).containsExactly(0, 1, 3, 4);
    }

    @Test
    void aPausedPartitionDoesNotHoldUpTheOthers() {
        String topic = rig.topic(2);
        var paused = new TopicPartition(topic, 0);
        var consumer = rig.consumer(rig.consumerOptions());
        Queue<String> values = collect(consumer);
        await(consumer.assign(await(consumer.partitionsOf(topic))));
        await(consumer.pause(List.of(paused)));
        rig.fill(paused, 0, 2);
        rig.fill(new TopicPartition(topic, 1), 2, 4);

        awaitSize(values, 2);
        await(consumer.resume(List.of(paused)));
        awaitSize(values, 4);
        assertThat(values).containsExactly("2", "3", "0", "1");
    }
}
