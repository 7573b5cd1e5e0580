package dev.weir.protocol.record;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.InvalidRecordsException.Offender;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A topic's rules for the batches that producers send, with Kafka's error codes. Any thread may use it.
 *
 * <p>It refuses as {@code INVALID_RECORD} three faults that Kafka lets through or repairs, because each would lose or
 * misplace records without a word: offsets that do not count from 0, bytes after the batch, and a length below -1.
 *
 * @param maxRecordBytes the largest record inside a compressed batch
 * @param logAppendTime whether the broker's time replaces the producer's
 * @param maxPastMs how far a producer's timestamp may lie behind the broker's clock
 * @param maxFutureMs how far it may lie ahead
 */
public record BatchValidator(
        int maxBatchBytes,
        int maxRecordBytes,
        boolean needsKeys,
        boolean logAppendTime,
        long maxPastMs,
        long maxFutureMs) {

    /** Enough to find the cause. A small compressed batch can hold millions, and the answer must not grow with them. */
    private static final int MAX_OFFENDERS = 1000;
    /** The smallest message of the formats before batches, in which the magic byte has the same place. */
    private static final int SMALLEST_ENTRY_BYTES = RecordBatch.PREFIX_BYTES + 14;

    /** Checks that the readable bytes are exactly one batch that a client of this Produce version may send. */
    public static void checkFraming(ByteBuf bytes, short produceVersion) {
        int batch = bytes.readerIndex();
        int size = wholeEntryBytes(bytes, batch);
        if (size == 0) {
            throw invalid("The request holds no whole batch for this partition");
        }
        byte magic = RecordBatch.magic(bytes, batch);
        if (magic != RecordBatch.MAGIC) {
            throw new ApiException(
                    magic == 0 || magic == 1 ? ErrorCode.INVALID_RECORD : ErrorCode.CORRUPT_MESSAGE,
                    "The batch has format " + magic + ", and only " + RecordBatch.MAGIC + " is accepted");
        }
        if (size < RecordBatch.HEADER_BYTES) {
            throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "The batch is smaller than its own header");
        }
        if (RecordBatch.compression(bytes, batch) == Compression.ZSTD && produceVersion < 7) {
            throw new ApiException(ErrorCode.UNSUPPORTED_COMPRESSION_TYPE, "zstd needs Produce version 7 or later");
        }
        if (size != bytes.readableBytes()) {
            throw invalid("The request must hold exactly one batch for each partition");
        }
    }

    /**
     * Checks a batch that has passed {@link #checkFraming}, and makes its largest timestamp true: the broker's time, or
     * else the largest among its records, which some clients leave unset.
     */
    public void validate(ByteBuf bytes, long nowMs) {
        int batch = bytes.readerIndex();
        if (RecordBatch.baseOffset(bytes, batch) != 0) {
            throw invalid("The batch's base offset must be 0");
        }
        checkSize(bytes);
        if (!RecordBatch.checksumMatches(bytes, batch)) {
            throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "The batch's checksum does not match its bytes");
        }
        checkHeader(bytes, batch);
        long largest = checkRecords(bytes, batch, nowMs);
        if (logAppendTime) {
            RecordBatch.setMaxTimestamp(bytes, batch, nowMs, true);
        } else if (RecordBatch.maxTimestamp(bytes, batch) != largest || RecordBatch.hasLogAppendTime(bytes, batch)) {
            RecordBatch.setMaxTimestamp(bytes, batch, largest, false);
        }
    }

    public void checkSize(ByteBuf bytes) {
        if (bytes.readableBytes() > maxBatchBytes) {
            throw new ApiException(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "The batch has " + bytes.readableBytes() + " bytes, and max.message.bytes is " + maxBatchBytes);
        }
    }

    private static int wholeEntryBytes(ByteBuf bytes, int batch) {
        if (bytes.readableBytes() < RecordBatch.PREFIX_BYTES) {
            return 0;
        }
        int size = RecordBatch.sizeInBytes(bytes, batch);
        if (size < SMALLEST_ENTRY_BYTES) {
            throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "The batch claims a size of " + size + " bytes");
        }
        return size <= bytes.readableBytes() ? size : 0;
    }

    private static void checkHeader(ByteBuf bytes, int batch) {
        int count = RecordBatch.recordCount(bytes, batch);
        long offsets = RecordBatch.lastOffsetDelta(bytes, batch) + 1L;
        if (count <= 0 || count != offsets) {
            throw invalid("The batch claims " + count + " records and " + offsets + " offsets");
        }
        if (RecordBatch.isControl(bytes, batch)) {
            throw invalid("Only a broker may write control records");
        }
        if (RecordBatch.producerId(bytes, batch) >= 0 && RecordBatch.baseSequence(bytes, batch) < 0) {
            throw invalid("The batch has a producer id, so its sequence cannot be negative");
        }
    }

    /** Runs for every record that the broker takes in. Returns the largest timestamp. */
    private long checkRecords(ByteBuf bytes, int batch, long nowMs) {
        boolean compressed = RecordBatch.compression(bytes, batch) != Compression.NONE;
        boolean stampedByClient = RecordBatch.hasLogAppendTime(bytes, batch);
        long largest = RecordBatch.NO_TIMESTAMP;
        List<Offender> offenders = null;
        try (RecordReader record = new RecordReader(bytes, batch)) {
            while (record.next()) {
                if (record.offset() != record.index() || (compressed && record.sizeInBytes() > maxRecordBytes)) {
                    throw misplacedOrTooLarge(record);
                }
                largest = Math.max(largest, record.createTime());
                Offender offender = check(record, stampedByClient, nowMs);
                if (offender != null) {
                    offenders = offenders == null ? new ArrayList<>() : offenders;
                    offenders.add(offender);
                    if (offenders.size() == MAX_OFFENDERS) {
                        break;
                    }
                }
            }
        }
        if (offenders != null) {
            throw new InvalidRecordsException(offenders);
        }
        return largest;
    }

    private @Nullable Offender check(RecordReader record, boolean stampedByClient, long nowMs) {
        if (needsKeys && !record.hasKey()) {
            return new Offender(record.index(), ErrorCode.INVALID_RECORD, "a compacted topic needs a key");
        }
        long timestamp = record.createTime();
        if (logAppendTime || timestamp == RecordBatch.NO_TIMESTAMP) {
            return stampedByClient
                    ? new Offender(record.index(), ErrorCode.INVALID_TIMESTAMP, "only a broker may set log append time")
                    : null;
        }
        return nowMs - timestamp > maxPastMs || timestamp - nowMs > maxFutureMs ? tooFar(record, nowMs) : null;
    }

    private ApiException misplacedOrTooLarge(RecordReader record) {
        return invalid("Record " + record.index() + " has "
                + (record.offset() != record.index()
                        ? "offset " + record.offset()
                        : record.sizeInBytes() + " bytes, and max.decompressed.message.bytes is " + maxRecordBytes));
    }

    private static Offender tooFar(RecordReader record, long nowMs) {
        return new Offender(
                record.index(),
                ErrorCode.INVALID_TIMESTAMP,
                "its timestamp " + record.createTime() + " is too far from the broker's time, " + nowMs);
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_RECORD, message);
    }
}
