package dev.weir.client.internal;

import dev.weir.protocol.MalformedMessageException;
import dev.weir.protocol.Message;
import dev.weir.protocol.Messages;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.ConsumerProtocolAssignment;
import dev.weir.protocol.message.ConsumerProtocolSubscription;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The subscriptions and assignments that the members of a consumer group exchange through their coordinator. */
public final class MemberCodec {
    public static final String PROTOCOL_TYPE = "consumer";

    /** The highest version of both. A later one only adds fields at the end. */
    private static final short VERSION = 3;

    /** What a member wants, and what it holds since which generation. */
    public record Subscription(Set<String> topics, Set<TopicPartition> owned, int generation) {}

    private MemberCodec() {}

    public static byte[] writeSubscription(Subscription subscription) {
        return versioned(new ConsumerProtocolSubscription()
                .topics(List.copyOf(new TreeSet<>(subscription.topics)))
                .generationId(subscription.generation)
                // Where the cooperative assignor of Apache's client looked for the generation before Kafka 3.4.
                .userData(ByteBuffer.allocate(Integer.BYTES)
                        .putInt(subscription.generation)
                        .array())
                .ownedPartitions(ByTopic.indexes(
                        new TreeSet<>(subscription.owned),
                        (name, indexes) -> new ConsumerProtocolSubscription.TopicPartition()
                                .topic(name)
                                .partitions(indexes))));
    }

    public static Subscription readSubscription(byte[] bytes) {
        ByteBuf in = Unpooled.wrappedBuffer(bytes);
        short version = readVersion(in);
        var read = ConsumerProtocolSubscription.read(in, version);
        Set<TopicPartition> owned = new HashSet<>();
        read.ownedPartitions.forEach(topic -> owned.addAll(ByTopic.partitions(topic.topic, topic.partitions)));
        int generation = version < 2 && read.userData != null && read.userData.length == Integer.BYTES
                ? ByteBuffer.wrap(read.userData).getInt()
                : read.generationId;
        return new Subscription(Set.copyOf(read.topics), owned, generation);
    }

    public static byte[] writeAssignment(Collection<TopicPartition> partitions) {
        return versioned(new ConsumerProtocolAssignment()
                .assignedPartitions(ByTopic.indexes(
                        partitions,
                        (name, indexes) -> new ConsumerProtocolAssignment.TopicPartition()
                                .topic(name)
                                .partitions(indexes))));
    }

    public static Set<TopicPartition> readAssignment(byte[] bytes) {
        Set<TopicPartition> partitions = new TreeSet<>();
        if (bytes.length > 0) {
            ByteBuf in = Unpooled.wrappedBuffer(bytes);
            ConsumerProtocolAssignment.read(in, readVersion(in))
                    .assignedPartitions
                    .forEach(topic -> partitions.addAll(ByTopic.partitions(topic.topic, topic.partitions)));
        }
        return partitions;
    }

    private static short readVersion(ByteBuf in) {
        if (in.readableBytes() < Short.BYTES) {
            throw new MalformedMessageException("A group member's data has no version");
        }
        return (short) Math.min(in.readShort(), VERSION);
    }

    private static byte[] versioned(Message message) {
        ByteBuf out = Unpooled.buffer().writeShort(VERSION);
        Messages.write(message, VERSION, out);
        return ByteBufUtil.getBytes(out);
    }
}
