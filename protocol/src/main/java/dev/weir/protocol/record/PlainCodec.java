package dev.weir.protocol.record;

import java.nio.ByteBuffer;

/** No compression: a copy. */
final class PlainCodec implements Codec {
    @Override
    public void compress(ByteBuffer in, int level, Scratch out) {
        out.write(in);
    }

    @Override
    public void decompress(ByteBuffer in, Scratch out) {
        out.write(in);
    }
}
