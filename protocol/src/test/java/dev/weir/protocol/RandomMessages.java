package dev.weir.protocol;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.RawTaggedField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;

/** Makes up the bytes of a message from Kafka's own description of it, with none of our code involved. */
final class RandomMessages {
    private final SplittableRandom random;
    private final boolean withUnknownTags;

    private RandomMessages(long seed, boolean withUnknownTags) {
        this.random = new SplittableRandom(seed);
        this.withUnknownTags = withUnknownTags;
    }

    /** One seed gives the same known fields, with unknown tagged fields or without. */
    static byte[] encode(Schema schema, long seed, boolean withUnknownTags) {
        Struct struct = new RandomMessages(seed, withUnknownTags).struct(schema);
        ByteBuffer bytes = ByteBuffer.allocate(struct.sizeOf());
        struct.writeTo(bytes);
        return bytes.array();
    }

    private Struct struct(Schema schema) {
        Struct struct = new Struct(schema);
        for (BoundField field : schema.fields()) {
            struct.set(field, value(field.def.type));
        }
        return struct;
    }

    private Object value(Type type) {
        if (type.isNullable() && random.nextInt(4) == 0) {
            return null;
        }
        if (type instanceof Schema schema) {
            return struct(schema);
        }
        if (type instanceof TaggedFields tagged) {
            return taggedFields(tagged);
        }
        if (type.isArray()) {
            Type element = type.arrayElementType().orElseThrow();
            return Stream.generate(() -> value(element))
                    .limit(random.nextInt(4))
                    .toArray();
        }
        return switch (type.toString().replaceAll("COMPACT_|NULLABLE_", "")) {
            case "BOOLEAN" -> random.nextBoolean();
            case "INT8" -> (byte) number();
            case "INT16" -> (short) number();
            case "UINT16" -> (int) number() & 0xFFFF;
            case "INT32" -> (int) number();
            case "INT64" -> number();
            case "FLOAT64" -> random.nextDouble();
            case "UUID" -> new Uuid(number(), number());
            case "STRING" -> text();
            case "BYTES" -> ByteBuffer.wrap(Seeds.bytes(random, length()));
            case "RECORDS" -> MemoryRecords.readableRecords(ByteBuffer.wrap(Seeds.bytes(random, 20 * length())));
            default -> throw new AssertionError("No random values for " + type);
        };
    }

    private Map<Integer, Object> taggedFields(TaggedFields type) {
        TreeMap<Integer, Object> values = new TreeMap<>();
        new TreeMap<>(type.fields()).forEach((tag, field) -> {
            if (random.nextBoolean()) {
                values.put(tag, value(field.type));
            }
        });
        RawTaggedField unknown = new RawTaggedField(random.nextInt(100, 20_000), Seeds.bytes(random, length()));
        if (random.nextBoolean() && withUnknownTags) {
            values.put(unknown.tag(), unknown);
        }
        return values;
    }

    /** Often 0 or -1, which are the defaults that make a tagged field vanish. */
    private long number() {
        return random.nextBoolean() ? random.nextLong() : random.nextInt(-1, 1);
    }

    /** Sometimes over 127, where a varint needs a second byte. */
    private int length() {
        return random.nextInt(10) == 0 ? random.nextInt(120, 200) : random.nextInt(6);
    }

    private String text() {
        int[] alphabet = "abcXYZ.-é€𝄞".codePoints().toArray();
        StringBuilder text = new StringBuilder();
        random.ints(length(), 0, alphabet.length).forEach(index -> text.appendCodePoint(alphabet[index]));
        return text.toString();
    }
}
