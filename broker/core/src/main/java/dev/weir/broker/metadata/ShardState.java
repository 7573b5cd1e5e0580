package dev.weir.broker.metadata;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.UUID;

/**
 * The content of one shard. A topic lies whole in the shard that its name picks, so every decision about it is one
 * compare-and-swap. Nothing in it is changed once it is built.
 *
 * @param clusterId empty in a shard that was never written
 * @param deletionOrders each kept until its broker confirms it
 * @param brokerSettings what was altered at run time, by broker id; only in the root shard
 * @param nextProducerId the first that no broker has reserved; only in the root shard
 */
public record ShardState(
        String clusterId,
        History history,
        SortedMap<Integer, BrokerRecord> brokers,
        Map<String, TopicState> topics,
        List<PlacedReplica> deletionOrders,
        RetiredEpochs retiredEpochs,
        Map<Integer, Map<String, String>> brokerSettings,
        long nextProducerId) {

    /** Part of the stored format. A failover writes every shard, and each holds some tens of thousands of partitions. */
    public static final int COUNT = 16;

    /** The shard that is written first, and that holds what belongs to no topic. */
    public static final int ROOT = 0;

    public static final ShardState UNWRITTEN = empty("", History.NONE);

    public static ShardState empty(String clusterId, History history) {
        return new ShardState(
                clusterId, history, Collections.emptySortedMap(), Map.of(), List.of(), RetiredEpochs.NONE, Map.of(), 0);
    }

    /** Names that differ only in '.' and '_' may not both exist, so they share a shard. */
    public static int indexOf(String topic) {
        int mixed = topic.replace('.', '_').hashCode() * 0x9E3779B9;
        return (int) ((Integer.toUnsignedLong(mixed) * COUNT) >>> Integer.SIZE);
    }

    /** A topic's id is chosen so that it picks the same shard as its name. */
    public static int indexOf(UUID topicId) {
        return Math.floorMod(topicId.getLeastSignificantBits(), COUNT);
    }

    /** Whether the other is this shard now or at an earlier time, and not a state that the store has lost. */
    public boolean follows(ShardState other) {
        return other.history.revision() == 0
                || (clusterId.equals(other.clusterId) && history.includes(other.history.position()));
    }
}
