package dev.weir.protocol.record;

import static dev.weir.protocol.record.Batches.NOW_MS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.protocol.LeakCheck;
import dev.weir.protocol.Seeds;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BatchesAgainstKafkaTest {
    @RegisterExtension
    final LeakCheck memory = new LeakCheck();

    @ParameterizedTest
    @EnumSource
    void eachReadsWhatTheOtherWrites(Compression compression) {
        SplittableRandom random = Seeds.random(compression);
        for (int round = 0; round < 30; round++) {
            // Every third batch has several blocks in any codec.
            List<SimpleRecord> records = Batches.random(random, random.nextInt(1, 80), round % 3 == 0 ? 20_000 : 200);

            ByteBuf ours = memory.own(builderOf(records).build(compression, Compression.DEFAULT_LEVEL));

            assertThat(RecordBatch.compression(ours, 0)).isEqualTo(compression);
            assertThat(Batches.readWithKafka(ours)).isEqualTo(records);
            assertThat(Batches.read(memory.buffer(Batches.byKafka(compression, records))))
                    .isEqualTo(records);
        }
    }

    @ParameterizedTest
    @EnumSource
    void readsFromTheHeapAndFromPieces(Compression compression) {
        List<SimpleRecord> records = Batches.random(Seeds.random(compression), 20, 200);
        byte[] batch = Batches.byKafka(compression, records);
        ByteBuf pieces = Unpooled.wrappedUnmodifiableBuffer(
                memory.buffer(Arrays.copyOf(batch, 70)).slice(),
                memory.buffer(Arrays.copyOfRange(batch, 70, batch.length)).slice());

        assertThat(Batches.read(Unpooled.wrappedBuffer(batch))).isEqualTo(records);
        assertThat(Batches.read(pieces)).isEqualTo(records);
    }

    @ParameterizedTest
    @EnumSource
    void recompressingChangesOnlyTheCodec(Compression source) {
        SimpleRecord[] records = Batches.random(Seeds.random(source), 50, 5000).toArray(SimpleRecord[]::new);
        ByteBuf batch = memory.buffer(transactional(source, records));
        for (Compression target : Compression.values()) {
            ByteBuf converted = memory.own(target.recompress(batch, batch.readerIndex(), Compression.DEFAULT_LEVEL));
            ByteBuf plain = memory.own(Compression.NONE.recompress(converted, 0, Compression.DEFAULT_LEVEL));

            assertThat(RecordBatch.compression(converted, 0)).isEqualTo(target);
            assertThat(Batches.readWithKafka(converted)).containsExactly(records);
            assertThat(ByteBufUtil.getBytes(plain)).isEqualTo(transactional(Compression.NONE, records));
        }
    }

    @ParameterizedTest
    @EnumSource
    void threadsShareCodecs(Compression compression) {
        IntStream.range(0, 200).parallel().forEach(index -> {
            List<SimpleRecord> records = Batches.random(Seeds.random(index), 10, 2000);
            ByteBuf batch = builderOf(records).build(compression, Compression.DEFAULT_LEVEL);
            assertThat(Batches.read(batch)).isEqualTo(records);
            batch.release();
        });
    }

    @Test
    void anUncompressedBatchIsKafkasByteForByte() {
        List<SimpleRecord> records = Batches.random(Seeds.random("bytes"), 300, 300);

        ByteBuf ours = memory.own(builderOf(records)
                .producer(7, (short) 8, Integer.MAX_VALUE - 1)
                .transactional()
                .build());
        RecordBatch.setBaseOffset(ours, 0, 1000);
        RecordBatch.setPartitionLeaderEpoch(ours, 0, 9);

        assertThat(ByteBufUtil.getBytes(ours))
                .isEqualTo(transactional(Compression.NONE, records.toArray(SimpleRecord[]::new)));
    }

    @Test
    void aMarkerIsKafkasByteForByte() {
        MemoryRecords kafkas = MemoryRecords.withEndTransactionMarker(
                NOW_MS, 7, (short) 8, new EndTransactionMarker(ControlRecordType.COMMIT, 5));

        ByteBuf ours = memory.own(new BatchBuilder(memory.allocator)
                .producer(7, (short) 8, RecordBatch.NO_SEQUENCE)
                .transactional()
                .control()
                .append(NOW_MS, new byte[] {0, 0, 0, 1}, new byte[] {0, 0, 0, 0, 0, 5})
                .build());

        assertThat(ByteBufUtil.getBytes(ours)).isEqualTo(Batches.bytes(kafkas));
        assertThat(RecordBatch.isControl(ours, 0)).isTrue();
        assertThat(RecordBatch.lastSequence(ours, 0)).isEqualTo(RecordBatch.NO_SEQUENCE);
    }

    @Test
    void readsEveryHeaderFieldAndWrapsSequences() {
        byte[] bytes = transactional(
                Compression.GZIP,
                new SimpleRecord(20, new byte[1]),
                new SimpleRecord(30, new byte[1]),
                new SimpleRecord(10, new byte[1]));
        ByteBuf batch = memory.buffer(bytes);
        int at = batch.readerIndex();

        assertThat(RecordBatch.baseOffset(batch, at)).isEqualTo(1000);
        assertThat(RecordBatch.lastOffset(batch, at)).isEqualTo(1002);
        assertThat(RecordBatch.sizeInBytes(batch, at)).isEqualTo(bytes.length);
        assertThat(RecordBatch.partitionLeaderEpoch(batch, at)).isEqualTo(9);
        assertThat(RecordBatch.magic(batch, at)).isEqualTo(RecordBatch.MAGIC);
        assertThat(RecordBatch.isTransactional(batch, at)).isTrue();
        assertThat(RecordBatch.isControl(batch, at)).isFalse();
        assertThat(RecordBatch.hasLogAppendTime(batch, at)).isFalse();
        assertThat(RecordBatch.baseTimestamp(batch, at)).isEqualTo(20);
        assertThat(RecordBatch.maxTimestamp(batch, at)).isEqualTo(30);
        assertThat(RecordBatch.producerId(batch, at)).isEqualTo(7);
        assertThat(RecordBatch.producerEpoch(batch, at)).isEqualTo((short) 8);
        assertThat(RecordBatch.baseSequence(batch, at)).isEqualTo(Integer.MAX_VALUE - 1);
        assertThat(RecordBatch.lastSequence(batch, at)).isZero();
        assertThat(RecordBatch.recordCount(batch, at)).isEqualTo(3);
        try (RecordReader reader = new RecordReader(batch, at)) {
            for (long offset = 1000; offset <= 1002; offset++) {
                assertThat(reader.next()).isTrue();
                assertThat(reader.offset()).isEqualTo(offset);
            }
        }
    }

    @Test
    void theChecksumFindsDamageAndLyingLengths() {
        byte[] bytes = Batches.byKafka(Compression.NONE, List.of(new SimpleRecord(new byte[10])));
        assertThat(RecordBatch.checksumMatches(Unpooled.wrappedBuffer(bytes), 0))
                .isTrue();
        for (int at = Batches.CHECKSUM_AT; at < bytes.length; at++) {
            assertThat(RecordBatch.checksumMatches(Unpooled.copiedBuffer(bytes).setByte(at, ~bytes[at]), 0))
                    .isFalse();
        }
        for (int length : new int[] {-1, 0, bytes.length, Integer.MAX_VALUE}) {
            assertThat(RecordBatch.checksumMatches(Unpooled.copiedBuffer(bytes).setInt(Batches.LENGTH_AT, length), 0))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBatchThatCompactionEmptiedHasNoRecords(Compression compression) {
        byte[] emptied = Batches.edited(
                Batches.byKafka(compression, List.of(new SimpleRecord(new byte[1]))),
                batch -> batch.setInt(Batches.RECORD_COUNT_AT, 0).writerIndex(Batches.RECORDS_AT));

        assertThat(Batches.read(memory.buffer(emptied))).isEmpty();
    }

    @Test
    void aBuilderMakesOneBatchOfAtLeastOneRecord() {
        assertThatThrownBy(new BatchBuilder(memory.allocator)::build).hasMessageContaining("at least one record");

        BatchBuilder builder = new BatchBuilder(memory.allocator).append(NOW_MS, null, null);
        memory.own(builder.build());
        builder.close();

        assertThatThrownBy(() -> builder.append(NOW_MS, null, null)).hasMessageContaining("already built");
        assertThatThrownBy(builder::build).hasMessageContaining("already built");
    }

    private static byte[] transactional(Compression compression, SimpleRecord... records) {
        return Batches.bytes(MemoryRecords.withTransactionalRecords(
                1000, Batches.kafkas(compression), 7, (short) 8, Integer.MAX_VALUE - 1, 9, records));
    }

    private BatchBuilder builderOf(List<SimpleRecord> records) {
        BatchBuilder builder = new BatchBuilder(memory.allocator);
        for (SimpleRecord record : records) {
            List<Header> headers = Arrays.stream(record.headers())
                    .map(header -> new Header(
                            header.key(), header.value() == null ? null : Unpooled.wrappedBuffer(header.value())))
                    .toList();
            builder.append(record.timestamp(), wrap(record.key()), wrap(record.value()), headers);
        }
        return builder;
    }

    private static ByteBuf wrap(ByteBuffer bytes) {
        return bytes == null ? null : Unpooled.wrappedBuffer(bytes);
    }
}
