package dev.weir.protocol.record;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;

/** One compression format. Both directions consume a direct buffer and append to another. Safe on any thread. */
interface Codec {
    /** @param level 0 for the codec's usual one */
    void compress(ByteBuf plain, ByteBuf out, int level) throws IOException;

    /** It never takes {@code out} past its largest capacity. */
    void decompress(ByteBuf compressed, ByteBuf out) throws IOException;

    /** Room for so many more bytes of output, as a view that starts at the writer index. */
    static ByteBuffer room(ByteBuf out, int bytes) {
        if (bytes < 0 || bytes > out.maxWritableBytes()) {
            throw tooLarge(out);
        }
        return out.ensureWritable(bytes).nioBuffer(out.writerIndex(), bytes);
    }

    static ApiException tooLarge(ByteBuf out) {
        return new ApiException(
                ErrorCode.MESSAGE_TOO_LARGE, "The batch is over " + out.maxCapacity() + " bytes once decompressed");
    }

    static void advance(ByteBuf out, int bytes) {
        out.writerIndex(out.writerIndex() + bytes);
    }
}
