package dev.weir.protocol.record;

import dev.weir.protocol.Seeds;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;

/** Batches as Kafka's own code writes and reads them, and ways to spoil them. */
final class Batches {
    static final long NOW_MS = 1_700_000_000_000L;

    static final int LENGTH_AT = 8;
    static final int MAGIC_AT = 16;
    static final int CHECKSUM_AT = 17;
    static final int ATTRIBUTES_AT = 21;
    static final int LAST_OFFSET_DELTA_AT = 23;
    static final int MAX_TIMESTAMP_AT = 35;
    static final int PRODUCER_ID_AT = 43;
    static final int RECORD_COUNT_AT = 57;
    static final int RECORDS_AT = 61;

    private Batches() {}

    static org.apache.kafka.common.compress.Compression kafkas(Compression compression) {
        return org.apache.kafka.common.compress.Compression.of(CompressionType.forId(compression.id()))
                .build();
    }

    static byte[] byKafka(Compression compression, List<SimpleRecord> records) {
        return bytes(MemoryRecords.withRecords(kafkas(compression), records.toArray(SimpleRecord[]::new)));
    }

    static byte[] bytes(MemoryRecords records) {
        return Utils.toArray(records.buffer());
    }

    /** Also has Kafka verify the checksum. */
    static List<SimpleRecord> readWithKafka(ByteBuf batch) {
        List<SimpleRecord> records = new ArrayList<>();
        for (var each : MemoryRecords.readableRecords(ByteBuffer.wrap(ByteBufUtil.getBytes(batch)))
                .batches()) {
            each.ensureValid();
            each.forEach(record -> records.add(new SimpleRecord(record)));
        }
        return records;
    }

    static List<SimpleRecord> read(ByteBuf batch) {
        List<SimpleRecord> records = new ArrayList<>();
        try (RecordReader reader = new RecordReader(batch, batch.readerIndex())) {
            while (reader.next()) {
                RecordHeader[] headers = reader.headers().stream()
                        .map(header -> new RecordHeader(header.key(), copy(header.value())))
                        .toArray(RecordHeader[]::new);
                records.add(new SimpleRecord(reader.timestamp(), copy(reader.key()), copy(reader.value()), headers));
            }
        }
        return records;
    }

    /** Timestamps out of order, and fields that are null, empty, compressible or not. */
    static List<SimpleRecord> random(SplittableRandom random, int count, int maxFieldBytes) {
        List<SimpleRecord> records = new ArrayList<>();
        while (records.size() < count) {
            RecordHeader[] headers = new RecordHeader[random.nextInt(3)];
            Arrays.setAll(headers, i -> new RecordHeader("é".repeat(random.nextInt(3)), field(random, 10)));
            long timestamp = NOW_MS + (random.nextLong() >> random.nextInt(30, 64));
            records.add(new SimpleRecord(timestamp, field(random, 10), field(random, maxFieldBytes), headers));
        }
        return records;
    }

    /** A copy that is changed and then given the right length and checksum, as a faulty client would send it. */
    static byte[] edited(byte[] batch, Consumer<ByteBuf> edit) {
        ByteBuf copy = Unpooled.buffer().writeBytes(batch);
        edit.accept(copy);
        CRC32C checksum = new CRC32C();
        checksum.update(copy.nioBuffer(ATTRIBUTES_AT, copy.writerIndex() - ATTRIBUTES_AT));
        copy.setInt(LENGTH_AT, copy.writerIndex() - LENGTH_AT - Integer.BYTES);
        return ByteBufUtil.getBytes(copy.setInt(CHECKSUM_AT, (int) checksum.getValue()));
    }

    static byte[] payload(byte[] batch) {
        return Arrays.copyOfRange(batch, RECORDS_AT, batch.length);
    }

    static byte[] withPayload(byte[] batch, Compression compression, byte[] payload) {
        return edited(
                batch,
                bytes -> bytes.setShort(ATTRIBUTES_AT, compression.id())
                        .writerIndex(RECORDS_AT)
                        .writeBytes(payload));
    }

    private static byte[] field(SplittableRandom random, int maxBytes) {
        return switch (random.nextInt(5)) {
            case 0 -> null;
            case 1 -> new byte[0];
            case 2 -> new byte[random.nextInt(maxBytes)];
            default -> Seeds.bytes(random, random.nextInt(maxBytes));
        };
    }

    private static byte[] copy(ByteBuf bytes) {
        return bytes == null ? null : ByteBufUtil.getBytes(bytes);
    }
}
