package dev.weir.protocol;

import io.netty.buffer.ByteBuf;

/** Records that are the readable bytes of a buffer. {@link Records} says who releases it. */
public record BufferRecords(ByteBuf buffer) implements Records {
    @Override
    public int sizeInBytes() {
        return buffer.readableBytes();
    }

    @Override
    public void release() {
        buffer.release();
    }

    @Override
    public String toString() {
        return sizeInBytes() + " bytes of records";
    }
}
