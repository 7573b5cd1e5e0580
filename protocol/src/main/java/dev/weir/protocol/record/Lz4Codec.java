package dev.weir.protocol.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * One LZ4 frame of independent blocks, which is all that the Java client can read.
 *
 * <pre>
 * int32  magic                                        all little-endian
 * int8   flags, int8 largest block, [int64 content size], int8 checksum of these
 * int32  size of a block, top bit set if it is stored as it is; the block; [int32 its checksum]; and so on
 * int32  0, [int32 checksum of the content]
 * </pre>
 */
final class Lz4Codec implements Codec {
    private static final int MAGIC = 0x184D2204;
    private static final int VERSION_1_INDEPENDENT_BLOCKS = 0x60;
    private static final int HAS_BLOCK_CHECKSUMS = 0x10;
    private static final int HAS_CONTENT_SIZE = 0x08;
    private static final int HAS_CONTENT_CHECKSUM = 0x04;
    private static final int OPTIONAL_FLAGS = HAS_BLOCK_CHECKSUMS | HAS_CONTENT_SIZE | HAS_CONTENT_CHECKSUM;
    private static final int BLOCKS_OF_64_KB = 0x40;
    private static final int STORED = 0x8000_0000;
    private static final int HEADER_BYTES = 7;

    /** Kafka's default level, for which it uses the fast compressor and not the high one. */
    private static final int FAST_LEVEL = 9;

    /** At best, each byte lengthens a match by 255. */
    private static final int MAX_EXPANSION = 255;

    private static final LZ4Factory LZ4 = fastestFactory();
    private static final XXHash32 HASH = XXHashFactory.safeInstance().hash32();

    /** The library's own choice passes over the native code unless it was loaded by the system class loader. */
    private static LZ4Factory fastestFactory() {
        try {
            return LZ4Factory.nativeInstance();
        } catch (LinkageError | AssertionError noNativeLibrary) {
            return LZ4Factory.safeInstance();
        }
    }

    @Override
    public void compress(ByteBuffer in, int level, Scratch out) {
        LZ4Compressor compressor = level == Compression.DEFAULT_LEVEL || level == FAST_LEVEL
                ? LZ4.fastCompressor()
                : LZ4.highCompressor(level);
        ByteBuffer header = out.room(HEADER_BYTES).putInt(Integer.reverseBytes(MAGIC));
        int descriptor = header.position();
        header.put((byte) VERSION_1_INDEPENDENT_BLOCKS).put((byte) BLOCKS_OF_64_KB);
        header.put(descriptorChecksum(header, descriptor));
        out.commit(HEADER_BYTES);
        while (in.hasRemaining()) {
            compressBlock(compressor, in, Math.min(in.remaining(), maxBlockBytes(BLOCKS_OF_64_KB)), out);
        }
        out.room(Integer.BYTES).putInt(0);
        out.commit(Integer.BYTES);
    }

    private static void compressBlock(LZ4Compressor compressor, ByteBuffer in, int length, Scratch out) {
        int bound = compressor.maxCompressedLength(length);
        ByteBuffer room = out.room(Integer.BYTES + bound);
        int start = room.position() + Integer.BYTES;
        int size = compressor.compress(in, in.position(), length, room, start, bound);
        if (size < length) {
            room.putInt(Integer.reverseBytes(size));
        } else {
            size = length;
            room.putInt(Integer.reverseBytes(size | STORED)).put(start, in, in.position(), length);
        }
        in.position(in.position() + length);
        out.commit(Integer.BYTES + size);
    }

    @Override
    public void decompress(ByteBuffer in, Scratch out) throws IOException {
        if (in.order(ByteOrder.LITTLE_ENDIAN).getInt() != MAGIC) {
            throw new IOException("the magic number is wrong");
        }
        int descriptor = in.position();
        int flags = in.get();
        int blockSizeCode = in.get();
        if ((flags & ~OPTIONAL_FLAGS) != VERSION_1_INDEPENDENT_BLOCKS || (blockSizeCode & ~0x30) != BLOCKS_OF_64_KB) {
            throw new IOException("the frame must be of version 1, with independent blocks and no dictionary");
        }
        if ((flags & HAS_CONTENT_SIZE) != 0) {
            in.getLong();
        }
        if (descriptorChecksum(in, descriptor) != in.get()) {
            throw new IOException("the header's checksum is wrong");
        }
        for (int header = in.getInt(); (header & ~STORED) != 0; header = in.getInt()) {
            ByteBuffer block = Codec.take(in, header & ~STORED);
            if ((flags & HAS_BLOCK_CHECKSUMS) != 0 && in.getInt() != HASH.hash(block, 0, block.limit(), 0)) {
                throw new IOException("a block's checksum is wrong");
            }
            decompressBlock(block, (header & STORED) != 0, maxBlockBytes(blockSizeCode), out);
        }
        // Kafka does not verify the content's checksum either: the batch has its own.
        if (in.remaining() != ((flags & HAS_CONTENT_CHECKSUM) != 0 ? Integer.BYTES : 0)) {
            throw new IOException("the frame does not end where the batch does");
        }
    }

    private static void decompressBlock(ByteBuffer block, boolean stored, int maxBytes, Scratch out)
            throws IOException {
        int size = block.remaining();
        if (size > maxBytes) {
            throw new IOException("a block is larger than the frame allows");
        }
        if (stored) {
            out.write(block);
            return;
        }
        int bound = Math.min(maxBytes, size * MAX_EXPANSION);
        ByteBuffer room = out.room(bound);
        try {
            out.commit(LZ4.safeDecompressor().decompress(block, 0, size, room, room.position(), bound));
        } catch (LZ4Exception e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static int maxBlockBytes(int blockSizeCode) {
        return 1 << (8 + 2 * (blockSizeCode >> 4));
    }

    /** The checksum of the bytes from a start up to the buffer's position. */
    private static byte descriptorChecksum(ByteBuffer frame, int start) {
        return (byte) (HASH.hash(frame, start, frame.position() - start, 0) >> 8);
    }
}
