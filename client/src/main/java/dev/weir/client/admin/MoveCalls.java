package dev.weir.client.admin;

import static java.util.Objects.requireNonNull;

import dev.weir.client.internal.ByTopic;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest;
import dev.weir.protocol.message.AlterPartitionReassignmentsResponse;
import dev.weir.protocol.message.ElectLeadersRequest;
import dev.weir.protocol.message.ElectLeadersResponse;
import dev.weir.protocol.message.ListPartitionReassignmentsRequest;
import dev.weir.protocol.message.ListPartitionReassignmentsResponse;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The controller's calls that move replicas and leaderships. It belongs to the client's loop. */
final class MoveCalls {
    private static final byte PREFERRED = 0;
    private static final byte UNCLEAN = 1;

    private final Retries retries;
    private final ClusterCalls cluster;

    MoveCalls(Retries retries, ClusterCalls cluster) {
        this.retries = retries;
        this.cluster = cluster;
    }

    Future<Map<TopicPartition, Reassignment>> list() {
        var request = new ListPartitionReassignmentsRequest().topics(null).timeoutMs(cluster.workTimeoutMs());
        return retries.run(
                "Listing reassignments",
                () -> cluster.askController(request, ListPartitionReassignmentsResponse.class)
                        .map(answer -> {
                            Retries.check(answer.errorCode, "Listing reassignments", answer.errorMessage);
                            Map<TopicPartition, Reassignment> moves = new TreeMap<>();
                            answer.topics.forEach(topic -> topic.partitions.forEach(one -> moves.put(
                                    new TopicPartition(topic.name, one.partitionIndex),
                                    new Reassignment(
                                            ByTopic.list(one.replicas),
                                            ByTopic.list(one.addingReplicas),
                                            ByTopic.list(one.removingReplicas)))));
                            return moves;
                        }));
    }

    Future<Void> start(Map<TopicPartition, List<Integer>> targets) {
        return alter(targets.keySet(), partition -> ByTopic.ints(requireNonNull(targets.get(partition))));
    }

    Future<Void> cancel(Set<TopicPartition> partitions) {
        return alter(partitions, partition -> null);
    }

    Future<Set<TopicPartition>> electPreferred(Collection<TopicPartition> partitions) {
        return elect(PREFERRED, partitions);
    }

    Future<Set<TopicPartition>> electUnclean(Collection<TopicPartition> partitions) {
        return elect(UNCLEAN, partitions);
    }

    private Future<Void> alter(Set<TopicPartition> partitions, Function<TopicPartition, int @Nullable []> target) {
        if (partitions.isEmpty()) {
            return Future.succeededFuture();
        }
        var request = new AlterPartitionReassignmentsRequest()
                .timeoutMs(cluster.workTimeoutMs())
                .topics(ByTopic.nest(
                        partitions,
                        one -> new AlterPartitionReassignmentsRequest.ReassignablePartition()
                                .partitionIndex(one.partition())
                                .replicas(target.apply(one)),
                        (name, entries) -> new AlterPartitionReassignmentsRequest.ReassignableTopic()
                                .name(name)
                                .partitions(entries)));
        return retries.runOnKnownTopics(
                "Reassigning",
                () -> cluster.askController(request, AlterPartitionReassignmentsResponse.class)
                        .compose(answer -> {
                            Retries.check(answer.errorCode, "Reassigning", answer.errorMessage);
                            for (var topic : answer.responses) {
                                for (var one : topic.partitions) {
                                    // A move may end just before it is cancelled.
                                    if (one.errorCode != ErrorCode.NO_REASSIGNMENT_IN_PROGRESS.code()) {
                                        Retries.check(
                                                one.errorCode,
                                                "Partition " + new TopicPartition(topic.name, one.partitionIndex),
                                                one.errorMessage);
                                    }
                                }
                            }
                            return Future.succeededFuture();
                        }));
    }

    private Future<Set<TopicPartition>> elect(byte type, Collection<TopicPartition> partitions) {
        var request = new ElectLeadersRequest()
                .electionType(type)
                .timeoutMs(cluster.workTimeoutMs())
                .topicPartitions(ByTopic.indexes(
                        partitions,
                        (name, indexes) -> new ElectLeadersRequest.TopicPartitions()
                                .topic(name)
                                .partitions(indexes)));
        // A replica that cannot lead is an answer, which is not waited out.
        return retries.run(
                        "Electing leaders",
                        () -> cluster.askController(request, ElectLeadersResponse.class)
                                .map(answer -> {
                                    Retries.check(answer.errorCode, "Electing leaders", null);
                                    answer.replicaElectionResults.forEach(topic -> topic.partitionResult.stream()
                                            .filter(one -> one.errorCode == ErrorCode.NOT_CONTROLLER.code())
                                            .forEach(one -> Retries.check(one.errorCode, "Electing leaders", null)));
                                    return answer;
                                }))
                .map(MoveCalls::elected);
    }

    private static Set<TopicPartition> elected(ElectLeadersResponse answer) {
        Set<TopicPartition> elected = new TreeSet<>();
        for (var topic : answer.replicaElectionResults) {
            for (var one : topic.partitionResult) {
                if (one.errorCode != ErrorCode.ELECTION_NOT_NEEDED.code()) {
                    var partition = new TopicPartition(topic.topic, one.partitionId);
                    Retries.check(one.errorCode, "Partition " + partition, one.errorMessage);
                    elected.add(partition);
                }
            }
        }
        return elected;
    }
}
