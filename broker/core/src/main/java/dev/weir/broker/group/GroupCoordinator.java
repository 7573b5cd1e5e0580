package dev.weir.broker.group;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.ClusterView.TopicChange;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.network.Caller;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.replication.Replicas;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.weir.protocol.message.HeartbeatRequest;
import dev.weir.protocol.message.JoinGroupRequest;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.weir.protocol.message.ListGroupsResponse.ListedGroup;
import dev.weir.protocol.message.SyncGroupRequest;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Coordinates the groups whose partition of {@code __consumer_offsets} this broker leads. Any thread may call it. One
 * thread's calls for a group take effect in order, results arrive on the partition's loop, and refusals are
 * {@code ApiException}s.
 */
public final class GroupCoordinator implements MetricSource {
    private final Cluster cluster;
    private final Replicas replicas;

    /** Each entry is changed only on its partition's loop. */
    private final Map<ReplicaId, Shard> shards = new ConcurrentHashMap<>();

    /** Belongs to the control loop. */
    private @Nullable ClusterView lastView;

    private GroupCoordinator(Cluster cluster, Replicas replicas) {
        this.cluster = cluster;
        this.replicas = replicas;
    }

    /** Call it before the replicas get their first view. */
    public static GroupCoordinator start(BrokerConfig config, Platform platform, Cluster cluster, Replicas replicas) {
        GroupSettings settings = GroupSettings.of(config);
        GroupCoordinator coordinator = new GroupCoordinator(cluster, replicas);
        replicas.onLeadership(TopicState.CONSUMER_OFFSETS, new Replicas.LeadershipListener() {
            @Override
            public void onElected(Partition partition) {
                Shard shard = new Shard(partition, cluster, platform, settings);
                coordinator.shards.put(partition.id(), shard);
                shard.open();
            }

            @Override
            public void onResigned(Partition partition) {
                Shard shard = coordinator.shards.remove(partition.id());
                if (shard != null) {
                    shard.close();
                }
            }
        });
        cluster.subscribe(coordinator::onView);
        return coordinator;
    }

    /** The partition of {@code __consumer_offsets} that holds a group, the same one as in Kafka. */
    public static int partitionFor(String groupId, TopicState offsetsTopic) {
        int hash = groupId.hashCode();
        return (hash == Integer.MIN_VALUE ? 0 : Math.abs(hash))
                % offsetsTopic.partitions().size();
    }

    public Future<JoinGroupResponse> join(JoinGroupRequest request, Caller caller) {
        return askNamed(request.groupId, shard -> shard.classic().join(request, caller));
    }

    public Future<SyncGroupResponse> sync(SyncGroupRequest request) {
        return askNamed(request.groupId, shard -> shard.classic().sync(request));
    }

    public Future<ErrorCode> heartbeat(HeartbeatRequest request) {
        return askNamed(
                request.groupId, shard -> Future.succeededFuture(shard.classic().heartbeat(request)));
    }

    /** Gives the outcome for each of the leavers, in their order. */
    public Future<List<ErrorCode>> leave(String groupId, List<MemberIdentity> leavers) {
        return askNamed(groupId, shard -> shard.classic().leave(groupId, leavers));
    }

    public Future<Void> commitOffsets(OffsetCommit commit) {
        return ask(commit.groupId(), shard -> shard.offsets().commit(commit));
    }

    /** The committed offsets among these partitions, or among all if null. */
    public Future<Map<TopicPartition, CommittedOffset>> fetchOffsets(
            String groupId, @Nullable Collection<TopicPartition> partitions) {
        return ask(
                groupId, shard -> Future.succeededFuture(shard.offsets().fetch(groupId, partitions, cluster.view())));
    }

    /** Gives the topics whose offsets were kept, because members read them. */
    public Future<Set<String>> deleteOffsets(String groupId, Set<TopicPartition> partitions) {
        return askNamed(groupId, shard -> shard.offsets().delete(groupId, partitions));
    }

    public Future<DescribedGroup> describe(String groupId) {
        return ask(
                groupId,
                shard -> Future.succeededFuture(
                        shard.groups().require(groupId).members().describe()));
    }

    public Future<Void> delete(String groupId) {
        return ask(groupId, shard -> shard.offsets().deleteGroup(groupId));
    }

    /** The groups that this broker coordinates. */
    public Future<List<ListedGroup>> list() {
        TopicState topic = cluster.view().topic(TopicState.CONSUMER_OFFSETS);
        List<Future<List<ListedGroup>>> parts = new ArrayList<>();
        for (int index = 0; topic != null && index < topic.partitions().size(); index++) {
            parts.add(ask(replicas.find(topic.id(), index), GroupCoordinator::summarize)
                    .recover(cause -> GroupErrors.codeOf(cause) == ErrorCode.NOT_COORDINATOR
                            ? Future.succeededFuture(List.of())
                            : Future.failedFuture(cause)));
        }
        return Future.all(parts)
                .map(all ->
                        parts.stream().flatMap(part -> part.result().stream()).toList());
    }

    @Override
    public Future<?> collect(MetricSink sink) {
        return GroupMetrics.collect(shards.values(), cluster.view(), replicas, sink);
    }

    private static Future<List<ListedGroup>> summarize(Shard shard) {
        return Future.succeededFuture(shard.groups().all().stream()
                .map(group -> group.members().summary())
                .toList());
    }

    /** Old clients keep offsets under the empty name, but no such group can have members. */
    private <T> Future<T> askNamed(String groupId, Function<Shard, Future<T>> operation) {
        return groupId.isEmpty() ? refuse(ErrorCode.INVALID_GROUP_ID) : ask(groupId, operation);
    }

    private <T> Future<T> ask(String groupId, Function<Shard, Future<T>> operation) {
        TopicState topic = cluster.view().topic(TopicState.CONSUMER_OFFSETS);
        return ask(topic == null ? null : replicas.find(topic.id(), partitionFor(groupId, topic)), operation);
    }

    private <T> Future<T> ask(@Nullable Partition partition, Function<Shard, Future<T>> operation) {
        if (partition == null) {
            return refuse(ErrorCode.NOT_COORDINATOR);
        }
        Promise<T> answer = Promise.promise();
        // Always queued: an answer can start its connection's next request, which must not enter a group mid-change.
        partition.loop().execute(() -> {
            Shard shard = shards.get(partition.id());
            if (shard == null) {
                answer.fail(new ApiException(whyNoShard(partition.id())));
            } else {
                shard.submit(operation, answer);
            }
        });
        return answer.future();
    }

    /** A broker is elected a moment before it leads, and meanwhile must not pass for one that has no such groups. */
    private ErrorCode whyNoShard(ReplicaId replica) {
        TopicState topic = cluster.view().topic(replica.topicId());
        boolean isElected = topic != null
                && topic.partitions().get(replica.partition()).leader()
                        == cluster.self().id();
        return isElected ? ErrorCode.COORDINATOR_LOAD_IN_PROGRESS : ErrorCode.NOT_COORDINATOR;
    }

    private static <T> Future<T> refuse(ErrorCode error) {
        return Future.failedFuture(new ApiException(error));
    }

    private void onView(ClusterView view) {
        Set<UUID> deleted = new HashSet<>();
        for (TopicChange change : lastView == null ? List.<TopicChange>of() : view.changesSince(lastView)) {
            TopicState before = change.before();
            if (before != null && change.after() == null) {
                deleted.add(before.id());
            }
        }
        lastView = view;
        if (!deleted.isEmpty()) {
            shards.values().forEach(shard -> shard.loop().execute(() -> shard.onTopicsDeleted(deleted)));
        }
    }
}
