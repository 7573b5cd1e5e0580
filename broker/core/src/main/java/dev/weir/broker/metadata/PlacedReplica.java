package dev.weir.broker.metadata;

import dev.weir.protocol.MessageReader;
import dev.weir.protocol.Varints;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * A replica, and the broker that it is on. Many are packed as unsigned varints, topic by topic:
 *
 * <pre>
 * topic:   name (compact string), id (16 bytes), count, replica...
 * replica: partition less the one before, broker id, generation
 * </pre>
 */
public record PlacedReplica(int brokerId, ReplicaId replica) {
    private static final Comparator<PlacedReplica> PACKED_ORDER = Comparator.<PlacedReplica, UUID>comparing(
                    placed -> placed.replica.topicId())
            .thenComparingInt(placed -> placed.replica.partition())
            .thenComparingInt(PlacedReplica::brokerId)
            .thenComparingInt(placed -> placed.replica.generation());

    /** The replica that a broker has of a partition. */
    public static PlacedReplica of(TopicState topic, int partition, int brokerId) {
        PartitionState state = topic.partitions().get(partition);
        int generation = state.generations().get(state.replicas().indexOf(brokerId));
        return new PlacedReplica(brokerId, new ReplicaId(topic.name(), topic.id(), partition, generation));
    }

    /** Their order is not kept. */
    public static byte[] pack(Collection<PlacedReplica> replicas) {
        List<PlacedReplica> sorted = replicas.stream().sorted(PACKED_ORDER).toList();
        ByteBuf out = Unpooled.buffer();
        int start = 0;
        for (int end = 1; end <= sorted.size(); end++) {
            UUID topicId = sorted.get(start).replica.topicId();
            if (end == sorted.size() || !sorted.get(end).replica.topicId().equals(topicId)) {
                packTopic(sorted.subList(start, end), out);
                start = end;
            }
        }
        return ByteBufUtil.getBytes(out);
    }

    public static List<PlacedReplica> unpack(byte[] packed) {
        ByteBuf bytes = Unpooled.wrappedBuffer(packed);
        MessageReader in = MessageReader.of(bytes);
        List<PlacedReplica> replicas = new ArrayList<>();
        while (bytes.isReadable()) {
            String topic = Objects.requireNonNull(in.readString(true, false));
            UUID topicId = in.readUuid();
            int partition = 0;
            for (int left = in.readUnsignedVarint(); left > 0; left--) {
                partition += in.readUnsignedVarint();
                int brokerId = in.readUnsignedVarint();
                ReplicaId replica = new ReplicaId(topic, topicId, partition, in.readUnsignedVarint());
                replicas.add(new PlacedReplica(brokerId, replica));
            }
            in.finish();
        }
        return List.copyOf(replicas);
    }

    private static void packTopic(List<PlacedReplica> replicas, ByteBuf out) {
        ReplicaId first = replicas.getFirst().replica;
        byte[] name = first.topic().getBytes(StandardCharsets.UTF_8);
        Varints.writeUnsigned(out, name.length + 1L);
        out.writeBytes(name);
        out.writeLong(first.topicId().getMostSignificantBits());
        out.writeLong(first.topicId().getLeastSignificantBits());
        Varints.writeUnsigned(out, replicas.size());
        int partition = 0;
        for (PlacedReplica placed : replicas) {
            Varints.writeUnsigned(out, placed.replica.partition() - partition);
            Varints.writeUnsigned(out, placed.brokerId);
            Varints.writeUnsigned(out, placed.replica.generation());
            partition = placed.replica.partition();
        }
    }
}
