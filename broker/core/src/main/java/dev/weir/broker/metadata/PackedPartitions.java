package dev.weir.broker.metadata;

import dev.weir.protocol.MessageReader;
import dev.weir.protocol.Varints;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A topic's partitions as unsigned varints. A replica's roles are bits of one byte, so that no election or ISR change
 * can make a partition outgrow the room that it was given. The leader's incarnation is the shard's record of it.
 *
 * <pre>
 * partition: leader epoch, version, minimum ISR, count, replica...
 * replica:   broker id, generation, roles
 * </pre>
 */
final class PackedPartitions {
    private static final int LEADER = 1;
    private static final int IN_SYNC = 1 << 1;
    private static final int ELIGIBLE = 1 << 2;
    private static final int LAST_KNOWN = 1 << 3;
    private static final int ADDING = 1 << 4;
    private static final int REMOVING = 1 << 5;

    private PackedPartitions() {}

    static byte[] pack(List<PartitionState> partitions) {
        ByteBuf out = Unpooled.buffer(16 * partitions.size());
        for (PartitionState partition : partitions) {
            Varints.writeUnsigned(out, partition.leaderEpoch());
            Varints.writeUnsigned(out, partition.version());
            Varints.writeUnsigned(out, partition.minIsr());
            Varints.writeUnsigned(out, partition.replicas().size());
            for (int i = 0; i < partition.replicas().size(); i++) {
                Integer broker = partition.replicas().get(i);
                Varints.writeUnsigned(out, broker);
                Varints.writeUnsigned(out, partition.generations().get(i));
                out.writeByte(rolesOf(broker, partition));
            }
        }
        return ByteBufUtil.getBytes(out);
    }

    /** @param earlier partitions to reuse where they have not changed */
    static List<PartitionState> unpack(
            byte[] packed, Map<Integer, BrokerRecord> brokers, List<PartitionState> earlier) {
        ByteBuf bytes = Unpooled.wrappedBuffer(packed);
        MessageReader in = MessageReader.of(bytes);
        List<PartitionState> partitions = new ArrayList<>(earlier.size());
        while (bytes.isReadable()) {
            PartitionState partition = read(in, brokers);
            in.finish();
            int index = partitions.size();
            boolean unchanged = index < earlier.size() && earlier.get(index).equals(partition);
            partitions.add(unchanged ? earlier.get(index) : partition);
        }
        return List.copyOf(partitions);
    }

    private static int rolesOf(Integer broker, PartitionState partition) {
        return (partition.leader() == broker ? LEADER : 0)
                | (partition.isr().contains(broker) ? IN_SYNC : 0)
                | (partition.eligible().contains(broker) ? ELIGIBLE : 0)
                | (partition.lastKnown().contains(broker) ? LAST_KNOWN : 0)
                | (partition.adding().contains(broker) ? ADDING : 0)
                | (partition.removing().contains(broker) ? REMOVING : 0);
    }

    private static PartitionState read(MessageReader in, Map<Integer, BrokerRecord> brokers) {
        int leaderEpoch = in.readUnsignedVarint();
        int version = in.readUnsignedVarint();
        int minIsr = in.readUnsignedVarint();
        int count = in.readUnsignedVarint();
        if (count < 1 || count > brokers.size()) {
            throw new IllegalArgumentException(
                    "a partition has " + count + " replicas on " + brokers.size() + " brokers");
        }
        Integer[] ids = new Integer[count];
        Integer[] generations = new Integer[count];
        byte[] roles = new byte[count];
        BrokerInfo leader = null;
        for (int i = 0; i < count; i++) {
            ids[i] = in.readUnsignedVarint();
            generations[i] = in.readUnsignedVarint();
            roles[i] = in.readInt8();
            BrokerRecord broker = brokers.get(ids[i]);
            if (broker == null) {
                throw new IllegalArgumentException("a replica is on broker " + ids[i] + ", which has no record");
            }
            if ((roles[i] & LEADER) != 0) {
                leader = broker.info();
            }
        }
        List<Integer> replicas = List.of(ids);
        return new PartitionState(
                replicas,
                List.of(generations),
                having(IN_SYNC, replicas, roles),
                having(ELIGIBLE, replicas, roles),
                leader == null ? PartitionState.NO_LEADER : leader.id(),
                leader == null ? -1 : leader.incarnation(),
                leaderEpoch,
                version,
                minIsr,
                having(ADDING, replicas, roles),
                having(REMOVING, replicas, roles),
                having(LAST_KNOWN, replicas, roles));
    }

    private static List<Integer> having(int role, List<Integer> replicas, byte[] roles) {
        Integer[] members = new Integer[roles.length];
        int count = 0;
        for (int i = 0; i < roles.length; i++) {
            if ((roles[i] & role) != 0) {
                members[count++] = replicas.get(i);
            }
        }
        return count == 0 ? List.of() : count == roles.length ? replicas : List.of(Arrays.copyOf(members, count));
    }
}
