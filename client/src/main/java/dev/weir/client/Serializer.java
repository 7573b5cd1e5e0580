package dev.weir.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.nio.ByteBuffer;

/** Turns a key or a value into bytes, on the thread that sends it. It is not called for null. */
@FunctionalInterface
public interface Serializer<T> {
    /** The array must stay unchanged until the record's future completes. */
    byte[] serialize(T value);

    static Serializer<byte[]> bytes() {
        return value -> value;
    }

    static Serializer<String> string() {
        return value -> value.getBytes(UTF_8);
    }

    static Serializer<Buffer> buffer() {
        return Buffer::getBytes;
    }

    /** Four bytes, the highest first, as Kafka writes them. */
    static Serializer<Integer> int32() {
        return value -> ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }

    static Serializer<Long> int64() {
        return value -> ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    static Serializer<JsonObject> json() {
        return value -> value.toBuffer().getBytes();
    }
}
