package dev.weir.broker.simulation;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;

/** What a simulated record holds. No two records that are sent have the same. */
record Value(int producer, int sequence) {
    static Value read(ByteBuf bytes) {
        return new Value(bytes.readInt(), bytes.readInt());
    }

    byte[] toBytes(int padding) {
        return ByteBuffer.allocate(2 * Integer.BYTES + padding)
                .putInt(producer)
                .putInt(sequence)
                .array();
    }
}
