package dev.weir.broker.controller.decision;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.broker.metadata.ShardRoom;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.placement.Loads;
import dev.weir.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's next state, as one batch of decisions makes it. A decision that throws {@code ApiException} has changed
 * nothing. Every change to a partition passes through {@link #change}, which draws its consequences.
 */
public final class Draft {
    private final List<ShardDraft> shards;
    private final LoadCounter loadCounter;
    private final RandomGenerator random;
    private final Map<Map<String, String>, TopicConfig> topicConfigs = new HashMap<>();
    private final List<TopicPartition> electedAtRisk = new ArrayList<>();
    private BrokerConfig config;
    private @Nullable Loads loads;
    private int elections;

    public interface PartitionVisitor {
        void visit(TopicState topic, int index, PartitionState partition);
    }

    /** @param config the controller's own settings */
    public Draft(List<ShardState> states, BrokerConfig config, LoadCounter loadCounter, RandomGenerator random) {
        this.shards = states.stream().map(ShardDraft::new).toList();
        this.loadCounter = loadCounter;
        this.random = random;
        this.config = config.withDynamic(brokerSettings(ClusterView.ALL_BROKERS), Map.of());
    }

    /** A draft to try things on and throw away, before this one changes again. */
    public Draft scratch() {
        return new Draft(shards.stream().map(ShardDraft::snapshot).toList(), config, new LoadCounter(), random);
    }

    public List<ShardDraft> shards() {
        return shards;
    }

    /** The controller's settings, under those altered for all brokers. */
    public BrokerConfig config() {
        return config;
    }

    /** Whether a broker has seen shards that are newer than those that this draft began with. */
    public boolean isBehind(long[] revisions) {
        for (int i = 0; i < revisions.length; i++) {
            if (shards.get(i).revision() < revisions[i]) {
                return true;
            }
        }
        return false;
    }

    public List<TopicState> topics() {
        return shards.stream().flatMap(shard -> shard.topics().stream()).toList();
    }

    public @Nullable TopicState topic(String name) {
        return shardOf(name).topic(name);
    }

    public @Nullable TopicState topic(UUID id) {
        return shards.get(ShardState.indexOf(id)).topic(id);
    }

    /** The visitor may change partitions. */
    public void forEachPartition(PartitionVisitor visitor) {
        shards.forEach(shard -> shard.forEachPartition(visitor));
    }

    public boolean isRegistered(int brokerId) {
        return root().brokers().containsKey(brokerId);
    }

    public Map<String, String> brokerSettings(int brokerId) {
        return root().brokerSettings(brokerId);
    }

    /** Sets what is altered on one broker or on {@link ClusterView#ALL_BROKERS}. A cordon goes to every shard. */
    public void setBrokerSettings(int brokerId, Map<String, String> settings) {
        Map<String, String> before = brokerSettings(brokerId);
        if (settings.equals(before)) {
            return;
        }
        root().reserve(ShardRoom.forSettings(settings) - ShardRoom.forSettings(before));
        root().putBrokerSettings(brokerId, settings);
        if (brokerId == ClusterView.ALL_BROKERS) {
            config = config.withDynamic(settings, Map.of());
            topicConfigs.clear();
            settleAll();
        }
        for (ShardDraft shard : shards) {
            BrokerRecord broker = shard.brokers().get(brokerId);
            if (broker != null) {
                shard.putBroker(broker.withCordoned(isCordoned(brokerId)));
            }
        }
    }

    /** Reserves ids that nobody has had, and returns the first. */
    public long takeProducerIds(int count) {
        return root().takeProducerIds(count);
    }

    public void confirmDeleted(Collection<PlacedReplica> replicas) {
        Set<PlacedReplica> carriedOut = new HashSet<>(replicas);
        shards.forEach(shard -> shard.removeOrders(carriedOut));
    }

    /** Brings every partition into line with the settings, which may differ from the last controller's. */
    public void settleAll() {
        forEachPartition((topic, index, _) -> settle(topic, index));
    }

    public int elections() {
        return elections;
    }

    /** The partitions that were given to a leader that may lack committed records. */
    public List<TopicPartition> electedAtRisk() {
        return electedAtRisk;
    }

    /** A partition as it is now, even if the topic was looked up before it changed. */
    public PartitionState partition(TopicState topic, int index) {
        return current(topic).partitions().get(index);
    }

    public ShardDraft shardOf(String topic) {
        return shards.get(ShardState.indexOf(topic));
    }

    void settle(TopicState topic, int index) {
        change(topic, index, _ -> {});
    }

    /** Makes a change and all that follows: the dead leave the ISR, someone is elected, a move completes. */
    void change(TopicState earlier, int index, Consumer<PartitionChange> decision) {
        ShardDraft shard = shardOf(earlier.name());
        TopicState topic = Objects.requireNonNull(shard.topic(earlier.name()));
        TopicConfig topicConfig = configOf(topic);
        PartitionState before = topic.partitions().get(index);
        PartitionChange change = new PartitionChange(before, shard.brokers());
        decision.accept(change);
        change.setIsr(change.replicasThat(id -> change.isr().contains(id) && change.isAlive(id)));
        Elections.electIfLeaderless(change, topicConfig.uncleanLeaderElectionEnable(), List.of());
        Moves.completeIfReady(change, topicConfig);
        change.setMinIsr(Moves.effectiveMinIsr(
                topicConfig, change.replicas().size() - change.adding().size()));
        PartitionState after = change.build();
        if (after.version() != before.version()) {
            shard.putPartition(topic, index, after);
            elections += after.hasLeader() && after.leaderEpoch() != before.leaderEpoch() ? 1 : 0;
        }
        if (change.mayLoseRecords()) {
            electedAtRisk.add(new TopicPartition(topic.name(), index));
        }
    }

    TopicConfig configOf(TopicState topic) {
        return topicConfigs.computeIfAbsent(topic.config(), overrides -> TopicConfig.resolve(config, overrides));
    }

    boolean isCordoned(int brokerId) {
        return BrokerRecord.isCordon(brokerSettings(brokerId));
    }

    /** Whoever places replicas adds them. */
    Loads loads() {
        if (loads == null) {
            loads = loadCounter.count(shards);
        }
        return loads;
    }

    RandomGenerator random() {
        return random;
    }

    private TopicState current(TopicState topic) {
        return Objects.requireNonNull(topic(topic.name()));
    }

    private ShardDraft root() {
        return shards.get(ShardState.ROOT);
    }
}
