package dev.weir.broker.controller.decision;

import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.History;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.broker.metadata.RetiredEpochs;
import dev.weir.broker.metadata.ShardRoom;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The next state of one shard. It copies a part of the state before when that is first changed, and only then. */
public final class ShardDraft {
    private final ShardState base;

    /** The lists behind the topics whose partitions have changed, so that each further change takes constant time. */
    private final Map<UUID, List<PartitionState>> ownPartitions = new HashMap<>();

    private final List<PlacedReplica> newOrders = new ArrayList<>();
    private final Set<UUID> reservedForMoves = new HashSet<>();
    private SortedMap<Integer, BrokerRecord> brokers;
    private Map<String, TopicState> topics;
    private boolean ownsTopics;
    private @Nullable Index index;
    private List<PlacedReplica> orders;
    private RetiredEpochs retiredEpochs;
    private Map<Integer, Map<String, String>> brokerSettings;
    private long nextProducerId;
    private long usedBytes = -1;
    private boolean changed;

    private record Index(Map<UUID, String> byId, Map<String, String> byUnifiedName) {
        void add(TopicState topic) {
            byId.put(topic.id(), topic.name());
            byUnifiedName.put(unified(topic.name()), topic.name());
        }
    }

    ShardDraft(ShardState base) {
        this.base = base;
        brokers = base.brokers();
        topics = base.topics();
        orders = base.deletionOrders();
        retiredEpochs = base.retiredEpochs();
        brokerSettings = base.brokerSettings();
        nextProducerId = base.nextProducerId();
    }

    public boolean isChanged() {
        return changed;
    }

    /** The state as drafted. Changing the draft any further spoils it. */
    public ShardState build(String clusterId, History history) {
        List<PlacedReplica> allOrders = new ArrayList<>(orders);
        allOrders.addAll(newOrders);
        return new ShardState(
                clusterId, history, brokers, topics, allOrders, retiredEpochs, brokerSettings, nextProducerId);
    }

    public SortedMap<Integer, BrokerRecord> brokers() {
        return brokers;
    }

    ShardState snapshot() {
        return changed ? build(base.clusterId(), base.history()) : base;
    }

    long revision() {
        return base.history().revision();
    }

    /** Returns whether that is a change. */
    boolean putBroker(BrokerRecord broker) {
        if (broker.equals(brokers.get(broker.info().id()))) {
            return false;
        }
        brokers = new TreeMap<>(brokers);
        brokers.put(broker.info().id(), broker);
        changed = true;
        return true;
    }

    Collection<TopicState> topics() {
        return topics.values();
    }

    @Nullable
    TopicState topic(String name) {
        return topics.get(name);
    }

    @Nullable
    TopicState topic(UUID id) {
        String name = index().byId().get(id);
        return name == null ? null : topics.get(name);
    }

    /** The topic whose name differs from this one only in '.' and '_'. */
    @Nullable
    String lookalikeOf(String name) {
        return index().byUnifiedName().get(unified(name));
    }

    /** The visitor may change partitions. */
    void forEachPartition(Draft.PartitionVisitor visitor) {
        for (TopicState topic : topics.values()) {
            for (int i = 0; i < topic.partitions().size(); i++) {
                visitor.visit(topic, i, topic.partitions().get(i));
            }
        }
    }

    void putTopic(TopicState topic) {
        ownPartitions.remove(topic.id());
        ownTopics().put(topic.name(), topic);
        if (index != null) {
            index.add(topic);
        }
    }

    /** Orders every replica deleted, in the same write. */
    void removeTopic(TopicState topic) {
        for (int i = 0; i < topic.partitions().size(); i++) {
            orderDeletions(topic, i, topic.partitions().get(i).replicas());
        }
        retiredEpochs = retiredEpochs.retire(topic);
        ownTopics().remove(topic.name());
        if (index != null) {
            index.byId().remove(topic.id());
            index.byUnifiedName().remove(unified(topic.name()));
        }
    }

    /** Orders the replicas that it drops deleted, in the same write. The topic must be as this draft has it now. */
    void putPartition(TopicState topic, int partition, PartitionState next) {
        List<Integer> replicas = topic.partitions().get(partition).replicas();
        if (!next.replicas().containsAll(replicas)) {
            orderDeletions(topic, partition, PartitionChange.without(replicas, next.replicas()));
        }
        List<PartitionState> own = ownPartitions.get(topic.id());
        if (own == null) {
            own = new ArrayList<>(topic.partitions());
            putTopic(new TopicState(topic.name(), topic.id(), topic.config(), Collections.unmodifiableList(own)));
            ownPartitions.put(topic.id(), own);
        }
        own.set(partition, next);
    }

    void removeOrders(Set<PlacedReplica> carriedOut) {
        List<PlacedReplica> left =
                orders.stream().filter(order -> !carriedOut.contains(order)).toList();
        changed |= left.size() < orders.size();
        orders = left;
    }

    int firstEpoch(String topic) {
        return retiredEpochs.firstEpoch(topic);
    }

    Map<String, String> brokerSettings(int brokerId) {
        return brokerSettings.getOrDefault(brokerId, Map.of());
    }

    void putBrokerSettings(int brokerId, Map<String, String> settings) {
        brokerSettings = new TreeMap<>(brokerSettings);
        brokerSettings.compute(brokerId, (_, _) -> settings.isEmpty() ? null : settings);
        changed = true;
    }

    /** Returns the first of them. */
    long takeProducerIds(int count) {
        changed = true;
        nextProducerId += count;
        return nextProducerId - count;
    }

    /** Makes sure of room for new replicas, and once for each topic, for its name in the orders that moves leave. */
    void reserveForMove(TopicState topic, long replicaBytes) {
        reserve(replicaBytes + (reservedForMoves.contains(topic.id()) ? 0 : ShardRoom.forName(topic.name())));
        reservedForMoves.add(topic.id());
    }

    /** Makes sure of room for something that is about to be added. */
    void reserve(long bytes) {
        if (bytes <= 0) {
            return;
        }
        if (usedBytes < 0) {
            usedBytes = ShardRoom.usedBy(snapshot());
        }
        if (usedBytes + bytes > ShardRoom.BYTES) {
            throw new ApiException(
                    ErrorCode.POLICY_VIOLATION,
                    "This needs " + bytes + " bytes of cluster state, and its shard has "
                            + Math.max(0, ShardRoom.BYTES - usedBytes) + " of " + ShardRoom.BYTES
                            + " left. A topic's name picks one of " + ShardState.COUNT + " shards.");
        }
        usedBytes += bytes;
    }

    private void orderDeletions(TopicState topic, int partition, List<Integer> brokerIds) {
        for (int brokerId : brokerIds) {
            newOrders.add(PlacedReplica.of(topic, partition, brokerId));
        }
    }

    private Map<String, TopicState> ownTopics() {
        if (!ownsTopics) {
            topics = new HashMap<>(topics);
            ownsTopics = true;
            changed = true;
        }
        return topics;
    }

    private Index index() {
        if (index == null) {
            index = new Index(new HashMap<>(), new HashMap<>());
            topics.values().forEach(index::add);
        }
        return index;
    }

    private static String unified(String name) {
        return name.replace('.', '_');
    }
}
