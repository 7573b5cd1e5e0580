package dev.weir.systemtest.clients;

import static dev.weir.systemtest.fixture.KafkaTool.CONFIGS;
import static dev.weir.systemtest.fixture.KafkaTool.CONSOLE_CONSUMER;
import static dev.weir.systemtest.fixture.KafkaTool.CONSOLE_PRODUCER;
import static dev.weir.systemtest.fixture.KafkaTool.DUMP_LOG;
import static dev.weir.systemtest.fixture.KafkaTool.LOG_DIRS;
import static dev.weir.systemtest.fixture.KafkaTool.TOPICS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Child;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WeirCluster;
import dev.weir.systemtest.fixture.WirePartition;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;

/** Apache Kafka's command-line tools. */
class KafkaToolsTest {
    private final Broker broker = Shared.broker();

    @Test
    void topics() {
        String topic = Shared.uniqueName("made");

        assertThat(TOPICS.run(broker, "--create", "--topic", topic, "--partitions", 2, "--config", "retention.ms=5000"))
                .contains("Created topic " + topic);
        TOPICS.run(broker, "--alter", "--topic", topic, "--partitions", 3);
        assertThat(TOPICS.run(broker, "--describe", "--topic", topic))
                .contains("PartitionCount: 3", "ReplicationFactor: 1", "retention.ms=5000")
                .contains("Partition: 2\tLeader: 1\tReplicas: 1\tIsr: 1");

        String other = Topics.create(broker, 1);
        TOPICS.run(broker, "--delete", "--topic", topic);
        assertThat(TOPICS.run(broker, "--list").lines()).contains(other).doesNotContain(topic);
    }

    @Test
    void consoleProducerAndConsumer() {
        String topic = Shared.uniqueName("console");

        CONSOLE_PRODUCER
                .start(broker, "--topic", topic, "--reader-property", "parse.key=true")
                .input("k1\tone\nk2\ttwo\n")
                .result();

        assertThat(CONSOLE_CONSUMER
                        .run(
                                broker,
                                "--topic",
                                topic,
                                "--from-beginning",
                                "--max-messages",
                                2,
                                "--formatter-property",
                                "print.key=true")
                        .lines())
                .endsWith("k1\tone", "k2\ttwo");
    }

    @Test
    void configs() {
        String topic = Topics.create(broker, 1, Map.of("segment.ms", 9000));

        CONFIGS.run(
                broker,
                "--alter",
                "--topic",
                topic,
                "--add-config",
                "cleanup.policy=[compact,delete]",
                "--delete-config",
                "segment.ms");

        assertThat(CONFIGS.run(broker, "--describe", "--topic", topic))
                .contains("cleanup.policy=compact,delete")
                .doesNotContain("segment.ms");
        assertThat(CONFIGS.run(broker, "--describe", "--broker", 1, "--all"))
                .contains("log.retention.check.interval.ms=200");
    }

    @Test
    void logDirs() {
        try (var log = WirePartition.create(broker, Map.of())) {
            MemoryRecords batch = Batches.of("a");
            log.append(batch);

            assertThat(LOG_DIRS.run(broker, "--describe", "--topic-list", log.topic()))
                    .contains(broker.dataFolder().toString())
                    .contains("\"partition\":\"%s-0\",\"size\":%d".formatted(log.topic(), batch.sizeInBytes()));
        }
    }

    @Test
    void dumpLogReadsAndVerifiesSegmentsAndIndexes() {
        int count = 1500;
        try (var cluster = WeirCluster.start(1, Map.of());
                var log = WirePartition.create(cluster.broker(1), Map.of("segment.bytes", 1 << 20))) {
            for (int offset = 0; offset < count; offset++) {
                var codec = CompressionType.forId(offset % CompressionType.values().length);
                long time = Batches.NOW_MS + offset - offset % 7 * 3L;
                var record = new SimpleRecord(time, Batches.noise(offset, 2000).getBytes(UTF_8));
                log.wire()
                        .send(
                                log.produceRequest(MemoryRecords.withRecords(
                                        Compression.of(codec).build(), record)),
                                Requests.BY_NAME);
            }
            IntStream.range(0, count).forEach(_ -> log.wire().receive());
            Path folder = cluster.broker(1).stop().dataFolder().resolve(log.topic() + "-0");
            assertThat(Folders.list(folder, ".log")).hasSizeGreaterThan(2);

            String records = dump(folder, List.of(".log"), "--deep-iteration");
            assertThat(records.lines().filter(line -> line.startsWith("| offset: ")))
                    .hasSize(count);
            assertThat(records.lines().filter(line -> line.endsWith("isvalid: true")))
                    .hasSize(count);
            assertThat(records).doesNotContain("invalid bytes");

            String entries = dump(folder, List.of(".index", ".timeindex"));
            assertThat(entries.lines().filter(line -> line.matches("offset: \\d+ position: \\d+")))
                    .hasSizeGreaterThan(count / 25);
            assertThat(entries.lines().filter(line -> line.matches("timestamp: \\d+ offset: \\d+")))
                    .hasSizeGreaterThan(count / 25);

            dump(folder, List.of(".index", ".timeindex"), "--verify-index-only");
            assertThat(dump(folder, List.of(".index", ".timeindex"), "--index-sanity-check")
                            .lines()
                            .filter(line -> line.endsWith("passed sanity check.")))
                    .hasSize(2 * Folders.list(folder, ".log").size());
        }
    }

    /** The tool reports mismatches on standard error, and exits with 0 all the same. */
    private static String dump(Path folder, List<String> suffixes, String... options) {
        String files = suffixes.stream()
                .flatMap(suffix -> Folders.list(folder, suffix).stream())
                .map(Path::toString)
                .collect(joining(","));
        Child tool = DUMP_LOG.startOffline(Stream.concat(Stream.of("--files", files), Arrays.stream(options))
                .toArray());
        String printed = tool.result();
        // It takes a segment's first record for a gap, because it starts counting at -1.
        assertThat(tool.stderr().replaceAll("Non-consecutive offsets in .*\\R +-1 is followed by \\d+\\R", ""))
                .isEmpty();
        return printed;
    }
}
