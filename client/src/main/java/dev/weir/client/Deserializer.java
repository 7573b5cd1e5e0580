package dev.weir.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.nio.ByteBuffer;

/** Turns bytes into a key or a value, on the consumer's event loop. It is not called for null. */
@FunctionalInterface
public interface Deserializer<T> {
    /** May keep the array. What it throws makes the record undecodable. */
    T deserialize(byte[] bytes);

    static Deserializer<byte[]> bytes() {
        return bytes -> bytes;
    }

    static Deserializer<String> string() {
        return bytes -> new String(bytes, UTF_8);
    }

    static Deserializer<Buffer> buffer() {
        return Buffer::buffer;
    }

    static Deserializer<Integer> int32() {
        return bytes -> exactly(Integer.BYTES, bytes).getInt();
    }

    static Deserializer<Long> int64() {
        return bytes -> exactly(Long.BYTES, bytes).getLong();
    }

    static Deserializer<JsonObject> json() {
        return bytes -> new JsonObject(Buffer.buffer(bytes));
    }

    private static ByteBuffer exactly(int length, byte[] bytes) {
        if (bytes.length != length) {
            throw new IllegalArgumentException("Expected " + length + " bytes, but got " + bytes.length);
        }
        return ByteBuffer.wrap(bytes);
    }
}
