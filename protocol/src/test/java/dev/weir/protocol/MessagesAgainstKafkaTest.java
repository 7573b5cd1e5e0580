package dev.weir.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every version of every generated message, on random contents. */
class MessagesAgainstKafkaTest {
    private static final String ALL_TYPES = "dev.weir.protocol.MessageType#all";
    private static final int ROUNDS = Integer.getInteger("rounds", 20);

    @ParameterizedTest
    @MethodSource(ALL_TYPES)
    void readsTheSameFieldsAndWritesTheSameBytes(MessageType type) throws Exception {
        SplittableRandom random = Seeds.random(type);
        for (short version : type.versions()) {
            for (int round = 0; round < ROUNDS; round++) {
                long seed = random.nextLong();
                ApiMessage kafkas =
                        type.readWithKafka(RandomMessages.encode(type.schema(version), seed, false), version);
                ByteBuf withUnknownTags =
                        Unpooled.wrappedBuffer(RandomMessages.encode(type.schema(version), seed, true));

                Message ours = type.read(withUnknownTags, version);

                String where = type + " v" + version;
                assertEquals(0, withUnknownTags.readableBytes(), where);
                assertEquals(contents(kafkas), contents(ours), where);
                assertArrayEquals(encode(kafkas, version), Messages.toBytes(ours, version), where);
                Message again = type.read(Unpooled.wrappedBuffer(encode(kafkas, version)), version);
                assertEquals(ours, again, where);
                assertEquals(ours.hashCode(), again.hashCode(), where);
            }
        }
    }

    @ParameterizedTest
    @MethodSource(ALL_TYPES)
    void hasKafkasDefaults(MessageType type) throws Exception {
        assertThat(contents(type.newOurs())).isEqualTo(contents(type.newKafkas()));
    }

    @ParameterizedTest
    @MethodSource(ALL_TYPES)
    void dropsWhatAnOlderVersionCannotCarry(MessageType type) throws Exception {
        List<Short> versions = type.versions();
        short newest = versions.get(versions.size() - 1);
        SplittableRandom random = Seeds.random(type);
        for (short version : versions) {
            for (int round = 0; round < ROUNDS / 4; round++) {
                byte[] source = RandomMessages.encode(type.schema(newest), random.nextLong(), false);

                byte[] written = Messages.toBytes(type.read(Unpooled.wrappedBuffer(source), newest), version);

                assertArrayEquals(
                        encode(type.readWithKafka(written, version), version), written, type + " v" + version);
            }
        }
    }

    @ParameterizedTest
    @MethodSource(ALL_TYPES)
    void refusesVersionsThatKafkaDoesNotHave(MessageType type) throws Exception {
        List<Short> versions = type.versions();
        Message message = type.newOurs();
        for (int version : new int[] {versions.get(0) - 1, versions.get(versions.size() - 1) + 1}) {
            assertThatThrownBy(() -> type.read(Unpooled.wrappedBuffer(new byte[100]), (short) version))
                    .isInstanceOf(MalformedMessageException.class)
                    .hasMessageContaining("not " + version);
            assertThatThrownBy(() -> Messages.toBytes(message, (short) version))
                    .isInstanceOf(IllegalArgumentException.class);
        }
    }

    @ParameterizedTest
    @MethodSource(ALL_TYPES)
    void aTruncatedMessageIsMalformed(MessageType type) throws Exception {
        SplittableRandom random = Seeds.random(type);
        for (short version : type.versions()) {
            byte[] whole = RandomMessages.encode(type.schema(version), random.nextLong(), true);
            for (int length = 0; length < whole.length; length += 1 + length / 100) {
                // The rest is still in the buffer, past its writer index, as the next request would be.
                ByteBuf cut = Unpooled.wrappedBuffer(whole).writerIndex(length);
                assertThrows(MalformedMessageException.class, () -> type.read(cut, version));
            }
        }
    }

    @ParameterizedTest
    @MethodSource(ALL_TYPES)
    void aDamagedMessageIsMalformedOrCanBeWrittenBack(MessageType type) throws Exception {
        SplittableRandom random = Seeds.random(type);
        for (short version : type.versions()) {
            byte[] whole = RandomMessages.encode(type.schema(version), random.nextLong(), true);
            for (int round = 0; round < 10 * ROUNDS && whole.length > 0; round++) {
                Message read;
                try {
                    read = type.read(Unpooled.wrappedBuffer(Seeds.mutated(random, whole, 0)), version);
                } catch (MalformedMessageException refused) {
                    continue;
                }
                assertEquals(read, type.read(Unpooled.wrappedBuffer(Messages.toBytes(read, version)), version));
            }
        }
    }

    private static byte[] encode(ApiMessage message, short version) {
        return MessageUtil.byteBufferToArray(
                MessageUtil.toByteBufferAccessor(message, version).buffer());
    }

    /** A message of either library as maps, lists and plain values. */
    private static Object contents(Object value) throws ReflectiveOperationException {
        if (value instanceof Collection<?> elements) {
            List<Object> list = new ArrayList<>();
            for (Object element : elements) {
                list.add(contents(element));
            }
            return list;
        }
        if (value instanceof int[] ints) {
            return Arrays.stream(ints).boxed().toList();
        }
        if (value instanceof byte[] bytes) {
            return ByteBuffer.wrap(bytes);
        }
        if (value instanceof Uuid id) {
            return new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits());
        }
        if (value instanceof MemoryRecords records) {
            return records.buffer();
        }
        if (value instanceof BufferRecords records) {
            return records.buffer().nioBuffer();
        }
        return value == null || value.getClass().getName().startsWith("java.") ? value : fields(value);
    }

    private static Map<String, Object> fields(Object struct) throws ReflectiveOperationException {
        Map<String, Object> fields = new TreeMap<>();
        for (Field field : struct.getClass().getDeclaredFields()) {
            // Kafka's private fields are its own bookkeeping.
            if (!Modifier.isStatic(field.getModifiers()) && !Modifier.isPrivate(field.getModifiers())) {
                field.setAccessible(true);
                fields.put(field.getName(), contents(field.get(struct)));
            }
        }
        return fields;
    }
}
