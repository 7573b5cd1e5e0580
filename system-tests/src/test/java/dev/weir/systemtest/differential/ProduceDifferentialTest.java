package dev.weir.systemtest.differential;

import static dev.weir.systemtest.fixture.Batches.ATTRIBUTES_POSITION;
import static dev.weir.systemtest.fixture.Batches.NOW_MS;
import static dev.weir.systemtest.fixture.Batches.altered;
import static dev.weir.systemtest.fixture.Batches.idempotent;
import static dev.weir.systemtest.fixture.Differential.versions;
import static org.apache.kafka.common.record.internal.CompressionType.GZIP;
import static org.apache.kafka.common.record.internal.CompressionType.NONE;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Differential;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.WirePartition;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProduceDifferentialTest {
    private static final long DAY_MS = Duration.ofDays(1).toMillis();
    private static final int NEWEST = ApiKeys.PRODUCE.latestVersion(false);
    private static final int APPEND_TIME_FLAG = 1 << 3;
    private static final Set<Errors> BAD_RECORDS = Set.of(Errors.INVALID_RECORD, Errors.INVALID_TIMESTAMP);

    @AutoClose
    private final Differential both = new Differential();

    @Test
    void goodBatches() {
        String topic = both.createTopic(1, Map.of());
        versions(ApiKeys.PRODUCE).forEach(version -> {
            for (CompressionType codec : CompressionType.values()) {
                produce(codec.name, version, topic, Batches.timed(codec, 2, 3, 1));
            }
            Header[] headers = {new RecordHeader("h", new byte[] {1}), new RecordHeader("h", null)};
            produce(
                    "keys, headers and nulls",
                    version,
                    topic,
                    MemoryRecords.withRecords(
                            Compression.NONE,
                            new SimpleRecord(NOW_MS, new byte[0], null, headers),
                            new SimpleRecord(NOW_MS, null, new byte[0])));
            produce(
                    "no timestamp",
                    version,
                    topic,
                    MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(new byte[1])));
            both.assertSame(
                    "acks=1",
                    version,
                    side -> request(side, topic, 0, Batches.of("a")).setAcks((short) 1));
        });
        assertSameContent(topic);
    }

    @Test
    void badRequests() {
        String topic = both.createTopic(1, Map.of());
        versions(ApiKeys.PRODUCE).forEach(version -> {
            produce("a missing topic", version, "missing", Batches.of("a"));
            produce("a bad name", version, "../x", Batches.of("a"));
            both.assertSame("a missing partition", version, side -> request(side, topic, 1, Batches.of("a")));
            both.assertSame("a negative partition", version, side -> request(side, topic, -1, Batches.of("a")));
            both.assertSame(
                    "acks=2",
                    version,
                    side -> request(side, topic, 0, Batches.of("a")).setAcks((short) 2));
            both.assertSame("one bad partition of two", version, side -> {
                var request = request(side, topic, 0, Batches.of("a"));
                var data = request.topicData().iterator().next();
                var good = data.partitionData().getFirst();
                data.setPartitionData(List.of(good.duplicate().setIndex(5), good));
                return request;
            });
        });
        assertSameContent(topic);
    }

    @Test
    void anInternalTopicIsRefused() {
        both.onEach(side -> Await.<FindCoordinatorResponseData>value(
                "the offsets topic exists",
                () -> side.wire().call(new FindCoordinatorRequestData().setKey("group"), 0),
                answer -> answer.errorCode() == 0));

        produce("offsets", Requests.BY_NAME, "__consumer_offsets", Batches.of("a"));
    }

    @Test
    void badBatches() {
        String topic = both.createTopic(1, Map.of());
        Map<String, MemoryRecords> batches = new LinkedHashMap<>();
        MemoryRecords good = Batches.of("a", "b");

        batches.put("empty", MemoryRecords.EMPTY);
        batches.put("two batches", Batches.concatenated(good, good));
        batches.put("half a batch", MemoryRecords.readableRecords(good.buffer().limit(40)));
        batches.put("a short length", altered(good, bytes -> bytes.putInt(Long.BYTES, 5)));
        batches.put(
                "an old format",
                MemoryRecords.withRecords(
                        RecordBatch.MAGIC_VALUE_V1, Compression.NONE, new SimpleRecord(NOW_MS, new byte[99])));
        batches.put("a future format", altered(good, bytes -> bytes.put(16, (byte) 3)));
        batches.put(
                "a marker",
                MemoryRecords.withEndTransactionMarker(
                        1, (short) 0, new EndTransactionMarker(ControlRecordType.COMMIT, 0)));
        batches.put("a negative sequence", altered(idempotent(1, 0, 0, "a"), bytes -> bytes.putInt(53, -5)));
        batches.put(
                "a transaction without an id",
                MemoryRecords.withTransactionalRecords(
                        Compression.NONE, 1, (short) 0, 0, new SimpleRecord(NOW_MS, new byte[1])));
        for (CompressionType codec : List.of(NONE, GZIP)) {
            MemoryRecords batch = Batches.compressed(codec, "a", "b");
            batches.put(codec + " bad checksum", Batches.withBadChecksum(batch));
            batches.put(codec + " too few records", Batches.claiming(3, batch));
            batches.put(codec + " too many records", Batches.claiming(1, batch));
            batches.put(codec + " no records", Batches.claiming(0, batch));
            batches.put(
                    codec + " wrong last offset",
                    altered(batch, bytes -> bytes.putInt(DefaultRecordBatch.LAST_OFFSET_DELTA_OFFSET, 7)));
            batches.put(codec + " a first offset", altered(batch, bytes -> bytes.putLong(0, 9)));
            batches.put(
                    codec + " the broker's time",
                    altered(
                            batch,
                            bytes -> bytes.putShort(ATTRIBUTES_POSITION, (short) (codec.id | APPEND_TIME_FLAG))));
            batches.put(codec + " far in the future", Batches.timed(codec, 0, DAY_MS, 0, DAY_MS));
        }
        versions(ApiKeys.PRODUCE)
                .forEach(version -> batches.forEach((what, batch) -> produce(what, version, topic, batch)));
        assertSameContent(topic);
    }

    @Test
    void aTopicsRules() {
        String compacted = both.createTopic(1, Map.of("cleanup.policy", "compact"));
        String small = both.createTopic(1, Map.of("max.message.bytes", 200));
        String strict = both.createTopic(1, Map.of("message.timestamp.before.max.ms", DAY_MS));
        String stamped = both.createTopic(1, Map.of("message.timestamp.type", "LogAppendTime"));
        String inflating = both.createTopic(1, Map.of("max.message.bytes", 200, "compression.type", "uncompressed"));
        String bounded = both.createTopic(1, Map.of("max.decompressed.message.bytes", 500));
        String segmented = both.createTopic(1, Map.of("segment.bytes", 1 << 20, "max.message.bytes", 4 << 20));
        String demanding = both.createTopic(1, Map.of("min.insync.replicas", 2));
        versions(ApiKeys.PRODUCE).forEach(version -> {
            for (CompressionType codec : List.of(NONE, GZIP)) {
                MemoryRecords large = Batches.compressed(codec, "x".repeat(1000));
                produce(codec + " without a key", version, compacted, Batches.compressed(codec, "a", "b"));
                produce(codec + " over the limit", version, small, large);
                produce(codec + " over the limit as stored", version, inflating, large);
                produce(codec + " over the limit once decompressed", version, bounded, large);
                produce(codec + " too old", version, strict, Batches.timed(codec, 0, -2 * DAY_MS));
                produce(codec + " stamped", version, stamped, Batches.timed(codec, DAY_MS));
            }
            produce("larger than a segment", version, segmented, Batches.of("x".repeat(1 << 20)));
            produce("more copies than there are", version, demanding, Batches.of("a"));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"uncompressed", "gzip", "snappy", "lz4", "zstd"})
    void aTopicsOwnCompression(String type) {
        String topic = both.createTopic(1, Map.of("compression.type", type));
        for (CompressionType codec : CompressionType.values()) {
            produce(codec.name, NEWEST, topic, Batches.timed(codec, 5, 9, 1));
        }
        produce("idempotent", NEWEST, topic, idempotent(7, 1, 2, "a"));
        assertSameContent(topic);
    }

    @Test
    void idempotence() {
        String topic = both.createTopic(1, Map.of());
        produce("the first", NEWEST, topic, Batches.of("a"));
        versions(ApiKeys.PRODUCE).forEach(version -> {
            long producer = 100L + version;
            produce("an unknown producer", version, topic, idempotent(producer, 1, 10, "a", "b"));
            produce("the next", version, topic, idempotent(producer, 1, 12, "c"));
            both.assertSameAnswer("a retry", version, side -> {
                ProduceResponseData answer =
                        side.wire().call(request(side, topic, 0, idempotent(producer, 1, 10, "a", "b")), version);
                // For a repeat, Kafka gives the producer's own time as the broker's.
                WirePartition.only(answer).setLogAppendTimeMs(-1);
                return answer;
            });
            produce("half a retry", version, topic, idempotent(producer, 1, 10, "a"));
            produce("a gap", version, topic, idempotent(producer, 1, 14, "e"));
            produce("an old epoch", version, topic, idempotent(producer, 0, 13, "d"));
            produce("a new epoch, not from 0", version, topic, idempotent(producer, 2, 13, "d"));
            produce("a new epoch", version, topic, idempotent(producer, 2, 0, "d"));
            produce("a retry from the old epoch", version, topic, idempotent(producer, 1, 12, "c"));
        });
        assertSameContent(topic);
    }

    @Test
    void anUnknownProducerOnAnEmptyPartition() {
        produce("not from 0", NEWEST, both.createTopic(1, Map.of()), idempotent(1, 0, 10, "a"));
    }

    @Test
    void initProducerId() {
        versions(ApiKeys.INIT_PRODUCER_ID).forEach(version -> {
            init("a new id", version, new InitProducerIdRequestData().setTransactionalId(null));
            init("an empty transactional id", version, new InitProducerIdRequestData().setTransactionalId(""));
            if (version >= 3) {
                var again =
                        new InitProducerIdRequestData().setTransactionalId(null).setProducerId(5);
                init("an id without its epoch", version, again);
                init("an old id", version, again.setProducerEpoch((short) 3));
            }
        });
    }

    private void init(String what, int version, InitProducerIdRequestData request) {
        both.assertSameAnswer(
                what,
                version,
                side -> Await.<InitProducerIdResponseData>value(
                        "the broker has ids to give",
                        () -> side.wire().call(request, version),
                        answer -> answer.errorCode() != Errors.COORDINATOR_LOAD_IN_PROGRESS.code()));
    }

    private void produce(String what, int version, String topic, MemoryRecords records) {
        both.assertSameAnswer(what, version, side -> {
            ProduceResponseData answer = side.wire().call(request(side, topic, 0, records), version);
            var only = WirePartition.only(answer);
            // Weir refuses bad records before they reach their partition, so it cannot say where that starts.
            if (BAD_RECORDS.contains(Errors.forCode(only.errorCode()))) {
                only.setLogStartOffset(-1);
            }
            return answer;
        });
    }

    private void assertSameContent(String topic) {
        both.awaitReadableAtOnce(topic);
        both.assertSame(
                "what was stored",
                Requests.BY_NAME,
                Requests.fetch(topic, Uuid.ZERO_UUID, Requests.partitionFrom(0, 0)));
    }

    private static ProduceRequestData request(
            Differential.Side side, String topic, int partition, MemoryRecords records) {
        return Requests.produce(topic, side.topicId(topic), partition, records);
    }
}
