package dev.weir.protocol.record;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * One compression format, with the native context that it reuses, for one thread at a time. Input is the remaining bytes
 * of a direct buffer, which is the codec's to move through.
 */
interface Codec extends AutoCloseable {
    void compress(ByteBuffer in, int level, Scratch out) throws IOException;

    /** Throws {@link IOException} or {@link java.nio.BufferUnderflowException} if the input is not in this format. */
    void decompress(ByteBuffer in, Scratch out) throws IOException;

    @Override
    default void close() {}

    /** The next bytes of a buffer, as a view. */
    static ByteBuffer take(ByteBuffer in, int length) throws IOException {
        if (length < 0 || length > in.remaining()) {
            throw new IOException("a block of " + length + " bytes has only " + in.remaining());
        }
        ByteBuffer block = in.slice(in.position(), length);
        in.position(in.position() + length);
        return block;
    }
}
