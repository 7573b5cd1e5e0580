package dev.weir.broker.metadata;

import dev.weir.protocol.Varints;
import java.util.Map;

/**
 * How much of a shard things take up. Each is counted at the most that it can grow to without anyone asking, by
 * elections or by turning into deletion orders, so that a full shard refuses new topics and never a failover.
 */
public final class ShardRoom {
    /** What topics, orders and settings may take. The rest of a shard is for its history and broker records. */
    public static final int BYTES = MetadataStore.MAX_SHARD_BYTES - 100_000;

    private static final int PARTITION_BYTES = 12;
    private static final int NAME_OVERHEAD_BYTES = 26;
    private static final int SETTING_OVERHEAD_BYTES = 6;

    private ShardRoom() {}

    public static long usedBy(ShardState shard) {
        long bytes = PlacedReplica.pack(shard.deletionOrders()).length;
        for (Map<String, String> settings : shard.brokerSettings().values()) {
            bytes += SETTING_OVERHEAD_BYTES + forSettings(settings);
        }
        for (TopicState topic : shard.topics().values()) {
            bytes += forName(topic.name()) + forSettings(topic.config());
            boolean moving = false;
            for (PartitionState partition : topic.partitions()) {
                bytes += PARTITION_BYTES;
                for (int i = 0; i < partition.replicas().size(); i++) {
                    bytes += forReplica(
                            partition.replicas().get(i), partition.generations().get(i));
                }
                moving |= partition.isMoving();
            }
            // The orders that a move leaves behind repeat the topic's name.
            bytes += moving ? forName(topic.name()) : 0;
        }
        return bytes;
    }

    public static int forName(String topic) {
        return NAME_OVERHEAD_BYTES + topic.length();
    }

    public static long forSettings(Map<String, String> settings) {
        long bytes = 0;
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            bytes += SETTING_OVERHEAD_BYTES + setting.getKey().length() + ShardCodec.bytesOf(setting.getValue()).length;
        }
        return bytes;
    }

    /** For new partitions, on brokers whose ids are at most the given one. */
    public static long forPartitions(int partitions, int copies, int highestBrokerId) {
        return partitions * (PARTITION_BYTES + (long) copies * forReplica(highestBrokerId, 0));
    }

    /** A signed varint is never shorter than the unsigned one that is written. */
    public static int forReplica(int brokerId, int generation) {
        return Varints.sizeOfSigned(brokerId) + Varints.sizeOfSigned(generation) + 1;
    }
}
