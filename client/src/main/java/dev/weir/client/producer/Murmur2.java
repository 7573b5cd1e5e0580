package dev.weir.client.producer;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Austin Appleby's 32-bit MurmurHash2, with the seed that Kafka's clients agree on. */
final class Murmur2 {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int SEED = 0x9747b28c;
    private static final int MIX = 0x5bd1e995;

    private Murmur2() {}

    static int hash(byte[] bytes) {
        int hash = SEED ^ bytes.length;
        int wholeWords = bytes.length & ~3;
        for (int at = 0; at < wholeWords; at += Integer.BYTES) {
            int word = (int) WORDS.get(bytes, at) * MIX;
            hash = (hash * MIX) ^ ((word ^ (word >>> 24)) * MIX);
        }
        if (wholeWords < bytes.length) {
            for (int at = wholeWords; at < bytes.length; at++) {
                hash ^= Byte.toUnsignedInt(bytes[at]) << (Byte.SIZE * (at - wholeWords));
            }
            hash *= MIX;
        }
        hash = (hash ^ (hash >>> 13)) * MIX;
        return hash ^ (hash >>> 15);
    }
}
