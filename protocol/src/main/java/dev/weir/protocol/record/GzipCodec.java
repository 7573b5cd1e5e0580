package dev.weir.protocol.record;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

final class GzipCodec implements Codec {
    private static final int STREAM_BUFFER_BYTES = 4 << 10;
    private static final ThreadLocal<byte[]> PIECE = ThreadLocal.withInitial(() -> new byte[32 << 10]);

    @Override
    public void compress(ByteBuf plain, ByteBuf out, int level) throws IOException {
        byte[] piece = PIECE.get();
        try (OutputStream gzip = new LevelledStream(new ByteBufOutputStream(out), level)) {
            while (plain.isReadable()) {
                int bytes = Math.min(piece.length, plain.readableBytes());
                plain.readBytes(piece, 0, bytes);
                gzip.write(piece, 0, bytes);
            }
        }
    }

    @Override
    public void decompress(ByteBuf compressed, ByteBuf out) throws IOException {
        byte[] piece = PIECE.get();
        try (InputStream gzip = new GZIPInputStream(new ByteBufInputStream(compressed), STREAM_BUFFER_BYTES)) {
            for (int bytes = gzip.read(piece); bytes >= 0; bytes = gzip.read(piece)) {
                Codec.room(out, bytes).put(piece, 0, bytes);
                Codec.advance(out, bytes);
            }
        }
    }

    private static final class LevelledStream extends GZIPOutputStream {
        LevelledStream(OutputStream out, int level) throws IOException {
            super(out, STREAM_BUFFER_BYTES);
            if (level != 0) {
                def.setLevel(level);
            }
        }
    }
}
