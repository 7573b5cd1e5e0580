package dev.weir.protocol.record;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Zstandard frames. They are decoded as a stream, because the Java client's do not state their size. */
final class ZstdCodec implements Codec {
    private static final int MAX_KEPT_WINDOW_BYTES = 2 << 20;

    private @Nullable ZstdCompressCtx compressor;
    private @Nullable ZstdDecompressCtx decompressor;

    @Override
    public void compress(ByteBuffer in, int level, Scratch out) {
        if (compressor == null) {
            compressor = new ZstdCompressCtx();
        }
        ByteBuffer room = out.room(Math.toIntExact(Zstd.compressBound(in.remaining())));
        out.commit(compressor.setLevel(level).compress(room, in));
    }

    @Override
    public void decompress(ByteBuffer in, Scratch out) throws IOException {
        if (decompressor == null) {
            decompressor = new ZstdDecompressCtx();
        }
        decompressor.reset();
        try {
            boolean frameEnded = false;
            while (!frameEnded || in.hasRemaining()) {
                ByteBuffer room = out.room(Scratch.STEP_BYTES);
                frameEnded = decompressor.decompressDirectByteBufferStream(room, in);
                out.commit(room.position() - out.size());
                if (!frameEnded && !in.hasRemaining() && room.hasRemaining()) {
                    throw new IOException("the data ends early");
                }
            }
        } catch (ZstdException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            // The context keeps a window of what it decoded, which must not stay large while it is idle.
            if (out.size() > MAX_KEPT_WINDOW_BYTES) {
                closeDecompressor();
            }
        }
    }

    @Override
    public void close() {
        closeDecompressor();
        if (compressor != null) {
            compressor.close();
        }
    }

    private void closeDecompressor() {
        if (decompressor != null) {
            decompressor.close();
            decompressor = null;
        }
    }
}
