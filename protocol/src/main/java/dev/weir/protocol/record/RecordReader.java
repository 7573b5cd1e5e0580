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
 * Steps through one batch's records, in any codec, checking their framing. It belongs to one thread. Keys and values are
 * unretained views that last until it is closed.
 *
 * <p>All numbers but the attributes are zigzag varints, and a length of -1 means null:
 *
 * <pre>
 * length, int8 attributes, timestamp delta, offset delta, key length, key, value length, value,
 * header count, and for each header: key length, key, value length, value
 * </pre>
 */
public final class RecordReader implements AutoCloseable {
    private static final int MAX_VARINT_BYTES = 5;
    private static final int MAX_VARLONG_BYTES = 10;

    /** Holds the plain records: the caller's buffer, or one of our own if the batch is compressed. */
    private final ByteBuf records;

    private final int recordsPosition;
    /** The plain records alone. Unlike a {@link ByteBuf}, it checks no reference count for each byte. */
    private final ByteBuffer bytes;

    private final long baseOffset;
    private final long baseTimestamp;
    private final long maxTimestamp;
    private final boolean logAppendTime;
    private final int count;
    private boolean ownsRecords;

    private int index = -1;
    private int position;
    /** Where the current record ends. Nothing is read past it. */
    private int end;

    private int recordBytes;
    private long timestampDelta;
    private long offsetDelta;
    private int keyPosition;
    private int keyBytes;
    private int valuePosition;
    private int valueBytes;
    private int headersPosition;

    /** All of the batch must be in the buffer, which must outlive this reader. The checksum is not verified. */
    public RecordReader(ByteBuf buffer, int batch) {
        baseOffset = RecordBatch.baseOffset(buffer, batch);
        baseTimestamp = RecordBatch.baseTimestamp(buffer, batch);
        maxTimestamp = RecordBatch.maxTimestamp(buffer, batch);
        logAppendTime = RecordBatch.hasLogAppendTime(buffer, batch);
        count = RecordBatch.recordCount(buffer, batch);
        Compression compression = RecordBatch.compression(buffer, batch);
        int length = RecordBatch.sizeInBytes(buffer, batch) - RecordBatch.HEADER_BYTES;
        // Compaction leaves batches that are a header alone, whatever codec it names.
        ownsRecords = compression != Compression.NONE && length > 0;
        if (ownsRecords) {
            records = compression.decompress(RecordBatch.storedRecords(buffer, batch));
            recordsPosition = 0;
            length = records.readableBytes();
        } else {
            records = buffer;
            recordsPosition = batch + RecordBatch.HEADER_BYTES;
        }
        ByteBuffer view = records.nioBuffer(recordsPosition, length);
        bytes = view.position() == 0 ? view : view.slice();
    }

    /** Moves to the next record, and returns false after the last. */
    public boolean next() {
        position = end;
        boolean claimsMore = index + 1 < count;
        if (claimsMore != (position < bytes.limit())) {
            throw wrongCount();
        }
        if (claimsMore) {
            index++;
            readRecord();
        }
        return claimsMore;
    }

    private void readRecord() {
        end = bytes.limit();
        recordBytes = readLength(0);
        end = position + recordBytes;
        position++;
        timestampDelta = readVarint(MAX_VARLONG_BYTES);
        offsetDelta = readVarint(MAX_VARINT_BYTES);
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
            throw malformed("is shorter than its length says");
        }
    }

    /** The record's place in the batch, from 0. */
    public int index() {
        return index;
    }

    public long offset() {
        return baseOffset + offsetDelta;
    }

    /** The broker's time if the batch has that, and otherwise the producer's. */
    public long timestamp() {
        return logAppendTime ? maxTimestamp : createTime();
    }

    long createTime() {
        return baseTimestamp + timestampDelta;
    }

    /** The record's size before compression, without its length. */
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

    public byte @Nullable [] copyKey() {
        return copy(keyPosition, keyBytes);
    }

    public byte @Nullable [] copyValue() {
        return copy(valuePosition, valueBytes);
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
            String name = records.toString(recordsPosition + skip(nameBytes), nameBytes, StandardCharsets.UTF_8);
            int contentBytes = readLength(-1);
            headers.add(new Header(name, view(skip(contentBytes), contentBytes)));
        }
        return headers;
    }

    @Override
    public void close() {
        if (ownsRecords) {
            ownsRecords = false;
            records.release();
        }
    }

    private @Nullable ByteBuf view(int start, int length) {
        return length < 0 ? null : records.slice(recordsPosition + start, length);
    }

    private byte @Nullable [] copy(int start, int length) {
        if (length < 0) {
            return null;
        }
        byte[] copy = new byte[length];
        bytes.get(start, copy);
        return copy;
    }

    /** Passes over so many bytes, or none for null, and returns where they start. */
    private int skip(int length) {
        int start = position;
        position += Math.max(0, length);
        return start;
    }

    private int readLength(int lowest) {
        long length = readVarint(MAX_VARINT_BYTES);
        if (length < lowest || length > end - position) {
            throw wrongLength(length);
        }
        return (int) length;
    }

    /** Nearly all numbers take one byte or two, and this part is small enough to be inlined. */
    private long readVarint(int maxBytes) {
        int at = position;
        long zigzag = at < end ? bytes.get(at++) : -1;
        if (zigzag < 0) {
            long second = at < end ? bytes.get(at++) : -1;
            if (second < 0) {
                return readAnyVarint(maxBytes);
            }
            zigzag = (zigzag & 0x7F) | (second << 7);
        }
        position = at;
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    private long readAnyVarint(int maxBytes) {
        long zigzag = 0;
        for (int i = 0; i < maxBytes && position < end; i++) {
            byte next = bytes.get(position++);
            zigzag |= (long) (next & 0x7F) << (7 * i);
            if (next >= 0) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
        throw malformed("has a number that does not end");
    }

    private ApiException wrongCount() {
        String found = position < bytes.limit() ? "bytes follow the last of them" : "has " + (index + 1);
        return new ApiException(ErrorCode.INVALID_RECORD, "The batch claims " + count + " records, but " + found);
    }

    private ApiException wrongLength(long length) {
        return malformed("has a length of " + length + " where " + (end - position) + " bytes remain");
    }

    private ApiException malformed(String problem) {
        return new ApiException(ErrorCode.INVALID_RECORD, "Record " + index + " " + problem);
    }
}
