package dev.weir.systemtest.wire;

import static dev.weir.systemtest.fixture.Batches.NOW_MS;
import static dev.weir.systemtest.fixture.Batches.idempotent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.WirePartition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.xerial.snappy.Snappy;

class ProduceTest {
    private static final long PRODUCER = 4711;
    private static final byte[] XERIAL_HEADER = HexFormat.of().parseHex("82534e4150505900" + "00000001" + "00000001");
    private static final int LZ4_FRAME_MAGIC = 0x184D2204;
    private static final int LZ4_INDEPENDENT_BLOCKS = 1 << 5;

    private final Broker broker = Shared.broker();

    @AutoClose
    private final WirePartition partition = WirePartition.create(broker, Map.of());

    /** Sarama leaves the field unset. */
    @ParameterizedTest
    @EnumSource
    void takesABatchsLargestTimestampFromItsRecords(CompressionType codec) {
        partition.append(Batches.altered(
                Batches.timed(codec, 10, 30, 20), bytes -> bytes.putLong(Batches.MAX_TIMESTAMP_POSITION, -1)));

        RecordBatch stored = partition.read(0).batches().iterator().next();
        assertThat(stored.isValid()).isTrue();
        assertThat(stored.maxTimestamp()).isEqualTo(NOW_MS + 30);
        assertThat(partition.search(NOW_MS + 25).offset()).isEqualTo(1);
    }

    @Test
    void wrapsSequencesBetweenBatches() {
        partition.append(idempotent(PRODUCER, 0, Integer.MAX_VALUE - 1, "a", "b"));

        assertThat(partition.errorFor(idempotent(PRODUCER, 0, 1, "gap")))
                .isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(partition.append(idempotent(PRODUCER, 0, 0, "c"))).isEqualTo(2);
    }

    @Test
    void wrapsSequencesInsideABatch() {
        MemoryRecords wrapping = idempotent(PRODUCER, 0, Integer.MAX_VALUE - 1, "a", "b", "c", "d");
        partition.append(wrapping);

        assertThat(partition.append(idempotent(PRODUCER, 0, 2, "e"))).isEqualTo(4);
        assertThat(partition.append(wrapping)).isZero();
        assertThat(partition.values()).containsExactly("a", "b", "c", "d", "e");
    }

    @Test
    void answersARetryOfTheLastFiveBatchesWithTheOriginalOffset() {
        for (int sequence = 0; sequence < 12; sequence += 2) {
            partition.append(idempotent(PRODUCER, 0, sequence, "a", "b"));
        }

        for (int sequence = 2; sequence < 12; sequence += 2) {
            assertThat(partition.append(idempotent(PRODUCER, 0, sequence, "a", "b")))
                    .isEqualTo(sequence);
        }
        assertThat(partition.errorFor(idempotent(PRODUCER, 0, 0, "a", "b")))
                .isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
        assertThat(partition.endOffset()).isEqualTo(12);
    }

    @Test
    void letsAnUnknownProducerStartAtAnySequence() {
        partition.append(Batches.of("another's"));

        assertThat(partition.append(idempotent(PRODUCER, 3, 1000, "a"))).isEqualTo(1);
        assertThat(partition.append(idempotent(PRODUCER, 3, 1001, "b"))).isEqualTo(2);
    }

    @Test
    void letsAProducerRaiseItsOwnEpoch() {
        partition.append(idempotent(PRODUCER, 0, 0, "a"));

        assertThat(partition.append(idempotent(PRODUCER, 1, 0, "b"))).isEqualTo(1);
        assertThat(partition.errorFor(idempotent(PRODUCER, 0, 1, "stale"))).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
        assertThat(partition.values()).containsExactly("a", "b");
    }

    @Test
    void readsSnappyRawAndInXerialFraming() throws IOException {
        MemoryRecords plain = Batches.of("raw", "snappy");
        partition.append(Batches.withBody(plain, CompressionType.SNAPPY, Snappy.compress(Batches.body(plain))));
        partition.append(Batches.compressed(CompressionType.SNAPPY, "framed"));

        assertThat(partition.values()).containsExactly("raw", "snappy", "framed");
    }

    @Test
    void writesSnappyWithABigEndianXerialHeader() {
        assertThat(bodyCompressedByBroker("snappy")).startsWith(XERIAL_HEADER);
    }

    @Test
    void writesLz4WithIndependentBlocks() {
        ByteBuffer frame = ByteBuffer.wrap(bodyCompressedByBroker("lz4")).order(ByteOrder.LITTLE_ENDIAN);

        assertThat(frame.getInt()).isEqualTo(LZ4_FRAME_MAGIC);
        assertThat(frame.get() & LZ4_INDEPENDENT_BLOCKS).isNotZero();
    }

    @Test
    void refusesABadChecksumAndStoresNothing() {
        assertThat(partition.errorFor(Batches.withBadChecksum(Batches.of("a")))).isEqualTo(Errors.CORRUPT_MESSAGE);
        assertThat(partition.append(Batches.of("good"))).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void refusesALyingRecordCountAndStoresNothing(CompressionType codec) {
        for (int claimed : new int[] {-1, 0, 1, 3, Integer.MAX_VALUE}) {
            assertThat(partition.errorFor(Batches.claiming(claimed, Batches.compressed(codec, "a", "b"))))
                    .as("two records that claim to be %d", claimed)
                    .isEqualTo(Errors.INVALID_RECORD);
        }
        assertThat(partition.append(Batches.of("good"))).isZero();
    }

    private byte[] bodyCompressedByBroker(String codec) {
        try (var compressing = WirePartition.create(broker, Map.of("compression.type", codec))) {
            String severalBlocks = Batches.noise(1, 1000).repeat(200);
            compressing.append(Batches.of(severalBlocks));
            assertThat(compressing.values()).containsExactly(severalBlocks);
            return Batches.body(compressing.read(0));
        }
    }
}
