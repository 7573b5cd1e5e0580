package dev.weir.protocol.record;

import io.netty.buffer.ByteBuf;
import java.util.zip.CRC32C;

/**
 * The header of a version 2 record batch, read and changed in place. {@code batch} is its position in the buffer.
 *
 * <pre>
 *  0 int64 base offset        21 int16 attributes          43 int64 producer id
 *  8 int32 length of the rest 23 int32 last offset delta   51 int16 producer epoch
 * 12 int32 leader epoch       27 int64 base timestamp      53 int32 base sequence
 * 16 int8  magic              35 int64 largest timestamp   57 int32 record count
 * 17 int32 CRC-32C of all from 21 on                       61 the records
 *
 * attributes: bits 0-2 codec, 3 log append time, 4 transactional, 5 control
 * </pre>
 */
public final class RecordBatch {
    public static final byte MAGIC = 2;
    public static final int HEADER_BYTES = 61;
    /** The base offset and the length, which the length does not count. */
    public static final int PREFIX_BYTES = 12;

    public static final long NO_TIMESTAMP = -1;
    public static final long NO_PRODUCER_ID = -1;
    public static final int NO_SEQUENCE = -1;

    static final int TRANSACTIONAL_FLAG = 0x10;
    static final int CONTROL_FLAG = 0x20;
    private static final int CODEC_MASK = 0x07;
    private static final int LOG_APPEND_TIME_FLAG = 0x08;

    private static final int BASE_OFFSET = 0;
    private static final int LENGTH = 8;
    private static final int LEADER_EPOCH = 12;
    private static final int MAGIC_AT = 16;
    private static final int CHECKSUM = 17;
    private static final int ATTRIBUTES = 21;
    private static final int LAST_OFFSET_DELTA = 23;
    private static final int BASE_TIMESTAMP = 27;
    private static final int MAX_TIMESTAMP = 35;
    private static final int PRODUCER_ID = 43;
    private static final int PRODUCER_EPOCH = 51;
    private static final int BASE_SEQUENCE = 53;
    private static final int RECORD_COUNT = 57;

    private RecordBatch() {}

    public static long baseOffset(ByteBuf buffer, int batch) {
        return buffer.getLong(batch + BASE_OFFSET);
    }

    public static int partitionLeaderEpoch(ByteBuf buffer, int batch) {
        return buffer.getInt(batch + LEADER_EPOCH);
    }

    public static byte magic(ByteBuf buffer, int batch) {
        return buffer.getByte(batch + MAGIC_AT);
    }

    public static int lastOffsetDelta(ByteBuf buffer, int batch) {
        return buffer.getInt(batch + LAST_OFFSET_DELTA);
    }

    public static long baseTimestamp(ByteBuf buffer, int batch) {
        return buffer.getLong(batch + BASE_TIMESTAMP);
    }

    public static long maxTimestamp(ByteBuf buffer, int batch) {
        return buffer.getLong(batch + MAX_TIMESTAMP);
    }

    public static long producerId(ByteBuf buffer, int batch) {
        return buffer.getLong(batch + PRODUCER_ID);
    }

    public static short producerEpoch(ByteBuf buffer, int batch) {
        return buffer.getShort(batch + PRODUCER_EPOCH);
    }

    public static int baseSequence(ByteBuf buffer, int batch) {
        return buffer.getInt(batch + BASE_SEQUENCE);
    }

    public static int recordCount(ByteBuf buffer, int batch) {
        return buffer.getInt(batch + RECORD_COUNT);
    }

    /** The whole batch's size, as it claims. */
    public static int sizeInBytes(ByteBuf buffer, int batch) {
        return PREFIX_BYTES + buffer.getInt(batch + LENGTH);
    }

    public static long lastOffset(ByteBuf buffer, int batch) {
        return baseOffset(buffer, batch) + lastOffsetDelta(buffer, batch);
    }

    /** The sequence number so many records later. It wraps from the largest int to 0. */
    public static int sequenceAfter(int sequence, int records) {
        return (sequence + records) & Integer.MAX_VALUE;
    }

    /** The sequence number of the last record, or {@link #NO_SEQUENCE}. */
    public static int lastSequence(ByteBuf buffer, int batch) {
        int first = baseSequence(buffer, batch);
        return first < 0 ? NO_SEQUENCE : sequenceAfter(first, lastOffsetDelta(buffer, batch));
    }

    public static Compression compression(ByteBuf buffer, int batch) {
        return Compression.forId(attributes(buffer, batch) & CODEC_MASK);
    }

    public static boolean hasLogAppendTime(ByteBuf buffer, int batch) {
        return (attributes(buffer, batch) & LOG_APPEND_TIME_FLAG) != 0;
    }

    public static boolean isTransactional(ByteBuf buffer, int batch) {
        return (attributes(buffer, batch) & TRANSACTIONAL_FLAG) != 0;
    }

    public static boolean isControl(ByteBuf buffer, int batch) {
        return (attributes(buffer, batch) & CONTROL_FLAG) != 0;
    }

    /** Whether the batch is intact. One that claims less than a header, or more than the buffer holds, is not. */
    public static boolean checksumMatches(ByteBuf buffer, int batch) {
        int size = sizeInBytes(buffer, batch);
        return size >= HEADER_BYTES
                && size <= buffer.capacity() - batch
                && buffer.getInt(batch + CHECKSUM) == checksum(buffer, batch);
    }

    public static void setBaseOffset(ByteBuf buffer, int batch, long offset) {
        buffer.setLong(batch + BASE_OFFSET, offset);
    }

    public static void setPartitionLeaderEpoch(ByteBuf buffer, int batch, int epoch) {
        buffer.setInt(batch + LEADER_EPOCH, epoch);
    }

    /** Sets the largest timestamp and says whose it is, the broker's or the producer's. */
    public static void setMaxTimestamp(ByteBuf buffer, int batch, long timestamp, boolean logAppendTime) {
        int others = attributes(buffer, batch) & ~LOG_APPEND_TIME_FLAG;
        buffer.setShort(batch + ATTRIBUTES, logAppendTime ? others | LOG_APPEND_TIME_FLAG : others);
        buffer.setLong(batch + MAX_TIMESTAMP, timestamp);
        buffer.setInt(batch + CHECKSUM, checksum(buffer, batch));
    }

    /** Gives the batch another producer or another place in its sequence. */
    public static void setProducer(ByteBuf buffer, int batch, long id, short epoch, int firstSequence) {
        buffer.setLong(batch + PRODUCER_ID, id);
        buffer.setShort(batch + PRODUCER_EPOCH, epoch);
        buffer.setInt(batch + BASE_SEQUENCE, firstSequence);
        buffer.setInt(batch + CHECKSUM, checksum(buffer, batch));
    }

    /** An unretained view of all that follows the header. */
    static ByteBuf storedRecords(ByteBuf buffer, int batch) {
        return buffer.slice(batch + HEADER_BYTES, sizeInBytes(buffer, batch) - HEADER_BYTES);
    }

    /** Completes a batch that ends at the buffer's writer index: its codec, length and checksum. */
    static void seal(ByteBuf buffer, int batch, Compression codec) {
        buffer.setShort(batch + ATTRIBUTES, (attributes(buffer, batch) & ~CODEC_MASK) | codec.id());
        buffer.setInt(batch + LENGTH, buffer.writerIndex() - batch - PREFIX_BYTES);
        buffer.setInt(batch + CHECKSUM, checksum(buffer, batch));
    }

    private static int attributes(ByteBuf buffer, int batch) {
        return buffer.getShort(batch + ATTRIBUTES);
    }

    private static int checksum(ByteBuf buffer, int batch) {
        CRC32C crc = new CRC32C();
        // Not Netty's cached view, because other threads may be using the rest of the buffer.
        crc.update(buffer.nioBuffer(batch + ATTRIBUTES, sizeInBytes(buffer, batch) - ATTRIBUTES));
        return (int) crc.getValue();
    }
}
