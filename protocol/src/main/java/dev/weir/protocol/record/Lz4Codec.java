package dev.weir.protocol.record;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * The LZ4 frame format, with independent blocks only, which is all that Kafka's Java client can read. The library's own
 * frame streams work on the heap and allocate two blocks for each batch.
 *
 * <pre>
 * int32le magic, flags, block size code, [int64le content size], header hash
 * blocks: int32le size (top bit: stored as it is), bytes, [int32le hash]
 * int32le 0, [int32le content hash]
 * </pre>
 */
final class Lz4Codec implements Codec {
    static final Lz4Codec INSTANCE = new Lz4Codec();

    private static final int MAGIC = 0x184D2204;
    private static final int VERSION_MASK = 0xC0;
    private static final int VERSION = 0x40;
    private static final int INDEPENDENT_BLOCKS = 0x20;
    private static final int BLOCK_HASHES = 0x10;
    private static final int CONTENT_SIZE = 0x08;
    private static final int CONTENT_HASH = 0x04;
    private static final int RESERVED_FLAGS = 0x03;
    private static final int SMALLEST_SIZE_CODE = 4;
    private static final int STORED = 0x80000000;
    private static final int USUAL_LEVEL = 9;
    private static final int MAX_EXPANSION = 255;

    private final LZ4Factory lz4 = LZ4Factory.fastestInstance();
    private final XXHash32 xxHash = XXHashFactory.fastestInstance().hash32();

    @Override
    public void compress(ByteBuf plain, ByteBuf out, int level) {
        // As in Kafka, the default level stands for the fast compressor.
        LZ4Compressor compressor =
                level == 0 || level == USUAL_LEVEL ? lz4.fastCompressor() : lz4.highCompressor(level);
        out.writeIntLE(MAGIC).writeByte(VERSION | INDEPENDENT_BLOCKS).writeByte(SMALLEST_SIZE_CODE << 4);
        out.writeByte(hash(out.slice(out.writerIndex() - 2, 2)) >> 8);
        while (plain.isReadable()) {
            int plainBytes = Math.min(blockBytes(SMALLEST_SIZE_CODE), plain.readableBytes());
            ByteBuf block = plain.readSlice(plainBytes);
            int sizeAt = out.writerIndex();
            ByteBuffer room = Codec.room(out.writeInt(0), compressor.maxCompressedLength(plainBytes));
            ByteBuffer source = block.nioBuffer();
            int size =
                    compressor.compress(source, source.position(), plainBytes, room, room.position(), room.remaining());
            if (size < plainBytes) {
                Codec.advance(out.setIntLE(sizeAt, size), size);
            } else {
                out.setIntLE(sizeAt, plainBytes | STORED).writeBytes(block);
            }
        }
        out.writeInt(0);
    }

    @Override
    public void decompress(ByteBuf compressed, ByteBuf out) throws IOException {
        require(compressed.readIntLE() == MAGIC, "it is not an LZ4 frame");
        int descriptorAt = compressed.readerIndex();
        int flags = compressed.readUnsignedByte();
        int sizeByte = compressed.readUnsignedByte();
        require((flags & (VERSION_MASK | RESERVED_FLAGS)) == VERSION, "its version or flags are unknown");
        require((flags & INDEPENDENT_BLOCKS) != 0, "its blocks depend on each other");
        require((sizeByte & 0x8F) == 0 && sizeByte >> 4 >= SMALLEST_SIZE_CODE, "its block size is unknown");
        compressed.skipBytes((flags & CONTENT_SIZE) != 0 ? Long.BYTES : 0);
        int headerHash = hash(compressed.slice(descriptorAt, compressed.readerIndex() - descriptorAt));
        require(compressed.readByte() == (byte) (headerHash >> 8), "its header's hash is wrong");

        int maxBlockBytes = blockBytes(sizeByte >> 4);
        for (int word = compressed.readIntLE(); (word & ~STORED) != 0; word = compressed.readIntLE()) {
            require((word & ~STORED) <= maxBlockBytes, "a block is larger than the frame allows");
            ByteBuf block = compressed.readSlice(word & ~STORED);
            require((flags & BLOCK_HASHES) == 0 || compressed.readIntLE() == hash(block), "a block's hash is wrong");
            if ((word & STORED) != 0) {
                Codec.room(out, block.readableBytes());
                out.writeBytes(block);
            } else {
                decompressBlock(block.nioBuffer(), out, maxBlockBytes);
            }
        }
        // The batch's own checksum covers the content already.
        compressed.skipBytes((flags & CONTENT_HASH) != 0 ? Integer.BYTES : 0);
        require(!compressed.isReadable(), "bytes follow the frame");
    }

    private void decompressBlock(ByteBuffer block, ByteBuf out, int maxBlockBytes) {
        ByteBuffer room = Codec.room(out, (int) Math.min(maxBlockBytes, (long) block.remaining() * MAX_EXPANSION));
        Codec.advance(
                out,
                lz4.safeDecompressor()
                        .decompress(
                                block, block.position(), block.remaining(), room, room.position(), room.remaining()));
    }

    private int hash(ByteBuf bytes) {
        return xxHash.hash(bytes.nioBuffer(), 0);
    }

    private static int blockBytes(int sizeCode) {
        return 1 << (2 * sizeCode + 8);
    }

    private static void require(boolean condition, String otherwise) throws IOException {
        if (!condition) {
            throw new IOException(otherwise);
        }
    }
}
