package dev.weir.protocol.record;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Each thread keeps its native contexts, which cost more to make than a small batch does to process. */
final class ZstdCodec implements Codec {
    private static final int MIN_STEP_BYTES = 32 << 10;
    private static final ThreadLocal<ZstdCompressCtx> COMPRESSOR = ThreadLocal.withInitial(ZstdCompressCtx::new);
    private static final ThreadLocal<ZstdDecompressCtx> DECOMPRESSOR = ThreadLocal.withInitial(ZstdDecompressCtx::new);

    @Override
    public void compress(ByteBuf plain, ByteBuf out, int level) {
        ByteBuffer room = Codec.room(out, Math.toIntExact(Zstd.compressBound(plain.readableBytes())));
        Codec.advance(out, COMPRESSOR.get().setLevel(level).compress(room, plain.nioBuffer()));
    }

    @Override
    public void decompress(ByteBuf compressed, ByteBuf out) throws IOException {
        ZstdDecompressCtx context = DECOMPRESSOR.get();
        context.reset();
        ByteBuffer source = compressed.nioBuffer();
        boolean frameEnded = false;
        while (source.hasRemaining() || !frameEnded) {
            int step = Math.min(out.maxWritableBytes(), Math.max(MIN_STEP_BYTES, out.writableBytes()));
            ByteBuffer room = Codec.room(out, Math.max(1, step));
            frameEnded = context.decompressDirectByteBufferStream(room, source);
            Codec.advance(out, step - room.remaining());
            if (!frameEnded && !source.hasRemaining() && room.hasRemaining()) {
                throw new IOException("it ends inside a frame");
            }
        }
    }
}
