package dev.weir.protocol.record;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;

/** The codecs of a batch. Each one's library loads when it is first used. */
public enum Compression {
    NONE(0),
    GZIP(1),
    SNAPPY(2),
    LZ4(3),
    ZSTD(4);

    /** The most that one batch's records may take once decompressed. */
    public static final int MAX_DECOMPRESSED_BYTES = 128 << 20;

    private static final Compression[] BY_ID = values();
    private static final int USUAL_RATIO = 4;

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

    public int id() {
        return id;
    }

    /** A batch in this codec, with the same header and records. The caller releases it. Level 0 is the usual one. */
    public ByteBuf recompress(ByteBuf buffer, int batch, int level) {
        ByteBuf records = plainRecords(buffer, batch);
        try {
            return assemble(buffer.slice(batch, RecordBatch.HEADER_BYTES), records, level);
        } finally {
            records.release();
        }
    }

    /** A batch's records without compression, which the caller releases. */
    static ByteBuf plainRecords(ByteBuf buffer, int batch) {
        int bytes = RecordBatch.sizeInBytes(buffer, batch) - RecordBatch.HEADER_BYTES;
        ByteBuf stored = buffer.slice(batch + RecordBatch.HEADER_BYTES, bytes);
        Compression compression = RecordBatch.compression(buffer, batch);
        return compression == NONE ? stored.retain() : compression.decompress(stored);
    }

    /** A whole batch from a header and plain records. The caller releases it. */
    ByteBuf assemble(ByteBuf header, ByteBuf records, int level) {
        ByteBuf plain = direct(records);
        ByteBuf out = records.alloc().directBuffer(RecordBatch.HEADER_BYTES + records.readableBytes());
        try {
            out.writeBytes(header);
            if (this == NONE) {
                out.writeBytes(plain);
            } else {
                codec().compress(plain, out, level);
            }
            RecordBatch.seal(out, 0, this);
            return out.retain();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            out.release();
            plain.release();
        }
    }

    private ByteBuf decompress(ByteBuf stored) {
        ByteBuf compressed = direct(stored);
        int guess = (int) Math.min((long) USUAL_RATIO * stored.readableBytes(), MAX_DECOMPRESSED_BYTES);
        ByteBuf out = stored.alloc().directBuffer(guess, MAX_DECOMPRESSED_BYTES);
        try {
            codec().decompress(compressed, out);
            return out.retain();
        } catch (ApiException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            // Each library has exceptions of its own for bad input, and a short input runs off the buffer.
            throw new ApiException(
                    ErrorCode.INVALID_RECORD,
                    "The batch is not valid " + name().toLowerCase(Locale.ROOT) + ": " + e.getMessage());
        } finally {
            out.release();
            compressed.release();
        }
    }

    private static ByteBuf direct(ByteBuf bytes) {
        return bytes.isDirect() && bytes.nioBufferCount() == 1
                ? bytes.retainedSlice()
                : bytes.alloc().directBuffer(bytes.readableBytes()).writeBytes(bytes.slice());
    }

    private Codec codec() {
        return switch (this) {
            case GZIP -> new GzipCodec();
            case SNAPPY -> new SnappyCodec();
            case LZ4 -> Lz4Codec.INSTANCE;
            case ZSTD -> new ZstdCodec();
            case NONE -> throw new IllegalStateException("Plain records have no codec");
        };
    }
}
