package dev.weir.broker.metadata;

import dev.weir.broker.config.BrokerConfig;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Makes views by hand, for tests that need no controller. Change it and build again for the next view. */
public final class ViewBuilder {
    public static final String CLUSTER_ID = "MkU3OEVBNTcwNTJENDM2Qg";
    public static final long INCARNATION = 1;

    private final Map<Integer, BrokerInfo> brokers = new TreeMap<>();
    private final Map<Integer, BrokerInfo> fenced = new TreeMap<>();
    private final Map<String, TopicState> topics = new TreeMap<>();
    private final Map<Integer, Map<String, String>> dynamicConfigs = new TreeMap<>();
    private final Map<Integer, List<ReplicaId>> deletionOrders = new TreeMap<>();
    private BrokerConfig config = BrokerConfig.of(Map.of());
    private int controllerId;

    /** A broker with one loop, whose PLAINTEXT listener is at {@code broker-<id>:9092}. */
    public static BrokerInfo broker(int id) {
        Endpoint endpoint = new Endpoint("PLAINTEXT", "broker-" + id, 9092);
        return new BrokerInfo(id, INCARNATION, new UUID(1, id), null, List.of(endpoint), endpoint, 1);
    }

    /** A new partition: all replicas in sync, the first leading under epoch 0, and the default minimum ISR. */
    public static PartitionState partition(Integer... replicas) {
        List<Integer> ids = List.of(replicas);
        List<Integer> generations = Collections.nCopies(ids.size(), 0);
        int minIsr = ids.size() >= 3 ? 2 : 1;
        return new PartitionState(
                ids, generations, ids, List.of(), ids.getFirst(), INCARNATION, 0, 0, minIsr, List.of(), List.of());
    }

    /** The id that {@link #topic(String, PartitionState...)} gives. */
    public static UUID topicId(String name) {
        return UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8));
    }

    public ViewBuilder brokers(int... ids) {
        for (int id : ids) {
            broker(broker(id));
        }
        return this;
    }

    public ViewBuilder broker(BrokerInfo broker) {
        brokers.put(broker.id(), broker);
        fenced.remove(broker.id());
        return this;
    }

    public ViewBuilder withoutBroker(int id) {
        BrokerInfo gone = brokers.remove(id);
        if (gone != null) {
            fenced.put(id, gone);
        }
        return this;
    }

    public ViewBuilder controller(int id) {
        controllerId = id;
        return this;
    }

    public ViewBuilder topic(String name, PartitionState... partitions) {
        return topic(new TopicState(name, topicId(name), Map.of(), List.of(partitions)));
    }

    public ViewBuilder topic(TopicState topic) {
        topics.put(topic.name(), topic);
        return this;
    }

    public ViewBuilder withoutTopic(String name) {
        topics.remove(name);
        return this;
    }

    /** What {@link ClusterView#config()} gives; {@link #dynamicConfig} does not change it. */
    public ViewBuilder config(BrokerConfig brokerConfig) {
        config = brokerConfig;
        return this;
    }

    public ViewBuilder dynamicConfig(int brokerId, Map<String, String> settings) {
        dynamicConfigs.put(brokerId, settings);
        return this;
    }

    public ViewBuilder deletionOrders(int brokerId, ReplicaId... replicas) {
        deletionOrders.put(brokerId, List.of(replicas));
        return this;
    }

    public ClusterView build() {
        return new FixedView(
                controllerId,
                List.copyOf(brokers.values()),
                List.copyOf(fenced.values()),
                new TreeMap<>(topics),
                Map.copyOf(dynamicConfigs),
                config,
                Map.copyOf(deletionOrders));
    }

    private record FixedView(
            int controllerId,
            List<BrokerInfo> brokers,
            List<BrokerInfo> fencedBrokers,
            Map<String, TopicState> byName,
            Map<Integer, Map<String, String>> dynamicConfigs,
            BrokerConfig config,
            Map<Integer, List<ReplicaId>> orders)
            implements ClusterView {

        @Override
        public String clusterId() {
            return CLUSTER_ID;
        }

        @Override
        public BrokerInfo broker(int id) {
            return brokers.stream()
                    .filter(broker -> broker.id() == id)
                    .findAny()
                    .orElse(null);
        }

        @Override
        public Collection<TopicState> topics() {
            return byName.values();
        }

        @Override
        public TopicState topic(String name) {
            return byName.get(name);
        }

        @Override
        public TopicState topic(UUID id) {
            return topics().stream()
                    .filter(topic -> topic.id().equals(id))
                    .findAny()
                    .orElse(null);
        }

        @Override
        public List<TopicChange> changesSince(ClusterView earlier) {
            List<TopicChange> changes = new ArrayList<>();
            for (TopicState before : earlier == null ? List.<TopicState>of() : earlier.topics()) {
                if (topic(before.id()) == null) {
                    changes.add(new TopicChange(before, null));
                }
            }
            for (TopicState after : topics()) {
                TopicState before = earlier == null ? null : earlier.topic(after.id());
                if (!after.equals(before)) {
                    changes.add(new TopicChange(before, after));
                }
            }
            return changes;
        }

        @Override
        public Map<String, String> dynamicConfig(int brokerId) {
            return dynamicConfigs.getOrDefault(brokerId, Map.of());
        }

        @Override
        public List<ReplicaId> deletionOrders(int brokerId) {
            return orders.getOrDefault(brokerId, List.of());
        }
    }
}
