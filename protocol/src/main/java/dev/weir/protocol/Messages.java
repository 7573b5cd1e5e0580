package dev.weir.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Conversions of whole messages. */
public final class Messages {
    private Messages() {}

    /** Encodes a small message on the heap, without a frame. Any records in it must be {@link BufferRecords}. */
    public static byte[] toBytes(Message message, short version) {
        ByteBuf bytes = Unpooled.buffer();
        write(message, version, bytes);
        return ByteBufUtil.getBytes(bytes);
    }

    /** Appends a message to a buffer, without a frame. Any records in it must be {@link BufferRecords}. */
    public static void write(Message message, short version, ByteBuf destination) {
        message.write(MessageWriter.copyingInto(destination), version);
    }

    /** The text of a generated structure. Bytes are shown by their number only: they may be large, or secret. */
    public static String describe(String type, @Nullable Object... namesAndValues) {
        StringJoiner text = new StringJoiner(", ", type + "(", ")");
        for (int i = 0; i < namesAndValues.length; i += 2) {
            text.add(namesAndValues[i] + "=" + describeValue(namesAndValues[i + 1]));
        }
        return text.toString();
    }

    static String unknownVersion(String message, short version, short lowest, short highest) {
        return message + " has versions " + lowest + " to " + highest + ", not " + version;
    }

    private static String describeValue(@Nullable Object value) {
        if (value instanceof byte[] bytes) {
            return bytes.length + " bytes";
        }
        if (value instanceof int[] ints) {
            return Arrays.toString(ints);
        }
        if (value instanceof long[] longs) {
            return Arrays.toString(longs);
        }
        return value instanceof UUID id ? Uuids.toString(id) : String.valueOf(value);
    }
}
