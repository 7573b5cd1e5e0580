package dev.weir.broker.controller.decision;

import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardRoom;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicNames;
import dev.weir.protocol.Uuids;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** Creates, grows, configures and deletes topics. Each is one change to one shard. */
public final class Topics {
    /** Kafka keeps its own state under this name, and tools take it for that. */
    private static final String RESERVED_NAME = "__cluster_metadata";

    private Topics() {}

    /** Creates a topic with the defaults, unless it exists. */
    public static void ensure(Draft draft, String name) {
        if (draft.topic(name) == null) {
            checkNewName(draft, name);
            create(draft, name, Map.of(), defaultPlacement(draft, name));
        }
    }

    public static Placement defaultPlacement(Draft draft, String name) {
        int brokers = draft.shardOf(name).brokers().size();
        return TopicState.isInternal(name)
                ? InternalTopics.placement(draft, name)
                : new Placement.Planned(
                        draft.config().get(BrokerSettings.NUM_PARTITIONS),
                        draft.config().defaultReplicationFactor(brokers));
    }

    public static void checkName(String name) {
        String flaw = TopicNames.whyInvalid(name);
        if (flaw != null) {
            throw new ApiException(ErrorCode.INVALID_TOPIC_EXCEPTION, flaw);
        }
    }

    public static void checkNewName(Draft draft, String name) {
        checkName(name);
        if (name.equals(RESERVED_NAME)) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "The name " + RESERVED_NAME + " is reserved");
        }
        if (draft.topic(name) != null) {
            throw new ApiException(ErrorCode.TOPIC_ALREADY_EXISTS, "Topic '" + name + "' already exists.");
        }
        String lookalike = draft.shardOf(name).lookalikeOf(name);
        if (lookalike != null) {
            throw new ApiException(
                    ErrorCode.INVALID_TOPIC_EXCEPTION,
                    "Topic '" + name + "' collides with '" + lookalike + "': '.' and '_' count as the same");
        }
    }

    /** The name has passed {@link #checkNewName}, and the settings are valid. */
    public static TopicState create(Draft draft, String name, Map<String, String> settings, Placement placement) {
        Map<String, String> config = TopicState.isInternal(name) ? InternalTopics.settings(draft, settings) : settings;
        long headerBytes = ShardRoom.forName(name) + ShardRoom.forSettings(config);
        TopicState empty = new TopicState(name, newId(draft, name), config, List.of());
        return add(draft, empty, Assignments.assign(draft, name, List.of(), placement, headerBytes));
    }

    public static void addPartitions(Draft draft, TopicState topic, Placement placement) {
        InternalTopics.refuse(topic, "given more partitions");
        add(draft, topic, Assignments.assign(draft, topic.name(), topic.partitions(), placement, 0));
    }

    /** The minimum ISR, and who is eligible, change in the same write as the settings. */
    public static void configure(Draft draft, TopicState topic, Map<String, String> settings) {
        if (settings.equals(topic.config())) {
            return;
        }
        if (TopicState.isInternal(topic.name())) {
            InternalTopics.checkSettings(settings);
        }
        ShardDraft shard = draft.shardOf(topic.name());
        shard.reserve(ShardRoom.forSettings(settings) - ShardRoom.forSettings(topic.config()));
        shard.putTopic(new TopicState(topic.name(), topic.id(), settings, topic.partitions()));
        for (int index = 0; index < topic.partitions().size(); index++) {
            draft.settle(topic, index);
        }
    }

    public static void delete(Draft draft, TopicState topic) {
        InternalTopics.refuse(topic, "deleted");
        draft.shardOf(topic.name()).removeTopic(topic);
    }

    private static TopicState add(Draft draft, TopicState topic, List<List<Integer>> assignments) {
        ShardDraft shard = draft.shardOf(topic.name());
        int copies = assignments.getFirst().size();
        int minIsr = Moves.effectiveMinIsr(draft.configOf(topic), copies);
        int firstEpoch = shard.firstEpoch(topic.name());
        List<Integer> generations = Collections.nCopies(copies, 0);
        List<PartitionState> partitions = new ArrayList<>(topic.partitions());
        for (List<Integer> replicas : assignments) {
            List<Integer> isr = Assignments.alive(shard, replicas);
            int leader = isr.getFirst();
            long incarnation =
                    Objects.requireNonNull(shard.brokers().get(leader)).info().incarnation();
            partitions.add(new PartitionState(
                    replicas,
                    generations,
                    isr,
                    List.of(),
                    leader,
                    incarnation,
                    firstEpoch,
                    0,
                    minIsr,
                    List.of(),
                    List.of()));
        }
        TopicState grown = new TopicState(topic.name(), topic.id(), topic.config(), List.copyOf(partitions));
        shard.putTopic(grown);
        return grown;
    }

    private static UUID newId(Draft draft, String name) {
        UUID random = Uuids.random(draft.random());
        long low = random.getLeastSignificantBits() - ShardState.indexOf(random) + ShardState.indexOf(name);
        return new UUID(random.getMostSignificantBits(), low);
    }
}
