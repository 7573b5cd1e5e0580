package dev.weir.protocol.record;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/** RFC 1952 around the JDK's deflate. The JDK's gzip streams need heap arrays and a new context for each batch. */
final class GzipCodec implements Codec {
    private static final byte[] HEADER = {0x1F, (byte) 0x8B, Deflater.DEFLATED, 0, 0, 0, 0, 0, 0, (byte) 0xFF};
    private static final int TRAILER_BYTES = 8;
    private static final int HAS_HEADER_CHECKSUM = 0x02;
    private static final int HAS_EXTRA = 0x04;
    private static final int HAS_NAME = 0x08;
    private static final int HAS_COMMENT = 0x10;

    private final CRC32 checksum = new CRC32();
    private final Inflater inflater = new Inflater(true);
    private @Nullable Deflater deflater;

    @Override
    public void compress(ByteBuffer in, int level, Scratch out) {
        if (deflater == null) {
            deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true);
        }
        int size = in.remaining();
        int contentChecksum = checksumOf(in.duplicate());
        out.write(ByteBuffer.wrap(HEADER));
        deflater.reset();
        deflater.setLevel(level == Compression.DEFAULT_LEVEL ? Deflater.DEFAULT_COMPRESSION : level);
        deflater.setInput(in);
        deflater.finish();
        while (!deflater.finished()) {
            out.commit(deflater.deflate(out.room(Scratch.STEP_BYTES)));
        }
        out.room(TRAILER_BYTES).putInt(Integer.reverseBytes(contentChecksum)).putInt(Integer.reverseBytes(size));
        out.commit(TRAILER_BYTES);
    }

    @Override
    public void decompress(ByteBuffer in, Scratch out) throws IOException {
        in.order(ByteOrder.LITTLE_ENDIAN);
        do {
            int start = out.size();
            readHeader(in);
            inflate(in, out);
            if (in.getInt() != checksumOf(out.contents().position(start)) || in.getInt() != out.size() - start) {
                throw new IOException("the trailer does not match the content");
            }
        } while (in.hasRemaining());
    }

    private void readHeader(ByteBuffer in) throws IOException {
        int start = in.position();
        if (in.get() != HEADER[0] || in.get() != HEADER[1] || in.get() != HEADER[2]) {
            throw new IOException("the magic number is wrong");
        }
        int flags = in.get();
        Codec.take(in, start + HEADER.length - in.position());
        if ((flags & HAS_EXTRA) != 0) {
            Codec.take(in, Short.toUnsignedInt(in.getShort()));
        }
        for (int texts = Integer.bitCount(flags & (HAS_NAME | HAS_COMMENT)); texts > 0; ) {
            if (in.get() == 0) {
                texts--;
            }
        }
        if ((flags & HAS_HEADER_CHECKSUM) != 0) {
            short expected = (short) checksumOf(in.slice(start, in.position() - start));
            if (in.getShort() != expected) {
                throw new IOException("the header's checksum is wrong");
            }
        }
    }

    private void inflate(ByteBuffer in, Scratch out) throws IOException {
        inflater.reset();
        inflater.setInput(in);
        try {
            while (!inflater.finished()) {
                int bytes = inflater.inflate(out.room(Scratch.STEP_BYTES));
                if (bytes == 0 && !inflater.finished()) {
                    throw new IOException("the data ends early");
                }
                out.commit(bytes);
            }
        } catch (DataFormatException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private int checksumOf(ByteBuffer bytes) {
        checksum.reset();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }

    @Override
    public void close() {
        inflater.end();
        if (deflater != null) {
            deflater.end();
        }
    }
}
