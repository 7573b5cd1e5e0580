package dev.weir.client.admin;

import dev.weir.client.OffsetQuery;
import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Brings each call onto the loop, where the class for its subject does the work. */
final class AdminClient implements Admin {
    private final Loop loop;
    private final Brokers brokers;
    private final Retries retries;
    private final ClusterCalls cluster;
    private final TopicCalls topics;
    private final ConfigCalls configs;
    private final GroupCalls groups;
    private final MoveCalls moves;
    private final Reassigner reassigner;

    AdminClient(Loop loop, AdminOptions options) {
        this.loop = loop;
        brokers = new Brokers(loop, options);
        retries = new Retries(loop, options);
        cluster = new ClusterCalls(brokers, retries);
        topics = new TopicCalls(brokers, retries, cluster);
        configs = new ConfigCalls(brokers, retries, cluster);
        groups = new GroupCalls(brokers, retries);
        moves = new MoveCalls(retries, cluster);
        reassigner = new ReassignmentDriver(
                loop, cluster, moves, new Cordons(retries, cluster, configs), new Throttles(cluster, configs, moves));
    }

    @Override
    public Future<ClusterInfo> describeCluster() {
        return loop.call(cluster::describe);
    }

    @Override
    public Future<List<LogDir>> describeLogDirs(int brokerId) {
        return loop.call(() -> cluster.logDirs(brokerId));
    }

    @Override
    public Future<Void> createTopic(NewTopic topic) {
        return loop.call(() -> topics.create(topic));
    }

    @Override
    public Future<Void> deleteTopic(String topic) {
        return loop.call(() -> topics.delete(topic));
    }

    @Override
    public Future<Void> growTopic(String topic, int totalPartitions) {
        return loop.call(() -> topics.grow(topic, totalPartitions));
    }

    @Override
    public Future<List<TopicInfo>> listTopics() {
        return loop.call(topics::list);
    }

    @Override
    public Future<TopicInfo> describeTopic(String topic) {
        return loop.call(() -> topics.describe(topic));
    }

    @Override
    public Future<Map<TopicPartition, Long>> listOffsets(Collection<TopicPartition> partitions, OffsetQuery query) {
        return loop.call(() -> topics.offsets(partitions, query));
    }

    @Override
    public Future<Void> deleteRecords(TopicPartition partition, long beforeOffset) {
        return loop.call(() -> topics.deleteRecords(partition, beforeOffset));
    }

    @Override
    public Future<Map<String, ConfigValue>> describeConfig(ConfigTarget target) {
        return loop.call(() -> configs.describe(target));
    }

    @Override
    public Future<Void> alterConfig(ConfigTarget target, Map<String, String> set, Collection<String> reset) {
        return loop.call(() -> configs.alter(target, set, reset));
    }

    @Override
    public Future<List<GroupSummary>> listGroups() {
        return loop.call(groups::list);
    }

    @Override
    public Future<GroupInfo> describeGroup(String group) {
        return loop.call(() -> groups.describe(group));
    }

    @Override
    public Future<Map<TopicPartition, Lag>> groupLag(String group) {
        return loop.call(() -> groups.lag(group));
    }

    @Override
    public Future<Void> setGroupOffsets(String group, Map<TopicPartition, Long> offsets) {
        return loop.call(() -> groups.setOffsets(group, offsets));
    }

    @Override
    public Future<Void> deleteGroup(String group) {
        return loop.call(() -> groups.delete(group));
    }

    @Override
    public Future<Set<TopicPartition>> electPreferredLeaders(Collection<TopicPartition> partitions) {
        return loop.call(() -> moves.electPreferred(partitions));
    }

    @Override
    public Future<Set<TopicPartition>> electUncleanLeaders(Collection<TopicPartition> partitions) {
        return loop.call(() -> moves.electUnclean(partitions));
    }

    @Override
    public Future<Map<TopicPartition, Reassignment>> listReassignments() {
        return loop.call(moves::list);
    }

    @Override
    public Reassigner reassigner() {
        return reassigner;
    }

    @Override
    public Future<Void> close() {
        return loop.call(() -> {
            retries.close();
            return brokers.close();
        });
    }
}
