package dev.weir.protocol;

import dev.weir.protocol.message.ConsumerProtocolAssignment;
import dev.weir.protocol.message.ConsumerProtocolSubscription;
import dev.weir.protocol.message.RequestHeader;
import dev.weir.protocol.message.ResponseHeader;
import dev.weir.protocol.sample.message.GroupMetadataKey;
import dev.weir.protocol.sample.message.GroupMetadataValue;
import dev.weir.protocol.sample.message.OffsetCommitKey;
import dev.weir.protocol.sample.message.OffsetCommitValue;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.types.Schema;

/** One of our generated classes, beside Kafka's class for the same schema. */
record MessageType(String ourName, BiFunction<ByteBuf, Short, Message> reader, String kafkaName) {
    private static final String OURS = "dev.weir.protocol.message.";
    private static final String SAMPLES = "dev.weir.protocol.sample.message.";
    private static final String CLIENTS = "org.apache.kafka.common.message.";
    private static final String COORDINATOR = "org.apache.kafka.coordinator.group.generated.";

    static List<MessageType> all() {
        List<MessageType> types = new ArrayList<>();
        for (ApiKey api : ApiKey.values()) {
            types.add(withDataSuffix(api.title() + "Request", api::readRequest));
            types.add(withDataSuffix(api.title() + "Response", api::readResponse));
        }
        types.add(withDataSuffix("RequestHeader", RequestHeader::read));
        types.add(withDataSuffix("ResponseHeader", ResponseHeader::read));
        types.add(of(OURS, CLIENTS, "ConsumerProtocolAssignment", ConsumerProtocolAssignment::read));
        types.add(of(OURS, CLIENTS, "ConsumerProtocolSubscription", ConsumerProtocolSubscription::read));
        types.add(of(SAMPLES, COORDINATOR, "GroupMetadataKey", GroupMetadataKey::read));
        types.add(of(SAMPLES, COORDINATOR, "GroupMetadataValue", GroupMetadataValue::read));
        types.add(of(SAMPLES, COORDINATOR, "OffsetCommitKey", OffsetCommitKey::read));
        types.add(of(SAMPLES, COORDINATOR, "OffsetCommitValue", OffsetCommitValue::read));
        return types;
    }

    private static MessageType withDataSuffix(String name, BiFunction<ByteBuf, Short, Message> reader) {
        return new MessageType(OURS + name, reader, CLIENTS + name + "Data");
    }

    private static MessageType of(
            String ourPackage, String kafkaPackage, String name, BiFunction<ByteBuf, Short, Message> reader) {
        return new MessageType(ourPackage + name, reader, kafkaPackage + name);
    }

    Message read(ByteBuf bytes, short version) {
        return reader.apply(bytes, version);
    }

    Message newOurs() throws ReflectiveOperationException {
        return Class.forName(ourName).asSubclass(Message.class).getConstructor().newInstance();
    }

    ApiMessage newKafkas() throws ReflectiveOperationException {
        return Class.forName(kafkaName)
                .asSubclass(ApiMessage.class)
                .getConstructor()
                .newInstance();
    }

    ApiMessage readWithKafka(byte[] bytes, short version) throws ReflectiveOperationException {
        ApiMessage message = newKafkas();
        message.read(new ByteBufferAccessor(ByteBuffer.wrap(bytes)), version);
        return message;
    }

    /** The versions that Kafka has, oldest first. */
    List<Short> versions() throws ReflectiveOperationException {
        ApiMessage message = newKafkas();
        return IntStream.rangeClosed(message.lowestSupportedVersion(), message.highestSupportedVersion())
                .mapToObj(version -> (short) version)
                .toList();
    }

    Schema schema(short version) throws ReflectiveOperationException {
        return (Schema) Class.forName(kafkaName).getField("SCHEMA_" + version).get(null);
    }

    @Override
    public String toString() {
        return ourName.substring(ourName.lastIndexOf('.') + 1);
    }
}
