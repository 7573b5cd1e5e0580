package dev.weir.broker.metadata;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The view made of one copy of each shard. Shards arrive one by one, so they may be from slightly different times. */
public final class ShardedView implements ClusterView {
    private final String clusterId;
    private final int controllerId;
    private final List<ShardCopy> shards;
    private final SortedMap<Integer, BrokerRecord> records = new TreeMap<>();
    private final List<BrokerInfo> alive;
    private final BrokerConfig config;

    /** @param config this broker's, as of any earlier view */
    public ShardedView(String clusterId, int controllerId, List<ShardCopy> shards, BrokerConfig config) {
        this.clusterId = clusterId;
        this.controllerId = controllerId;
        this.shards = List.copyOf(shards);
        for (ShardCopy shard : shards) {
            shard.state().brokers().forEach((id, record) -> records.merge(id, record, ShardedView::merge));
        }
        this.alive = records.values().stream()
                .filter(BrokerRecord::alive)
                .map(BrokerRecord::info)
                .toList();
        this.config =
                config.withDynamic(dynamicConfig(ALL_BROKERS), dynamicConfig(config.get(BrokerSettings.BROKER_ID)));
    }

    /** A broker is alive while any shard says so, and so may lead there; it is cordoned once they all say so. */
    private static BrokerRecord merge(BrokerRecord one, BrokerRecord other) {
        BrokerRecord latest = one.info().incarnation() >= other.info().incarnation() ? one : other;
        boolean sameRun = one.info().incarnation() == other.info().incarnation();
        boolean alive = sameRun ? one.alive() || other.alive() : latest.alive();
        return new BrokerRecord(latest.info(), alive, one.cordoned() && other.cordoned());
    }

    public List<ShardCopy> shards() {
        return shards;
    }

    @Override
    public String clusterId() {
        return clusterId;
    }

    @Override
    public int controllerId() {
        return controllerId;
    }

    @Override
    public List<BrokerInfo> brokers() {
        return alive;
    }

    @Override
    public List<BrokerInfo> fencedBrokers() {
        return records.values().stream()
                .filter(record -> !record.alive())
                .map(BrokerRecord::info)
                .toList();
    }

    @Override
    public @Nullable BrokerInfo broker(int id) {
        BrokerRecord record = records.get(id);
        return record != null && record.alive() ? record.info() : null;
    }

    @Override
    public Collection<TopicState> topics() {
        return new AbstractCollection<>() {
            @Override
            public Iterator<TopicState> iterator() {
                return shards.stream()
                        .flatMap(shard -> shard.state().topics().values().stream())
                        .iterator();
            }

            @Override
            public int size() {
                return shards.stream()
                        .mapToInt(shard -> shard.state().topics().size())
                        .sum();
            }
        };
    }

    @Override
    public @Nullable TopicState topic(String name) {
        return shards.get(ShardState.indexOf(name)).state().topics().get(name);
    }

    @Override
    public @Nullable TopicState topic(UUID id) {
        return shards.get(ShardState.indexOf(id)).topic(id);
    }

    @Override
    public List<TopicChange> changesSince(@Nullable ClusterView earlier) {
        List<ShardCopy> earlierShards = earlier == null ? ShardCopy.NONE_WRITTEN : ((ShardedView) earlier).shards;
        List<TopicChange> changes = new ArrayList<>();
        for (int index = 0; index < ShardState.COUNT; index++) {
            if (!shards.get(index).equals(earlierShards.get(index))) {
                addChanges(earlierShards.get(index), shards.get(index), changes);
            }
        }
        return changes;
    }

    private static void addChanges(ShardCopy earlier, ShardCopy now, List<TopicChange> changes) {
        for (TopicState before : earlier.state().topics().values()) {
            if (now.topic(before.id()) == null) {
                changes.add(new TopicChange(before, null));
            }
        }
        for (TopicState after : now.state().topics().values()) {
            TopicState before = earlier.topic(after.id());
            if (!after.equals(before)) {
                changes.add(new TopicChange(before, after));
            }
        }
    }

    /** A cordon shows only once every shard has it: a view that shows it also shows all that was placed before it. */
    @Override
    public Map<String, String> dynamicConfig(int brokerId) {
        Map<String, String> settings =
                shards.get(ShardState.ROOT).state().brokerSettings().getOrDefault(brokerId, Map.of());
        BrokerRecord record = records.get(brokerId);
        if (record == null || record.cordoned() || !BrokerRecord.isCordon(settings)) {
            return settings;
        }
        Map<String, String> withoutCordon = new TreeMap<>(settings);
        withoutCordon.remove(BrokerSettings.CORDONED_LOG_DIRS.key());
        return withoutCordon;
    }

    @Override
    public BrokerConfig config() {
        return config;
    }

    @Override
    public List<ReplicaId> deletionOrders(int brokerId) {
        return shards.stream()
                .flatMap(shard -> shard.state().deletionOrders().stream())
                .filter(order -> order.brokerId() == brokerId)
                .map(PlacedReplica::replica)
                .toList();
    }
}
