package dev.weir.broker.api.admin;

import static dev.weir.broker.api.admin.ReachableBrokers.toArray;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.AuthorizedOperations;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DescribeTopicPartitionsRequest;
import dev.weir.protocol.message.DescribeTopicPartitionsResponse;
import dev.weir.protocol.message.DescribeTopicPartitionsResponse.Cursor;
import dev.weir.protocol.message.DescribeTopicPartitionsResponse.DescribeTopicPartitionsResponsePartition;
import dev.weir.protocol.message.DescribeTopicPartitionsResponse.DescribeTopicPartitionsResponseTopic;
import io.vertx.core.Future;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** Describes partitions a page at a time, in the order of their topics' names. */
final class DescribeTopicPartitionsHandler implements ApiHandler<DescribeTopicPartitionsRequest> {
    static final int MAX_PARTITIONS_PER_PAGE = 2_000;

    private final Cluster cluster;

    DescribeTopicPartitionsHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Future<DescribeTopicPartitionsResponse> handle(DescribeTopicPartitionsRequest request, Caller caller) {
        DescribeTopicPartitionsRequest.Cursor cursor = request.cursor;
        if (cursor == null) {
            return Future.succeededFuture(page(request, "", 0, caller));
        }
        boolean isAskedFor = request.topics.isEmpty()
                || request.topics.stream().anyMatch(topic -> topic.name.equals(cursor.topicName));
        if (isAskedFor && cursor.partitionIndex >= 0) {
            return Future.succeededFuture(page(request, cursor.topicName, cursor.partitionIndex, caller));
        }
        DescribeTopicPartitionsResponse refusal = new DescribeTopicPartitionsResponse();
        request.topics.forEach(topic -> refusal.topics.add(
                new DescribeTopicPartitionsResponseTopic().name(topic.name).errorCode(ErrorCode.INVALID_REQUEST)));
        return Future.succeededFuture(refusal);
    }

    private DescribeTopicPartitionsResponse page(
            DescribeTopicPartitionsRequest request, String firstTopic, int firstPartition, Caller caller) {
        ClusterView view = cluster.view();
        ReachableBrokers brokers = new ReachableBrokers(view, cluster.self(), caller.listener());
        Stream<String> asked = request.topics.isEmpty()
                ? view.topics().stream().map(TopicState::name)
                : request.topics.stream().map(topic -> topic.name).distinct();
        // A heap orders only the names that the page reaches.
        PriorityQueue<String> names = new PriorityQueue<>(
                asked.filter(name -> name.compareTo(firstTopic) >= 0).toList());

        DescribeTopicPartitionsResponse response = new DescribeTopicPartitionsResponse();
        int room = Math.clamp(request.responsePartitionLimit, 1, MAX_PARTITIONS_PER_PAGE);
        for (String name = names.poll(); name != null; name = names.poll()) {
            if (room == 0) {
                return response.nextCursor(new Cursor().topicName(name));
            }
            DescribeTopicPartitionsResponseTopic described = new DescribeTopicPartitionsResponseTopic()
                    .name(name)
                    .isInternal(TopicState.isInternal(name))
                    .topicAuthorizedOperations(AuthorizedOperations.ON_TOPIC);
            response.topics.add(described);
            TopicState topic = view.topic(name);
            if (topic == null) {
                described.errorCode(MissingTopics.errorFor(name));
                continue;
            }
            described.topicId = topic.id();
            List<PartitionState> partitions = topic.partitions();
            for (int index = name.equals(firstTopic) ? firstPartition : 0; index < partitions.size(); index++) {
                if (room == 0) {
                    return response.nextCursor(new Cursor().topicName(name).partitionIndex(index));
                }
                described.partitions.add(
                        describe(partitions.get(index), brokers).partitionIndex(index));
                room--;
            }
        }
        return response;
    }

    private static DescribeTopicPartitionsResponsePartition describe(PartitionState state, ReachableBrokers brokers) {
        int[] replicas = toArray(state.replicas());
        return new DescribeTopicPartitionsResponsePartition()
                .leaderId(brokers.contains(state.leader()) ? state.leader() : PartitionState.NO_LEADER)
                .leaderEpoch(state.leaderEpoch())
                .replicaNodes(replicas)
                .isrNodes(toArray(state.isr()))
                .eligibleLeaderReplicas(toArray(state.eligible()))
                .lastKnownElr(toArray(state.lastKnown()))
                .offlineReplicas(brokers.offlineAmong(replicas));
    }
}
