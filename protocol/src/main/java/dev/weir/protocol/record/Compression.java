package dev.weir.protocol.record;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.Locale;

/**
 * The codecs of a batch, for any thread. Each one's library loads when it is first used, and its native contexts are
 * reused. Working memory is off the heap, from the allocator of the batch's own buffer.
 */
public enum Compression {
    NONE(0),
    GZIP(1),
    SNAPPY(2),
    LZ4(3),
    ZSTD(4);

    /** The most that one batch's records may take once decompressed. More is {@code MESSAGE_TOO_LARGE}. */
    public static final int MAX_DECOMPRESSED_BYTES = 128 << 20;

    /** Stands for the level that Kafka uses unless told otherwise. */
    public static final int DEFAULT_LEVEL = 0;

    private static final Compression[] BY_ID = values();
    private static final CodecPool[] POOLS_BY_ID =
            Arrays.stream(BY_ID).map(CodecPool::new).toArray(CodecPool[]::new);
    private static final int USUAL_RATIO = 4;
    private static final int MAX_GUESS_BYTES = 2 << 20;

    private final int id;

    Compression(int id) {
        this.id = id;
    }

    public static Compression forId(int id) {
        if (id < 0 || id >= BY_ID.length) {
            throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "The batch names codec " + id + ", which does not exist");
        }
        return BY_ID[id];
    }

    /** The number in a batch's attributes. */
    public int id() {
        return id;
    }

    /**
     * A batch in this codec, with the same header and records. The caller releases it.
     *
     * @param level as in {@code compression.<codec>.level}, or {@link #DEFAULT_LEVEL}
     */
    public ByteBuf recompress(ByteBuf buffer, int batch, int level) {
        Compression source = RecordBatch.compression(buffer, batch);
        ByteBuf stored = RecordBatch.storedRecords(buffer, batch);
        ByteBuf records = source == NONE ? stored.retain() : source.decompress(stored);
        try {
            return assemble(buffer.slice(batch, RecordBatch.HEADER_BYTES), records, level);
        } finally {
            records.release();
        }
    }

    /** A whole batch from a header and plain records. The caller releases it. */
    ByteBuf assemble(ByteBuf header, ByteBuf records, int level) {
        ByteBuf plain = direct(records);
        Codec codec = POOLS_BY_ID[id].borrow();
        try (Scratch out = new Scratch(records.alloc(), records.readableBytes(), Integer.MAX_VALUE)) {
            out.write(header.nioBuffer());
            codec.compress(plain.nioBuffer(), level, out);
            ByteBuf batch = out.retainedContents();
            RecordBatch.seal(batch, 0, this);
            return batch;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            POOLS_BY_ID[id].giveBack(codec);
            plain.release();
        }
    }

    /** Plain records, from index 0 of a buffer that the caller releases. */
    ByteBuf decompress(ByteBuf stored) {
        ByteBuf compressed = direct(stored);
        Codec codec = POOLS_BY_ID[id].borrow();
        long expectedBytes = Math.min((long) USUAL_RATIO * stored.readableBytes(), MAX_GUESS_BYTES);
        try (Scratch out = new Scratch(stored.alloc(), expectedBytes, MAX_DECOMPRESSED_BYTES)) {
            codec.decompress(compressed.nioBuffer(), out);
            return out.retainedContents();
        } catch (IOException | BufferUnderflowException e) {
            throw new ApiException(
                    ErrorCode.INVALID_RECORD,
                    "The batch is not valid " + name().toLowerCase(Locale.ROOT) + ": "
                            + (e instanceof IOException ? e.getMessage() : "the data ends early"));
        } finally {
            POOLS_BY_ID[id].giveBack(codec);
            compressed.release();
        }
    }

    /** The native libraries read only from one piece of direct memory. */
    private static ByteBuf direct(ByteBuf bytes) {
        return bytes.isDirect() && bytes.nioBufferCount() == 1
                ? bytes.retain()
                : bytes.alloc().directBuffer(bytes.readableBytes()).writeBytes(bytes.slice());
    }
}
