package dev.weir.protocol.record;

import static dev.weir.protocol.ErrorCode.CORRUPT_MESSAGE;
import static dev.weir.protocol.ErrorCode.INVALID_RECORD;
import static dev.weir.protocol.ErrorCode.INVALID_TIMESTAMP;
import static dev.weir.protocol.record.Batches.ATTRIBUTES_AT;
import static dev.weir.protocol.record.Batches.LAST_OFFSET_DELTA_AT;
import static dev.weir.protocol.record.Batches.LENGTH_AT;
import static dev.weir.protocol.record.Batches.MAGIC_AT;
import static dev.weir.protocol.record.Batches.MAX_TIMESTAMP_AT;
import static dev.weir.protocol.record.Batches.NOW_MS;
import static dev.weir.protocol.record.Batches.PRODUCER_ID_AT;
import static dev.weir.protocol.record.Batches.RECORDS_AT;
import static dev.weir.protocol.record.Batches.RECORD_COUNT_AT;
import static dev.weir.protocol.record.Batches.edited;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.LeakCheck;
import dev.weir.protocol.Seeds;
import dev.weir.protocol.record.InvalidRecordsException.Offender;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class BatchValidatorTest {
    private static final short VERSION = 13;
    private static final int MEGABYTE = 1 << 20;
    private static final long ANY_TIME = Long.MAX_VALUE;
    private static final BatchValidator LENIENT =
            new BatchValidator(MEGABYTE, MEGABYTE, false, false, ANY_TIME, ANY_TIME);
    private static final BatchValidator STAMPING = new BatchValidator(MEGABYTE, MEGABYTE, false, true, 0, 0);
    private static final BatchValidator STRICT = new BatchValidator(MEGABYTE, MEGABYTE, true, false, 100, 10);
    private static final byte[] ONE = plain(record(NOW_MS));
    private static final byte[] TWO = plain(record(NOW_MS), record(NOW_MS));

    @RegisterExtension
    final LeakCheck memory = new LeakCheck();

    static Stream<Arguments> faultsThatKafkaRefuses() {
        return Stream.of(
                argumentSet("no bytes", new byte[0], INVALID_RECORD),
                argumentSet("half a prefix", Arrays.copyOf(ONE, 6), INVALID_RECORD),
                argumentSet("a prefix alone", Arrays.copyOf(ONE, 12), INVALID_RECORD),
                argumentSet("cut short", Arrays.copyOf(ONE, ONE.length - 1), INVALID_RECORD),
                argumentSet("two batches", ByteBufUtil.getBytes(Unpooled.wrappedBuffer(ONE, ONE)), INVALID_RECORD),
                argumentSet("negative length", withLength(ONE, -1), CORRUPT_MESSAGE),
                argumentSet("tiny length", withLength(ONE, 13), CORRUPT_MESSAGE),
                argumentSet("huge length", withLength(ONE, 1 << 30), INVALID_RECORD),
                argumentSet("less than a header", edited(ONE, b -> b.writerIndex(40)), CORRUPT_MESSAGE),
                argumentSet("magic 1", legacy(), INVALID_RECORD),
                argumentSet("magic 3", edited(ONE, b -> b.setByte(MAGIC_AT, 3)), CORRUPT_MESSAGE),
                argumentSet(
                        "bad checksum", Seeds.mutated(new SplittableRandom(1), ONE, ATTRIBUTES_AT), CORRUPT_MESSAGE),
                argumentSet("no records", edited(claiming(0, ONE), b -> b.writerIndex(RECORDS_AT)), INVALID_RECORD),
                argumentSet("fewer records than claimed", claiming(3, TWO), INVALID_RECORD),
                argumentSet("far fewer", claiming(Integer.MAX_VALUE, TWO), INVALID_RECORD),
                argumentSet("more records than claimed", claiming(1, TWO), INVALID_RECORD),
                argumentSet(
                        "count and offsets differ",
                        edited(TWO, b -> b.setInt(LAST_OFFSET_DELTA_AT, 5)),
                        INVALID_RECORD),
                argumentSet("control batch", edited(ONE, b -> b.setShort(ATTRIBUTES_AT, 0x20)), INVALID_RECORD),
                argumentSet(
                        "producer without sequence", edited(ONE, b -> b.setLong(PRODUCER_ID_AT, 0)), INVALID_RECORD),
                argumentSet("byte after the records", edited(ONE, b -> b.writeByte(0)), INVALID_RECORD),
                // Length, then attributes, timestamp and offset, then key, value and headers.
                argumentSet("empty record", withRecord("00"), INVALID_RECORD),
                argumentSet("negative record length", withRecord("01 000000 01 01 00"), INVALID_RECORD),
                argumentSet("record longer than the batch", withRecord("0e 000000 01 01 00"), INVALID_RECORD),
                argumentSet("record longer than its fields", withRecord("0e 000000 01 01 00 00"), INVALID_RECORD),
                argumentSet("key past the end", withRecord("0c 000000 7e 01 00"), INVALID_RECORD),
                argumentSet("value past the end", withRecord("0c 000000 01 04 00"), INVALID_RECORD),
                argumentSet("endless varint", withRecord("16 000000 808080808000 01 00"), INVALID_RECORD),
                argumentSet("negative header count", withRecord("0c 000000 01 01 01"), INVALID_RECORD),
                argumentSet("missing header", withRecord("10 000000 01 01 04 0000"), INVALID_RECORD),
                argumentSet("header without a key", withRecord("10 000000 01 01 02 0100"), INVALID_RECORD));
    }

    @ParameterizedTest
    @MethodSource
    void faultsThatKafkaRefuses(byte[] batch, ErrorCode error) {
        assertThat(refusal(batch, VERSION, LENIENT).errorCode()).isEqualTo(error);
        assertThat(KafkaVerdict.of(batch, VERSION, LENIENT).error().code()).isEqualTo(error.code());
    }

    static Stream<Arguments> faultsThatKafkaLetsThrough() {
        return Stream.of(
                argumentSet("offsets that do not count from 0", withRecord("0c 000002 01 01 00"), "has offset 1"),
                argumentSet("a length below -1", withRecord("0c 000000 03 01 00"), "length of -2"),
                argumentSet("bytes after the batch", Arrays.copyOf(ONE, ONE.length + 5), "exactly one batch"));
    }

    @ParameterizedTest
    @MethodSource
    void faultsThatKafkaLetsThrough(byte[] batch, String reason) {
        assertThat(refusal(batch, VERSION, LENIENT))
                .hasMessageContaining(reason)
                .returns(INVALID_RECORD, ApiException::errorCode);
        assertThat(KafkaVerdict.of(batch, VERSION, LENIENT).error()).isEqualTo(Errors.NONE);
    }

    @Test
    void theSmallestRecordsAreValid() {
        assertSameVerdict(withRecord("0c 000000 01 01 00"), VERSION, LENIENT, ErrorCode.NONE);
        assertSameVerdict(withRecord("10 000000 01 01 02 0001"), VERSION, LENIENT, ErrorCode.NONE);
    }

    @Test
    void theBaseOffsetMustBeZeroAndTheCodecKnown() {
        assertThat(refusal(edited(ONE, b -> b.setLong(0, 1)), VERSION, LENIENT).errorCode())
                .isEqualTo(INVALID_RECORD);
        assertThat(refusal(edited(ONE, b -> b.setShort(ATTRIBUTES_AT, 5)), VERSION, LENIENT))
                .hasMessageContaining("codec 5");
    }

    @Test
    void aBatchMayFillTheLimitButNotPassIt() {
        validate(memory.buffer(ONE), VERSION, new BatchValidator(ONE.length, 0, false, false, 0, 0));

        assertThat(refusal(ONE, VERSION, new BatchValidator(ONE.length - 1, 0, false, false, 0, 0))
                        .errorCode())
                .isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
    }

    @Test
    void theLimitOnRecordsAppliesOnlyInsideCompressedBatches() {
        byte[] compressed = Batches.byKafka(Compression.LZ4, List.of(record(NOW_MS)));
        int recordBytes = ONE.length - RECORDS_AT - 1;
        BatchValidator tooSmall = new BatchValidator(MEGABYTE, recordBytes - 1, false, false, 0, 0);

        assertSameVerdict(
                compressed, VERSION, new BatchValidator(MEGABYTE, recordBytes, false, false, 0, 0), ErrorCode.NONE);
        assertSameVerdict(compressed, VERSION, tooSmall, INVALID_RECORD);
        assertSameVerdict(ONE, VERSION, tooSmall, ErrorCode.NONE);
    }

    @Test
    void zstdNeedsProduceVersionSeven() {
        byte[] batch = Batches.byKafka(Compression.ZSTD, List.of(record(NOW_MS)));

        assertSameVerdict(batch, (short) 6, LENIENT, ErrorCode.UNSUPPORTED_COMPRESSION_TYPE);
        assertSameVerdict(batch, (short) 7, LENIENT, ErrorCode.NONE);
    }

    @ParameterizedTest
    @EnumSource
    void theLargestTimestampComesFromTheRecords(Compression compression) {
        byte[] right = Batches.byKafka(compression, List.of(record(5), record(9), record(7)));
        for (long claimed : new long[] {-1, 0, 9, 100}) {
            byte[] sent = edited(right, b -> b.setLong(MAX_TIMESTAMP_AT, claimed));

            assertThat(ByteBufUtil.getBytes(assertSameVerdict(sent, VERSION, LENIENT, ErrorCode.NONE)))
                    .isEqualTo(right);
        }
    }

    @ParameterizedTest
    @EnumSource
    void logAppendTimeReplacesEveryTimestamp(Compression compression) {
        byte[] sent = Batches.byKafka(compression, List.of(record(5), record(9)));

        ByteBuf stored = assertSameVerdict(sent, VERSION, STAMPING, ErrorCode.NONE);

        assertThat(Batches.read(stored)).containsExactly(record(NOW_MS), record(NOW_MS));
    }

    @Test
    void aProducerCannotClaimLogAppendTime() {
        byte[] old = plain(record(5));
        byte[] sent = edited(old, b -> b.setShort(ATTRIBUTES_AT, 0x08).setLong(MAX_TIMESTAMP_AT, NOW_MS));

        assertSameVerdict(sent, VERSION, STAMPING, INVALID_TIMESTAMP);
        assertThat(refusal(sent, VERSION, STRICT).errorCode()).isEqualTo(INVALID_TIMESTAMP);
        assertThat(ByteBufUtil.getBytes(validate(memory.buffer(sent), VERSION, LENIENT)))
                .isEqualTo(old);
    }

    @ParameterizedTest
    @EnumSource
    void namesTheRecordsThatBreakTheTopicsRules(Compression compression) {
        SimpleRecord keyless = new SimpleRecord(NOW_MS, new byte[1]);
        List<SimpleRecord> atTheBounds = List.of(record(NOW_MS - 100), record(NOW_MS + 10), record(-1));
        List<SimpleRecord> pastThem = List.of(keyless, record(NOW_MS - 101), record(NOW_MS), record(NOW_MS + 11));

        assertSameVerdict(Batches.byKafka(compression, atTheBounds), VERSION, STRICT, ErrorCode.NONE);
        assertSameVerdict(
                Batches.byKafka(compression, List.of(record(NOW_MS), keyless)), VERSION, STRICT, INVALID_RECORD);
        assertSameVerdict(Batches.byKafka(compression, pastThem), VERSION, STRICT, INVALID_TIMESTAMP);
        assertThat(offenders(refusal(Batches.byKafka(compression, pastThem), VERSION, STRICT)))
                .containsExactly(0, 1, 3);
    }

    @Test
    void namesAtMostAThousandRecords() {
        byte[] batch = Batches.byKafka(Compression.ZSTD, Collections.nCopies(5000, record(0)));

        assertThat(offenders(refusal(batch, VERSION, STRICT))).hasSize(1000);
    }

    /** Whatever is stored must be readable by Kafka's consumer, and nothing but a refusal may be thrown. */
    @ParameterizedTest
    @EnumSource
    void neverAcceptsWhatKafkaCannotRead(Compression compression) {
        SplittableRandom random = Seeds.random(compression);
        int refused = 0;
        for (int round = 0; round < Integer.getInteger("rounds", 20) * 100; round++) {
            byte[] valid = Batches.byKafka(compression, Batches.random(random, random.nextInt(1, 5), 60));
            ByteBuf sent = memory.buffer(edited(Seeds.mutated(random, valid, RECORDS_AT), unchanged -> {}));
            if (catchThrowableOfType(ApiException.class, () -> validate(sent, VERSION, LENIENT)) == null) {
                assertThat(Batches.read(sent)).isEqualTo(Batches.readWithKafka(sent));
            } else {
                refused++;
            }
        }
        assertThat(refused).isPositive();
    }

    /** Returns the batch as it is stored. */
    private ByteBuf assertSameVerdict(byte[] batch, short version, BatchValidator rules, ErrorCode expected) {
        KafkaVerdict kafkas = KafkaVerdict.of(batch, version, rules);
        assertThat(kafkas.error().name()).isEqualTo(expected.name());
        ByteBuf ours = memory.buffer(batch);
        if (expected == ErrorCode.NONE) {
            assertThat(validate(ours, version, rules).nioBuffer()).isEqualTo(kafkas.stored());
        } else {
            ApiException refusal = refusal(batch, version, rules);
            assertThat(refusal.errorCode()).isEqualTo(expected);
            assertThat(offenders(refusal)).isEqualTo(kafkas.offenders());
        }
        return ours;
    }

    private ApiException refusal(byte[] batch, short version, BatchValidator rules) {
        ByteBuf sent = memory.buffer(batch);
        ApiException refusal = catchThrowableOfType(ApiException.class, () -> validate(sent, version, rules));
        assertThat(refusal).as("refusal").isNotNull();
        assertThat(ByteBufUtil.getBytes(sent)).isEqualTo(batch);
        return refusal;
    }

    private static ByteBuf validate(ByteBuf batch, short version, BatchValidator rules) {
        BatchValidator.checkFraming(batch, version);
        rules.validate(batch, NOW_MS);
        return batch;
    }

    private static List<Integer> offenders(ApiException refusal) {
        return refusal instanceof InvalidRecordsException invalid
                ? invalid.offenders().stream().map(Offender::index).toList()
                : List.of();
    }

    private static SimpleRecord record(long timestamp) {
        return new SimpleRecord(timestamp, new byte[] {1}, new byte[] {2, 3});
    }

    private static byte[] plain(SimpleRecord... records) {
        return Batches.byKafka(Compression.NONE, List.of(records));
    }

    private static byte[] legacy() {
        return Batches.bytes(MemoryRecords.withRecords((byte) 1, Batches.kafkas(Compression.NONE), record(NOW_MS)));
    }

    private static byte[] claiming(int count, byte[] batch) {
        return edited(batch, b -> b.setInt(RECORD_COUNT_AT, count).setInt(LAST_OFFSET_DELTA_AT, count - 1));
    }

    private static byte[] withLength(byte[] batch, int length) {
        return ByteBufUtil.getBytes(Unpooled.copiedBuffer(batch).setInt(LENGTH_AT, length));
    }

    private static byte[] withRecord(String hex) {
        return Batches.withPayload(ONE, Compression.NONE, ByteBufUtil.decodeHexDump(hex.replace(" ", "")));
    }
}
