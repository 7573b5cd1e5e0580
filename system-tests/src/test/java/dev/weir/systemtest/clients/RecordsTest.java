package dev.weir.systemtest.clients;

import static dev.weir.systemtest.fixture.Batches.NOW_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Configs;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Mode;
import dev.weir.systemtest.fixture.Programs;
import dev.weir.systemtest.fixture.Reading;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.WeirCluster;
import dev.weir.systemtest.fixture.WirePartition;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Records go in and come out unchanged, through the Java clients and kcat, however the broker runs. */
@ParameterizedClass
@EnumSource
class RecordsTest {
    private static WeirCluster cluster;
    private static WeirBroker broker;

    @Parameter
    Mode mode;

    @BeforeParameterizedClassInvocation
    static void start(Mode mode) {
        cluster = WeirCluster.start(1, mode.with(Map.of()));
        broker = cluster.broker(1);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        cluster.close();
    }

    static Stream<Arguments> acksAndCodecs() {
        return Stream.of("0", "1", "all")
                .flatMap(acks -> Arrays.stream(CompressionType.values()).map(codec -> Arguments.of(acks, codec)));
    }

    @ParameterizedTest
    @MethodSource("acksAndCodecs")
    void theJavaProducersRecordsArriveInOrder(String acks, CompressionType codec) {
        String topic = Topics.create(broker, 4);
        List<String> values = numbered(2000, 200);
        try (var producer = broker.producer(Map.of("acks", acks, "compression.type", codec.name))) {
            for (int index = 0; index < values.size(); index++) {
                var _ = producer.send(new ProducerRecord<>(topic, index % 4, null, values.get(index)));
            }
        }

        var records = Reading.read(broker, topic, 4, values.size());

        assertThat(records)
                .hasSameSizeAs(values)
                .allSatisfy(record -> assertThat(record.value())
                        .isEqualTo(values.get((int) record.offset() * 4 + record.partition())));
        assertThat(storedCodecs(topic)).containsOnly(codec);
    }

    @ParameterizedTest
    @MethodSource("acksAndCodecs")
    void kcatsRecordsArriveInOrder(String acks, CompressionType codec) {
        String topic = Topics.create(broker, 1);
        String lines = String.join("\n", numbered(500, 200)) + "\n";

        Programs.kcat(broker, "-P", "-t", topic, "-X", "acks=" + acks, "-X", "compression.codec=" + codec.name)
                .input(lines)
                .result();

        assertThat(Programs.kcat(
                                broker,
                                "-C",
                                "-t",
                                topic,
                                "-c",
                                500,
                                "-X",
                                "check.crcs=true",
                                "-X",
                                "fetch.wait.max.ms=10")
                        .result())
                .isEqualTo(lines);
        assertThat(storedCodecs(topic))
                .as("librdkafka compresses only if it believes that the broker can")
                .contains(codec);
    }

    @ParameterizedTest
    @EnumSource
    void keepsKeysHeadersNullsAndTimes(CompressionType codec) {
        String topic = Topics.create(broker, 1);
        List<Header> headers = List.of(
                new RecordHeader("twice", new byte[] {0, -1}),
                new RecordHeader("twice", new byte[0]),
                new RecordHeader("größe", null));
        List<ProducerRecord<String, String>> sent = List.of(
                new ProducerRecord<>(topic, 0, NOW_MS, "key", "value", headers),
                new ProducerRecord<>(topic, 0, NOW_MS - 5000, "tombstone", null, List.of()),
                new ProducerRecord<>(topic, 0, NOW_MS + 5000, null, "no key"),
                new ProducerRecord<>(topic, 0, NOW_MS, "", ""));
        try (var producer = broker.producer(Map.of("compression.type", codec.name))) {
            for (var record : sent) {
                var _ = producer.send(record);
            }
        }

        assertThat(Reading.read(broker, topic, 1, sent.size()))
                .allMatch(record -> record.timestampType() == TimestampType.CREATE_TIME)
                .map(record -> new ProducerRecord<>(
                        topic, 0, record.timestamp(), record.key(), record.value(), record.headers()))
                .isEqualTo(sent);
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "ZSTD"})
    void stampsRecordsWithTheBrokersTimeWhereTheTopicSaysSo(CompressionType codec) {
        String topic = Topics.create(broker, 1, Map.of("message.timestamp.type", "LogAppendTime"));
        long before = System.currentTimeMillis();
        try (var producer = broker.producer(Map.of("compression.type", codec.name))) {
            long stamped = Await.result(producer.send(new ProducerRecord<>(topic, 0, 1234L, null, "a")))
                    .timestamp();

            assertThat(stamped).isBetween(before, System.currentTimeMillis());
            assertThat(Reading.read(broker, topic, 1, 1))
                    .extracting(ConsumerRecord::timestampType, ConsumerRecord::timestamp)
                    .containsExactly(tuple(TimestampType.LOG_APPEND_TIME, stamped));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "none, zstd, ZSTD",
        "gzip, uncompressed, NONE",
        "lz4, snappy, SNAPPY",
        "zstd, lz4, LZ4",
        "snappy, gzip, GZIP"
    })
    void storesRecordsInTheTopicsOwnCompression(String producers, String topics, CompressionType stored) {
        String topic = Topics.create(broker, 1, Map.of("compression.type", topics));
        List<String> values = numbered(500, 200);
        try (var producer = broker.producer(Map.of("compression.type", producers))) {
            for (var value : values) {
                var _ = producer.send(new ProducerRecord<>(topic, value));
            }
        }

        assertThat(storedCodecs(topic)).containsOnly(stored);
        assertThat(Reading.values(Reading.read(broker, topic, 1, values.size())))
                .isEqualTo(values);
        assertThat(Programs.kcat(broker, "-C", "-t", topic, "-c", 500).result().lines())
                .isEqualTo(values);
    }

    @Test
    void refusesARecordOverTheLimitUntilTheLimitIsRaised() {
        String topic = Topics.create(broker, 1);
        String large = Batches.noise(1, 8 << 20);
        try (var producer = broker.producer(Map.of("max.request.size", 16 << 20));
                Admin admin = broker.admin()) {
            assertThatThrownBy(() -> Await.result(producer.send(new ProducerRecord<>(topic, large))))
                    .isInstanceOf(RecordTooLargeException.class);

            Configs.set(admin, Configs.topic(topic), "max.message.bytes", 9 << 20);
            Await.until(
                    "the record is taken",
                    () -> Await.result(producer.send(new ProducerRecord<>(topic, large)))
                                    .offset()
                            == 0);
        }

        assertThat(Reading.read(broker, topic, 1, 1))
                .singleElement()
                .matches(record -> record.value().equals(large));
    }

    @Test
    void readsAcrossSegmentsBeforeAndAfterARestart() {
        String topic = Topics.create(broker, 1, Map.of("segment.bytes", 1 << 20));
        List<String> values = numbered(6000, 2000);
        try (var producer = broker.producer()) {
            for (var value : values) {
                var _ = producer.send(new ProducerRecord<>(topic, value));
            }
        }
        assertThat(Reading.values(Reading.read(broker, topic, 1, values.size())))
                .isEqualTo(values);
        mode.assertInEffect(broker);

        broker.stop().start();

        assertThat(Folders.list(broker.dataFolder().resolve(topic + "-0"), ".log"))
                .hasSizeBetween(12, 13)
                .allSatisfy(segment -> assertThat(Files.size(segment)).isLessThanOrEqualTo(1 << 20));
        assertThat(Reading.values(Reading.read(broker, topic, 1, values.size())))
                .isEqualTo(values);
    }

    /** Values that differ, and that compress well enough for librdkafka to bother. */
    private static List<String> numbered(int count, int length) {
        return IntStream.range(0, count)
                .mapToObj(number -> Batches.noise(number, length / 4).repeat(4))
                .toList();
    }

    private static Set<CompressionType> storedCodecs(String topic) {
        Set<CompressionType> codecs = EnumSet.noneOf(CompressionType.class);
        try (var partition = new WirePartition(broker, topic, 0)) {
            partition.read(0).batches().forEach(batch -> codecs.add(batch.compressionType()));
        }
        return codecs;
    }
}
