package dev.weir.broker.log;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The last batches of one idempotent producer in one log, oldest first. */
final class Producer {
    /** How many batches a producer may have in flight, and so may send again. */
    static final int RECOGNISED_BATCHES = 5;

    /** Twice that, so that a truncation of what was in flight leaves enough without reading the log. */
    private static final int KEPT_BATCHES = 2 * RECOGNISED_BATCHES;

    private static final int BASE_OFFSET = 0;
    private static final int TIMESTAMP = 1;
    private static final int EPOCH_AND_SEQUENCE = 2;
    private static final int OFFSET_DELTA = 3;
    private static final int FIELDS = 4;

    /** Of its first batch, whether or not that is still kept. */
    final long firstOffset;

    long lastAppendMs;
    private long[] batches = new long[FIELDS];
    private int count;

    Producer(long firstOffset) {
        this.firstOffset = firstOffset;
    }

    static Producer read(ByteBuf in) {
        Producer producer = new Producer(in.readLong());
        producer.lastAppendMs = in.readLong();
        producer.count = in.readByte();
        producer.batches = new long[producer.count * FIELDS];
        Arrays.setAll(producer.batches, _ -> in.readLong());
        return producer;
    }

    void write(ByteBuf out) {
        out.writeLong(firstOffset).writeLong(lastAppendMs).writeByte(count);
        for (int index = 0; index < count * FIELDS; index++) {
            out.writeLong(batches[index]);
        }
    }

    /** The original if this batch repeats one, or null if it is the next. Throws if it is neither. */
    @Nullable
    Appended check(ByteBuf buffer, int batch) {
        short epoch = RecordBatch.producerEpoch(buffer, batch);
        int sequence = RecordBatch.baseSequence(buffer, batch);
        long last = field(count - 1, EPOCH_AND_SEQUENCE);
        int knownEpoch = (int) (last >> Integer.SIZE);
        if (epoch < knownEpoch) {
            throw refusal(ErrorCode.INVALID_PRODUCER_EPOCH, buffer, batch, "epoch " + epoch, "at least " + knownEpoch);
        }
        int expected = epoch > knownEpoch
                ? 0
                : RecordBatch.sequenceAfter((int) last, (int) field(count - 1, OFFSET_DELTA) + 1);
        if (sequence == expected) {
            return null;
        }
        int delta = RecordBatch.lastOffsetDelta(buffer, batch);
        for (int index = count - 1; epoch == knownEpoch && index >= Math.max(0, count - RECOGNISED_BATCHES); index--) {
            if (field(index, EPOCH_AND_SEQUENCE) == pack(epoch, sequence) && field(index, OFFSET_DELTA) == delta) {
                return new Appended(field(index, BASE_OFFSET), endOffsetOf(index), field(index, TIMESTAMP));
            }
        }
        throw refusal(ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER, buffer, batch, "sequence " + sequence, "" + expected);
    }

    void record(ByteBuf buffer, int batch) {
        if (count == KEPT_BATCHES) {
            System.arraycopy(batches, FIELDS, batches, 0, --count * FIELDS);
        } else if (count * FIELDS == batches.length) {
            batches = Arrays.copyOf(batches, KEPT_BATCHES * FIELDS);
        }
        int at = count++ * FIELDS;
        batches[at + BASE_OFFSET] = RecordBatch.baseOffset(buffer, batch);
        batches[at + TIMESTAMP] = RecordBatch.maxTimestamp(buffer, batch);
        batches[at + EPOCH_AND_SEQUENCE] =
                pack(RecordBatch.producerEpoch(buffer, batch), RecordBatch.baseSequence(buffer, batch));
        batches[at + OFFSET_DELTA] = RecordBatch.lastOffsetDelta(buffer, batch);
    }

    /** A copy with only the batches that end by this offset. */
    Producer truncatedTo(long offset) {
        Producer copy = new Producer(firstOffset);
        copy.lastAppendMs = lastAppendMs;
        copy.batches = batches.clone();
        copy.count = count;
        while (copy.count > 0 && endOffsetOf(copy.count - 1) > offset) {
            copy.count--;
        }
        return copy;
    }

    /** Batches below this offset are not kept. */
    long keptFrom() {
        return count == 0 ? Long.MAX_VALUE : field(0, BASE_OFFSET);
    }

    /** Whether the log holds earlier batches that it should recognise. */
    boolean needsEarlierBatches() {
        return count < RECOGNISED_BATCHES && keptFrom() > firstOffset;
    }

    void prepend(Producer earlier) {
        int taken = Math.min(earlier.count, KEPT_BATCHES - count);
        long[] joined = new long[KEPT_BATCHES * FIELDS];
        System.arraycopy(earlier.batches, (earlier.count - taken) * FIELDS, joined, 0, taken * FIELDS);
        System.arraycopy(batches, 0, joined, taken * FIELDS, count * FIELDS);
        batches = joined;
        count += taken;
    }

    boolean isEmpty() {
        return count == 0;
    }

    private long field(int index, int field) {
        return batches[index * FIELDS + field];
    }

    private long endOffsetOf(int index) {
        return field(index, BASE_OFFSET) + field(index, OFFSET_DELTA) + 1;
    }

    private static long pack(short epoch, int sequence) {
        return (long) epoch << Integer.SIZE | Integer.toUnsignedLong(sequence);
    }

    private static ApiException refusal(ErrorCode code, ByteBuf buffer, int batch, String actual, String expected) {
        return new ApiException(
                code,
                "Producer " + RecordBatch.producerId(buffer, batch) + " sent " + actual + ", expected " + expected);
    }
}
