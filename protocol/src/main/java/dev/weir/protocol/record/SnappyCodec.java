package dev.weir.protocol.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.xerial.snappy.Snappy;

/**
 * Snappy, which librdkafka sends as one raw block and the Java client in xerial's framing. It writes the latter.
 *
 * <pre>
 * 8 bytes  82 'SNAPPY' 00
 * int32    version, int32 oldest compatible version
 * int32    size of a block, the block, and so on      all big-endian
 * </pre>
 */
final class SnappyCodec implements Codec {
    private static final long MAGIC = 0x82_53_4E_41_50_50_59_00L;
    private static final int VERSION = 1;
    private static final int HEADER_BYTES = 16;
    private static final int BLOCK_BYTES = 32 << 10;

    /** At best, three bytes stand for a copy of 64. */
    private static final int MAX_EXPANSION = 22;

    @Override
    public void compress(ByteBuffer in, int level, Scratch out) throws IOException {
        out.room(HEADER_BYTES).putLong(MAGIC).putInt(VERSION).putInt(VERSION);
        out.commit(HEADER_BYTES);
        while (in.hasRemaining()) {
            ByteBuffer block = Codec.take(in, Math.min(in.remaining(), BLOCK_BYTES));
            ByteBuffer room = out.room(Integer.BYTES + Snappy.maxCompressedLength(block.remaining()));
            int start = room.position();
            int size = Snappy.compress(block, room.position(start + Integer.BYTES));
            room.putInt(start, size);
            out.commit(Integer.BYTES + size);
        }
    }

    @Override
    public void decompress(ByteBuffer in, Scratch out) throws IOException {
        if (!atHeader(in)) {
            decompressBlock(in, out);
            return;
        }
        while (in.hasRemaining()) {
            if (!atHeader(in)) {
                decompressBlock(Codec.take(in, in.getInt()), out);
            } else if (Codec.take(in, HEADER_BYTES).getInt(Long.BYTES) < VERSION) {
                throw new IOException("the framing's version is not valid");
            }
        }
    }

    private static boolean atHeader(ByteBuffer in) {
        return in.remaining() >= HEADER_BYTES && in.getLong(in.position()) == MAGIC;
    }

    private static void decompressBlock(ByteBuffer block, Scratch out) throws IOException {
        // The library writes as much as the block claims, without looking at the room it is given.
        int size = Snappy.uncompressedLength(block);
        if (size < 0 || size > (long) block.remaining() * MAX_EXPANSION) {
            throw new IOException("a block claims more than it can hold");
        }
        out.checkFits(size);
        out.commit(Snappy.uncompress(block, out.room(Math.max(size, 1))));
    }
}
