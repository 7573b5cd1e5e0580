package dev.weir.broker.log;

import dev.weir.broker.disk.FileRange;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** Record batches for tests, written and read by Apache Kafka's client so that they owe nothing to our own code. */
final class Batches {
    static final long NO_PRODUCER = -1;

    private Batches() {}

    /** One record, with a value that follows from its size and timestamp. */
    static ByteBuf ofSize(int valueBytes, long timestamp) {
        return of(NO_PRODUCER, -1, -1, valueBytes, timestamp);
    }

    static ByteBuf at(long... timestamps) {
        return of(NO_PRODUCER, -1, -1, 10, timestamps);
    }

    static ByteBuf from(long producerId, int producerEpoch, int sequence, int records) {
        return of(producerId, producerEpoch, sequence, 10, new long[records]);
    }

    static ByteBuf of(long producerId, int producerEpoch, int sequence, int valueBytes, long... timestamps) {
        return build(Compression.NONE, producerId, producerEpoch, sequence, valueBytes, timestamps);
    }

    static ByteBuf gzipped(long... timestamps) {
        return build(Compression.gzip().build(), NO_PRODUCER, -1, -1, 10, timestamps);
    }

    private static ByteBuf build(
            Compression compression, long producerId, int epoch, int sequence, int valueBytes, long[] timestamps) {
        SimpleRecord[] records = Arrays.stream(timestamps)
                .mapToObj(timestamp -> {
                    byte[] value = new byte[valueBytes];
                    new SplittableRandom(31 * timestamp + valueBytes).nextBytes(value);
                    return new SimpleRecord(timestamp, value);
                })
                .toArray(SimpleRecord[]::new);
        return Unpooled.wrappedBuffer(
                MemoryRecords.withIdempotentRecords(compression, producerId, (short) epoch, sequence, records)
                        .buffer());
    }

    /** The batch as a leader stores it. */
    static byte[] stored(ByteBuf batch, long baseOffset, int leaderEpoch) {
        byte[] bytes = ByteBufUtil.getBytes(batch);
        ByteBuffer.wrap(bytes).putLong(0, baseOffset).putInt(12, leaderEpoch);
        return bytes;
    }

    /** Does not release them. */
    static byte[] bytesOf(Records records) {
        if (records instanceof BufferRecords(ByteBuf buffer)) {
            return ByteBufUtil.getBytes(buffer);
        }
        FileRange range = (FileRange) records;
        ByteBuffer bytes = ByteBuffer.allocate(range.sizeInBytes());
        try {
            range.file().read(bytes, range.position());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.array();
    }

    /** Fails unless the bytes are whole batches with good checksums. */
    static List<MutableRecordBatch> parse(byte[] bytes) {
        MemoryRecords records = MemoryRecords.readableRecords(ByteBuffer.wrap(bytes));
        if (records.validBytes() != bytes.length) {
            throw new AssertionError("Only " + records.validBytes() + " of " + bytes.length + " bytes are batches");
        }
        List<MutableRecordBatch> batches = new ArrayList<>();
        records.batches().forEach(batches::add);
        batches.forEach(MutableRecordBatch::ensureValid);
        return batches;
    }

    static List<Long> baseOffsets(byte[] bytes) {
        return parse(bytes).stream().map(MutableRecordBatch::baseOffset).toList();
    }
}
