package dev.weir.protocol.record;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Steps through one batch's records, in any codec, checking their framing. Keys and values are views that last until it
 * is closed. All numbers but the attributes are zigzag varints, and a length of -1 means null:
 *
 * <pre>
 * length, int8 attributes, timestamp delta, offset delta, key length, key, value length, value,
 * header count, and for each header: key length, key, value length, value
 * </pre>
 */
public final class RecordReader implements AutoCloseable {
    private static final int MAX_VARLONG_SHIFT = 63;

    private final ByteBuf records;
    private final ByteBuffer bytes;
    private final long baseOffset;
    private final long baseTimestamp;
    private final boolean logAppendTime;
    private final int count;

    private int index = -1;
    private int position;
    /** Where the current record ends. Nothing is read past it. */
    private int end;

    private int recordBytes;
    private long timestampDelta;
    private int offsetDelta;
    private int keyPosition;
    private int keyBytes;
    private int valuePosition;
    private int valueBytes;
    private int headersPosition;

    /** All of the batch must be in the buffer. */
    public RecordReader(ByteBuf buffer, int batch) {
        this.baseOffset = RecordBatch.baseOffset(buffer, batch);
        this.logAppendTime = RecordBatch.hasLogAppendTime(buffer, batch);
        this.baseTimestamp =
                logAppendTime ? RecordBatch.maxTimestamp(buffer, batch) : RecordBatch.baseTimestamp(buffer, batch);
        this.count = RecordBatch.recordCount(buffer, batch);
        this.records = Compression.plainRecords(buffer, batch);
        this.bytes = records.nioBuffer().slice();
    }

    /** Moves to the next record, and returns false after the last. */
    public boolean next() {
        position = end;
        if (index + 1 >= count) {
            if (position < bytes.limit()) {
                throw invalid("The batch claims " + count + " records, but bytes follow the last of them");
            }
            return false;
        }
        index++;
        if (position == bytes.limit()) {
            throw invalid("The batch claims " + count + " records, but has " + index);
        }
        end = bytes.limit();
        recordBytes = readLength(0);
        end = position + recordBytes;
        position++;
        timestampDelta = readVarlong();
        offsetDelta = readVarint();
        keyBytes = readLength(-1);
        keyPosition = skip(keyBytes);
        valueBytes = readLength(-1);
        valuePosition = skip(valueBytes);
        headersPosition = position;
        for (int headers = readLength(0); headers > 0; headers--) {
            skip(readLength(0));
            skip(readLength(-1));
        }
        if (position != end) {
            throw invalid("Record " + index + " is shorter than its length says");
        }
        return true;
    }

    /** The record's place in the batch, from 0. */
    public int index() {
        return index;
    }

    public long offset() {
        return baseOffset + offsetDelta;
    }

    public long timestamp() {
        return logAppendTime ? baseTimestamp : baseTimestamp + timestampDelta;
    }

    public int sizeInBytes() {
        return recordBytes;
    }

    public boolean hasKey() {
        return keyBytes >= 0;
    }

    public @Nullable ByteBuf key() {
        return view(keyPosition, keyBytes);
    }

    public @Nullable ByteBuf value() {
        return view(valuePosition, valueBytes);
    }

    public List<Header> headers() {
        position = headersPosition;
        int headerCount = readLength(0);
        if (headerCount == 0) {
            return List.of();
        }
        List<Header> headers = new ArrayList<>(headerCount);
        while (headers.size() < headerCount) {
            int nameBytes = readLength(0);
            String name = records.toString(skip(nameBytes), nameBytes, StandardCharsets.UTF_8);
            int contentBytes = readLength(-1);
            headers.add(new Header(name, view(skip(contentBytes), contentBytes)));
        }
        return headers;
    }

    @Override
    public void close() {
        records.release();
    }

    private @Nullable ByteBuf view(int start, int length) {
        return length < 0 ? null : records.slice(start, length);
    }

    /** Passes over so many bytes, or none for null, and returns where they start. */
    private int skip(int length) {
        int start = position;
        position += Math.max(0, length);
        return start;
    }

    private int readLength(int lowest) {
        int length = readVarint();
        if (length < lowest || length > end - position) {
            throw invalid(
                    "Record " + index + " has a length of " + length + " where " + (end - position) + " bytes remain");
        }
        return length;
    }

    private int readVarint() {
        int start = position;
        long value = readVarlong();
        if (value != (int) value || position - start > 5) {
            throw invalid("Record " + index + " has a number that does not fit 32 bits");
        }
        return (int) value;
    }

    private long readVarlong() {
        long zigzag = 0;
        for (int shift = 0; shift <= MAX_VARLONG_SHIFT && position < end; shift += 7) {
            byte next = bytes.get(position++);
            zigzag |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw invalid("Record " + index + " has a number that does not end");
    }

    private static ApiException invalid(String message) {
        return new ApiException(ErrorCode.INVALID_RECORD, message);
    }
}
