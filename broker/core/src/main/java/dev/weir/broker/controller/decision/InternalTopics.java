package dev.weir.broker.controller.decision;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.TopicSettings;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.Comparator;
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
        int wanted = draft.config().get(BrokerSettings.OFFSETS_TOPIC_REPLICATION_FACTOR);
        for (String name : NAMES) {
            TopicState topic = draft.topic(name);
            for (int index = 0; topic != null && index < topic.partitions().size(); index++) {
                PartitionState partition = draft.partition(topic, index);
                if (partition.copies() < wanted && partition.hasLeader() && !partition.isMoving()) {
                    grow(draft, topic, index, wanted);
                }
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

    private static void grow(Draft draft, TopicState topic, int index, int wanted) {
        Map<Integer, BrokerRecord> brokers = draft.shardOf(topic.name()).brokers();
        List<Integer> replicas = draft.partition(topic, index).replicas();
        List<Integer> target = new ArrayList<>(replicas);
        while (target.size() < wanted) {
            List<BrokerRecord> holders = target.stream().map(brokers::get).toList();
            BrokerRecord next = brokers.values().stream()
                    .filter(broker -> broker.alive() && !broker.cordoned() && !holders.contains(broker))
                    .min(Comparator.<BrokerRecord>comparingLong(broker -> inSameRack(broker, holders))
                            .thenComparingInt(broker ->
                                    draft.loads().replicas(broker.info().id())))
                    .orElse(null);
            if (next == null) {
                break;
            }
            target.add(next.info().id());
            draft.loads().add(next.info().id(), 1, 0);
        }
        if (target.size() > replicas.size()) {
            Moves.start(draft, topic, index, target);
        }
    }

    private static long inSameRack(BrokerRecord broker, List<BrokerRecord> others) {
        String rack = broker.info().rack();
        return rack == null
                ? 0
                : others.stream()
                        .filter(other -> rack.equals(other.info().rack()))
                        .count();
    }
}
