package dev.weir.broker.controller.decision;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.TopicSettings;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.placement.Partition;
import dev.weir.placement.Plan;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The topics in which brokers keep their own records: how they are made, protected, and given more copies. */
public final class InternalTopics {
    private static final List<String> NAMES = List.of(TopicState.CONSUMER_OFFSETS, TopicState.TRANSACTION_STATE);
    private static final String COMPACT = "compact";

    private InternalTopics() {}

    /** Starts moves that add copies, where a partition has too few and there are brokers to take them. */
    public static void grow(Draft draft) {
        for (String name : NAMES) {
            TopicState topic = draft.topic(name);
            if (topic != null) {
                grow(draft, topic);
            }
        }
    }

    static Placement placement(Draft draft, String name) {
        BrokerConfig config = draft.config();
        int clusterSize = config.get(BrokerSettings.CLUSTER_SIZE)
                .orElse(draft.shardOf(name).brokers().size());
        int copies = Math.clamp(clusterSize, 1, config.get(BrokerSettings.OFFSETS_TOPIC_REPLICATION_FACTOR));
        return new Placement.Planned(config.get(BrokerSettings.OFFSETS_TOPIC_NUM_PARTITIONS), copies);
    }

    static Map<String, String> settings(Draft draft, Map<String, String> given) {
        Map<String, String> settings = new TreeMap<>();
        settings.put(TopicSettings.CLEANUP_POLICY.key(), COMPACT);
        settings.put(TopicSettings.COMPRESSION_TYPE.key(), "producer");
        settings.put(
                TopicSettings.SEGMENT_BYTES.key(),
                draft.config().get(BrokerSettings.OFFSETS_TOPIC_SEGMENT_BYTES).toString());
        settings.putAll(given);
        checkSettings(settings);
        return settings;
    }

    static void checkSettings(Map<String, String> settings) {
        if (!COMPACT.equals(settings.get(TopicSettings.CLEANUP_POLICY.key()))) {
            throw new ApiException(
                    ErrorCode.INVALID_CONFIG,
                    "An internal topic must keep cleanup.policy=compact, or it would lose live records");
        }
    }

    static void refuse(TopicState topic, String action) {
        if (TopicState.isInternal(topic.name())) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, topic.name() + " is internal, and cannot be " + action);
        }
    }

    private static void grow(Draft draft, TopicState topic) {
        ShardDraft shard = draft.shardOf(topic.name());
        long open = shard.brokers().values().stream()
                .filter(broker -> broker.alive() && !broker.cordoned())
                .count();
        int copies = (int) Math.min(open, draft.config().get(BrokerSettings.OFFSETS_TOPIC_REPLICATION_FACTOR));
        List<Partition> tooFew = new ArrayList<>();
        for (int index = 0; index < topic.partitions().size(); index++) {
            PartitionState partition = topic.partitions().get(index);
            if (partition.copies() < copies && partition.hasLeader() && !partition.isMoving()) {
                tooFew.add(new Partition(topic.name(), index, partition.replicas(), 0));
            }
        }
        if (!tooFew.isEmpty()) {
            Plan plan = Assignments.planner(shard).changeReplicationFactor(tooFew, Map.of(topic.name(), copies));
            plan.moves()
                    .forEach(move -> Moves.start(draft, topic, move.partition().index(), move.target()));
        }
    }
}
