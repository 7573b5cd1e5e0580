package dev.weir.protocol.record;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;

/**
 * Reads one raw snappy block, as librdkafka sends, or xerial's framing, as Java clients do. Writes the framing.
 *
 * <pre>
 * 8 bytes of magic, int32 version, int32 oldest compatible version, then blocks: int32 size, raw block
 * </pre>
 */
final class SnappyCodec implements Codec {
    private static final long MAGIC = 0x82534E4150505900L;
    private static final int HEADER_BYTES = 16;
    private static final int VERSION = 1;
    private static final int BLOCK_BYTES = 32 << 10;
    /** The densest element is a copy of 64 bytes, written in 3. */
    private static final int MAX_EXPANSION = 22;

    @Override
    public void compress(ByteBuf plain, ByteBuf out, int level) throws IOException {
        out.writeLong(MAGIC).writeInt(VERSION).writeInt(VERSION);
        while (plain.isReadable()) {
            ByteBuf block = plain.readSlice(Math.min(BLOCK_BYTES, plain.readableBytes()));
            int sizeAt = out.writerIndex();
            out.writeInt(0);
            int size = Snappy.compress(
                    block.nioBuffer(), Codec.room(out, Snappy.maxCompressedLength(block.readableBytes())));
            Codec.advance(out.setInt(sizeAt, size), size);
        }
    }

    @Override
    public void decompress(ByteBuf compressed, ByteBuf out) throws IOException {
        if (!startsWithHeader(compressed)) {
            decompressBlock(compressed, out);
            return;
        }
        while (compressed.isReadable()) {
            if (startsWithHeader(compressed)) {
                compressed.skipBytes(HEADER_BYTES);
            } else {
                decompressBlock(compressed.readSlice(compressed.readInt()), out);
            }
        }
    }

    private static boolean startsWithHeader(ByteBuf bytes) {
        return bytes.readableBytes() >= HEADER_BYTES && bytes.getLong(bytes.readerIndex()) == MAGIC;
    }

    private static void decompressBlock(ByteBuf block, ByteBuf out) throws IOException {
        ByteBuffer bytes = block.nioBuffer();
        int size = Snappy.uncompressedLength(bytes);
        if (size < 0 || size / MAX_EXPANSION > bytes.remaining()) {
            throw new IOException("a block claims more bytes than it could hold");
        }
        if (size > 0) {
            Codec.advance(out, Snappy.uncompress(bytes, Codec.room(out, size)));
        }
    }
}
