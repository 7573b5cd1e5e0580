package dev.weir.protocol.record;

import dev.weir.protocol.Varints;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds one batch, with base offset 0. It holds memory until {@link #build} or {@link #close}. */
public final class BatchBuilder implements AutoCloseable {
    private static final int INITIAL_BYTES = 512;

    private final ByteBuf buffer;
    private boolean closed;
    private int count;
    private long baseTimestamp = RecordBatch.NO_TIMESTAMP;
    private long maxTimestamp = RecordBatch.NO_TIMESTAMP;
    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private short producerEpoch = -1;
    private int baseSequence = RecordBatch.NO_SEQUENCE;
    private int flags;

    public BatchBuilder(ByteBufAllocator allocator) {
        this(allocator, INITIAL_BYTES);
    }

    /** A batch that outgrows the expected size is copied. */
    public BatchBuilder(ByteBufAllocator allocator, int expectedBytes) {
        buffer = allocator.directBuffer(Math.max(expectedBytes, INITIAL_BYTES)).writerIndex(RecordBatch.HEADER_BYTES);
    }

    public BatchBuilder producer(long id, short epoch, int firstSequence) {
        producerId = id;
        producerEpoch = epoch;
        baseSequence = firstSequence;
        return this;
    }

    public BatchBuilder transactional() {
        flags |= RecordBatch.TRANSACTIONAL_FLAG;
        return this;
    }

    public BatchBuilder control() {
        flags |= RecordBatch.CONTROL_FLAG;
        return this;
    }

    public BatchBuilder append(long timestamp, byte @Nullable [] key, byte @Nullable [] value) {
        beginRecord(timestamp, sizeOf(key) + sizeOf(value) + 1);
        write(key);
        write(value);
        buffer.writeByte(0);
        return this;
    }

    /** Copies the buffers' readable bytes, and leaves them as they were. */
    public BatchBuilder append(long timestamp, @Nullable ByteBuf key, @Nullable ByteBuf value, List<Header> headers) {
        long size = sizeOf(key) + sizeOf(value) + Varints.sizeOfSigned(headers.size());
        for (Header header : headers) {
            int keyBytes = ByteBufUtil.utf8Bytes(header.key());
            size += (long) Varints.sizeOfSigned(keyBytes) + keyBytes + sizeOf(header.value());
        }
        beginRecord(timestamp, size);
        write(key);
        write(value);
        Varints.writeSigned(buffer, headers.size());
        for (Header header : headers) {
            Varints.writeSigned(buffer, ByteBufUtil.utf8Bytes(header.key()));
            ByteBufUtil.writeUtf8(buffer, header.key());
            write(header.value());
        }
        return this;
    }

    public int recordCount() {
        return count;
    }

    /** The batch's size so far, before compression. */
    public int sizeInBytes() {
        return buffer.writerIndex();
    }

    /** The batch without compression, which the caller releases. */
    public ByteBuf build() {
        return build(Compression.NONE, Compression.DEFAULT_LEVEL);
    }

    /** The batch, which the caller releases. The level may be {@link Compression#DEFAULT_LEVEL}. */
    public ByteBuf build(Compression compression, int level) {
        requireOpen();
        try {
            if (count == 0) {
                throw new IllegalStateException("A batch needs at least one record");
            }
            int end = buffer.writerIndex();
            buffer.clear()
                    .writeLong(0)
                    .writeInt(0)
                    .writeInt(-1)
                    .writeByte(RecordBatch.MAGIC)
                    .writeInt(0)
                    .writeShort(flags)
                    .writeInt(count - 1)
                    .writeLong(baseTimestamp)
                    .writeLong(maxTimestamp)
                    .writeLong(producerId)
                    .writeShort(producerEpoch)
                    .writeInt(baseSequence)
                    .writeInt(count)
                    .writerIndex(end);
            if (compression != Compression.NONE) {
                return compression.assemble(buffer.readSlice(RecordBatch.HEADER_BYTES), buffer, level);
            }
            RecordBatch.seal(buffer, 0, compression);
            return buffer.retain();
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            buffer.release();
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The batch is already built, or closed");
        }
    }

    /** Writes all that comes before the key, given the size of the key, the value and the headers. */
    private void beginRecord(long timestamp, long contentBytes) {
        requireOpen();
        if (count == 0) {
            baseTimestamp = timestamp;
        }
        maxTimestamp = Math.max(maxTimestamp, timestamp);
        long timestampDelta = timestamp - baseTimestamp;
        long size = 1L + Varints.sizeOfSigned(timestampDelta) + Varints.sizeOfSigned(count) + contentBytes;
        Varints.writeSigned(buffer, size);
        buffer.writeByte(0);
        Varints.writeSigned(buffer, timestampDelta);
        Varints.writeSigned(buffer, count++);
    }

    private void write(byte @Nullable [] bytes) {
        Varints.writeSigned(buffer, bytes == null ? -1 : bytes.length);
        if (bytes != null) {
            buffer.writeBytes(bytes);
        }
    }

    private void write(@Nullable ByteBuf bytes) {
        Varints.writeSigned(buffer, bytes == null ? -1 : bytes.readableBytes());
        if (bytes != null) {
            buffer.writeBytes(bytes, bytes.readerIndex(), bytes.readableBytes());
        }
    }

    private static long sizeOf(@Nullable ByteBuf bytes) {
        return bytes == null ? 1 : (long) Varints.sizeOfSigned(bytes.readableBytes()) + bytes.readableBytes();
    }

    private static long sizeOf(byte @Nullable [] bytes) {
        return bytes == null ? 1 : (long) Varints.sizeOfSigned(bytes.length) + bytes.length;
    }
}
