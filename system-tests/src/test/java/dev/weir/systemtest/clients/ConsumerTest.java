package dev.weir.systemtest.clients;

import static dev.weir.systemtest.fixture.Batches.NOW_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Reading;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WirePartition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The Java consumer, on a partition that holds "b" and "c" at offsets 1 and 2. */
class ConsumerTest {
    private final Broker broker = Shared.broker();

    @AutoClose
    private final WirePartition log = WirePartition.create(broker, Map.of());

    private final TopicPartition partition = new TopicPartition(log.topic(), 0);

    @BeforeEach
    void fill() {
        log.append(Batches.of("a", "b", "c"));
        log.wire().call(Requests.deleteRecords(log.topic(), 0, 1));
    }

    @ParameterizedTest
    @CsvSource({"earliest, 1, b", "latest, 3, d"})
    void startsWhereAutoOffsetResetSays(String reset, long position, String first) {
        try (var consumer = assigned(Map.of("auto.offset.reset", reset, "group.id", Shared.uniqueName("group")))) {
            assertThat(consumer.position(partition)).isEqualTo(position);
            log.append(Batches.of("d"));

            assertThat(Reading.take(consumer, 1).getFirst().value()).isEqualTo(first);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 99})
    void resetsAPositionThatIsOutOfRange(long position) {
        try (var consumer = assigned(Map.of())) {
            consumer.seek(partition, position);

            assertThat(Reading.values(Reading.take(consumer, 2))).containsExactly("b", "c");
        }
    }

    @Test
    void failsInsteadIfAutoOffsetResetIsNone() {
        try (var consumer = assigned(Map.of("auto.offset.reset", "none", "group.id", Shared.uniqueName("group")))) {
            assertThatThrownBy(() -> Reading.take(consumer, 1)).isInstanceOf(NoOffsetForPartitionException.class);

            consumer.seek(partition, 0);
            assertThatThrownBy(() -> Reading.take(consumer, 1)).isInstanceOf(OffsetOutOfRangeException.class);
        }
    }

    @Test
    void seeksByTime() {
        log.append(Batches.timed(CompressionType.LZ4, 10, 20, 30));
        try (var consumer = assigned(Map.of())) {
            var found = consumer.offsetsForTimes(Map.of(partition, NOW_MS + 15)).get(partition);
            consumer.seek(partition, found.offset());

            assertThat(found.timestamp()).isEqualTo(NOW_MS + 20);
            assertThat(Reading.values(Reading.take(consumer, 2))).containsExactly("at 20", "at 30");
            assertThat(consumer.offsetsForTimes(Map.of(partition, NOW_MS + 31)).get(partition))
                    .isNull();
        }
    }

    @Test
    void aLongPollEndsWhenThereAreEnoughBytes() {
        var consumer = assigned(
                Map.of("fetch.min.bytes", 1000, "fetch.max.wait.ms", 1_000_000, "request.timeout.ms", 2_000_000));
        try {
            consumer.seek(partition, 1);
            assertThat(consumer.poll(Duration.ofMillis(200))).isEmpty();
            log.append(Batches.of("x".repeat(1000)));

            assertThat(Reading.take(consumer, 3)).hasSize(3);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fetch.max.bytes", "max.partition.fetch.bytes"})
    void getsEveryPartitionsBatchesUnderALimitThatNoneFits(String limit) {
        String topic = Topics.create(broker, 5);
        for (int index = 0; index < 5; index++) {
            try (var one = new WirePartition(broker, topic, index)) {
                one.append(Batches.of("first"));
                one.append(Batches.of("second"));
            }
        }
        try (var consumer = broker.consumer(Map.of(limit, 10))) {
            consumer.assign(Reading.partitions(topic, 5));

            assertThat(Reading.take(consumer, 10))
                    .extracting(record -> record.partition() + record.value())
                    .hasSize(10)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void followsAChangingAssignmentWithinAFetchSession() {
        try (var other = WirePartition.create(broker, Map.of());
                var consumer = assigned(Map.of())) {
            var added = new TopicPartition(other.topic(), 0);
            assertThat(Reading.values(Reading.take(consumer, 2))).containsExactly("b", "c");

            consumer.assign(List.of(partition, added));
            other.append(Batches.of("added"));
            assertThat(Reading.values(Reading.take(consumer, 1))).containsExactly("added");

            consumer.pause(List.of(partition));
            log.append(Batches.of("resumed"));
            other.append(Batches.of("meanwhile"));
            assertThat(Reading.values(Reading.take(consumer, 1))).containsExactly("meanwhile");

            consumer.resume(List.of(partition));
            assertThat(Reading.values(Reading.take(consumer, 1))).containsExactly("resumed");
        }
    }

    @Test
    void readsCommittedRecords() {
        try (var consumer = assigned(Map.of("isolation.level", "read_committed"))) {
            assertThat(Reading.values(Reading.take(consumer, 2))).containsExactly("b", "c");
            assertThat(consumer.endOffsets(List.of(partition))).containsEntry(partition, 3L);
        }
    }

    private KafkaConsumer<String, String> assigned(Map<String, ?> settings) {
        var consumer = broker.consumer(settings);
        consumer.assign(List.of(partition));
        return consumer;
    }
}
