package dev.weir.systemtest.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Configs;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Reading;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.WirePartition;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

class RetentionTest {
    private static final long HOUR_MS = Duration.ofHours(1).toMillis();
    private static final int SEGMENT_BYTES = 1 << 20;

    /** Two of these do not fit in one segment. */
    private static final int LARGE_BYTES = 600_000;

    private final Broker broker = Shared.broker();

    @Test
    void removesSegmentsWhoseRecordsAreTooOld() {
        try (var log = WirePartition.create(broker, Map.of("segment.bytes", SEGMENT_BYTES, "retention.ms", HOUR_MS))) {
            for (long age : new long[] {3 * HOUR_MS, 2 * HOUR_MS, 0, 0}) {
                log.append(large(age));
            }

            Await.value("two segments are gone", log::startOffset, start -> start == 2);
            awaitSegments(log, 2, 3);
            assertThat(log.values()).isNotEmpty();
            assertThat(Errors.forCode(log.fetch(log.fetchRequest(1)).errorCode()))
                    .isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
        }
    }

    @Test
    void removesEvenTheLastSegmentAndCarriesOnFromItsEnd() {
        try (var log = WirePartition.create(broker, Map.of("retention.ms", HOUR_MS))) {
            log.append(Batches.timed(CompressionType.NONE, -2 * HOUR_MS, -2 * HOUR_MS));

            Await.value("the log is empty", log::startOffset, start -> start == 2);
            assertThat(log.append(Batches.of("new"))).isEqualTo(2);
            assertThat(log.values()).containsExactly("new");
        }
    }

    @Test
    void removesTheOldestSegmentsWhileTheRestAreLargeEnough() {
        try (var log = WirePartition.create(
                broker, Map.of("segment.bytes", SEGMENT_BYTES, "retention.bytes", 2 * LARGE_BYTES))) {
            IntStream.range(0, 5).forEach(_ -> log.append(large(0)));

            Await.value("three segments are gone", log::startOffset, start -> start == 3);
            awaitSegments(log, 3, 4);
        }
    }

    @Test
    void neverRemovesFromATopicThatIsOnlyCompacted() {
        var settings = Map.of(
                "cleanup.policy",
                "compact",
                "segment.bytes",
                SEGMENT_BYTES,
                "retention.ms",
                HOUR_MS,
                "retention.bytes",
                1);
        try (var log = WirePartition.create(broker, settings);
                var witness = WirePartition.create(broker, Map.of("retention.ms", HOUR_MS));
                Admin admin = broker.admin()) {
            IntStream.of(4, 3, 2).forEach(hours -> log.append(large(hours * HOUR_MS)));
            // Between the first removal and the third lies a whole round of checks.
            for (int round = 0; round < 3; round++) {
                long offset = witness.append(large(2 * HOUR_MS));
                Await.until("retention has run", () -> witness.startOffset() > offset);
            }
            assertThat(log.startOffset()).isZero();

            Configs.set(admin, Configs.topic(log.topic()), "cleanup.policy", "compact,delete");
            Await.value("the records are gone", log::startOffset, start -> start == 3);
        }
    }

    @Test
    void rollsASegmentThatIsTooOld() {
        try (var log = WirePartition.create(broker, Map.of("segment.ms", 1))) {
            Path folder = broker.dataFolder().resolve(log.topic() + "-0");

            Await.until("there are three segments", () -> {
                log.append(Batches.timed(CompressionType.NONE, System.currentTimeMillis() - Batches.NOW_MS));
                return Folders.list(folder, ".log").size() >= 3;
            });

            assertThat(Reading.read(broker, log.topic(), 1, (int) log.endOffset()))
                    .hasSize((int) log.endOffset());
        }
    }

    @Test
    void deletesRecordsOnRequestAndThenTheirSegments() {
        try (var log = WirePartition.create(broker, Map.of("segment.bytes", SEGMENT_BYTES));
                Admin admin = broker.admin()) {
            IntStream.range(0, 3).forEach(_ -> log.append(large(0)));
            log.append(Batches.of("deleted", "kept"));
            var partition = new TopicPartition(log.topic(), 0);

            var deleted = admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(4)));

            assertThat(Await.result(deleted.lowWatermarks().get(partition)).lowWatermark())
                    .isEqualTo(4);
            assertThat(Reading.values(Reading.read(broker, log.topic(), 1, 1))).containsExactly("kept");
            awaitSegments(log, 2);
        }
    }

    private static MemoryRecords large(long ageMs) {
        byte[] key = Long.toString(ageMs).getBytes(UTF_8);
        return MemoryRecords.withRecords(
                Compression.NONE, new SimpleRecord(Batches.NOW_MS - ageMs, key, new byte[LARGE_BYTES]));
    }

    private void awaitSegments(WirePartition log, long... baseOffsets) {
        Path folder = broker.dataFolder().resolve(log.topic() + "-0");
        List<Path> expected = Arrays.stream(baseOffsets)
                .mapToObj(base -> folder.resolve("%020d.log".formatted(base)))
                .toList();
        Await.value("the segments are " + expected, () -> Folders.list(folder, ".log"), expected::equals);
    }
}
