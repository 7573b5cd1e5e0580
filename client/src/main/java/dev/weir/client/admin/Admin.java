package dev.weir.client.admin;

import dev.weir.client.OffsetQuery;
import dev.weir.client.WeirException;
import dev.weir.client.internal.Loop;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Manages a cluster. Any thread may call it, and futures complete on the caller's context. Each call is retried until
 * the API timeout while a retry can help, and fails with a {@link WeirException}. An unknown topic fails at once.
 */
public interface Admin {
    /** Connects on first use. */
    static Admin create(Vertx vertx, AdminOptions options) {
        return new AdminClient(new Loop(vertx), new AdminOptions(options));
    }

    Future<ClusterInfo> describeCluster();

    /** The data folders of a broker that is up. */
    Future<List<LogDir>> describeLogDirs(int brokerId);

    /** Completes once every partition has a leader that answers. */
    Future<Void> createTopic(NewTopic topic);

    Future<Void> deleteTopic(String topic);

    /** Raises a topic's number of partitions. Keys then map to other partitions than before. */
    Future<Void> growTopic(String topic, int totalPartitions);

    /** All topics, the internal ones too, by name. */
    Future<List<TopicInfo>> listTopics();

    Future<TopicInfo> describeTopic(String topic);

    Future<Map<TopicPartition, Long>> listOffsets(Collection<TopicPartition> partitions, OffsetQuery query);

    /** Drops the records before an offset. */
    Future<Void> deleteRecords(TopicPartition partition, long beforeOffset);

    /** Every setting, by name. */
    Future<Map<String, ConfigValue>> describeConfig(ConfigTarget target);

    /** Sets some settings and returns others to their defaults, all or none. The rest stay as they are. */
    Future<Void> alterConfig(ConfigTarget target, Map<String, String> set, Collection<String> reset);

    /** By id. */
    Future<List<GroupSummary>> listGroups();

    Future<GroupInfo> describeGroup(String group);

    /** The group's committed offsets, beside the ends of their partitions. */
    Future<Map<TopicPartition, Lag>> groupLag(String group);

    /** Only for a group without members. */
    Future<Void> setGroupOffsets(String group, Map<TopicPartition, Long> offsets);

    /** Only for a group without members. */
    Future<Void> deleteGroup(String group);

    /** Returns each partition to its first replica, and lists those whose leader changed. */
    Future<Set<TopicPartition>> electPreferredLeaders(Collection<TopicPartition> partitions);

    /** Gives leaderless partitions any live replica as leader. Acknowledged records may be lost. */
    Future<Set<TopicPartition>> electUncleanLeaders(Collection<TopicPartition> partitions);

    /** The moves in progress, whoever started them. */
    Future<Map<TopicPartition, Reassignment>> listReassignments();

    Reassigner reassigner();

    /** Fails the calls in progress. */
    Future<Void> close();
}
