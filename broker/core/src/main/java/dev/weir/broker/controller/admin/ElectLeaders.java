package dev.weir.broker.controller.admin;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Elections;
import dev.weir.broker.controller.decision.LogReports;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.ElectLeadersRequest;
import dev.weir.protocol.message.ElectLeadersRequest.TopicPartitions;
import dev.weir.protocol.message.ElectLeadersResponse;
import dev.weir.protocol.message.ElectLeadersResponse.PartitionResult;
import dev.weir.protocol.message.ElectLeadersResponse.ReplicaElectionResult;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

record ElectLeaders(ElectLeadersRequest request) implements AdminRequest {
    private static final byte PREFERRED = 0;
    private static final byte UNCLEAN = 1;

    @Override
    public Extent extent() {
        return Extent.of(request.topicPartitions, topic -> topic.partitions.length);
    }

    @Override
    public Response decide(Draft draft) {
        return decide(draft, new LogReports());
    }

    @Override
    public Response decide(Draft draft, LogReports reports) {
        if (request.electionType != PREFERRED && request.electionType != UNCLEAN) {
            return refuse(new ApiException(ErrorCode.INVALID_REQUEST, "Unknown election type " + request.electionType));
        }
        List<TopicPartitions> named = request.topicPartitions;
        ElectLeadersResponse response = answer(
                named != null
                        ? named
                        : draft.topics().stream()
                                .map(ElectLeaders::allPartitions)
                                .toList(),
                (topic, partition) -> Outcome.of(() -> elect(draft, topic, partition, reports)));
        if (named == null) {
            for (ReplicaElectionResult topic : response.replicaElectionResults) {
                topic.partitionResult.removeIf(result -> result.errorCode == ErrorCode.ELECTION_NOT_NEEDED.code());
            }
        }
        return response;
    }

    @Override
    public Response refuse(ApiException reason) {
        List<TopicPartitions> named = Objects.requireNonNullElse(request.topicPartitions, List.of());
        return answer(named, (_, _) -> Outcome.of(reason)).errorCode(reason.errorCode());
    }

    @Override
    public int timeoutMs() {
        return request.timeoutMs;
    }

    @Override
    public boolean needsLogReports() {
        return request.electionType == UNCLEAN;
    }

    private void elect(Draft draft, String name, int partition, LogReports reports) {
        TopicState topic = Items.topicWithPartition(draft, name, partition);
        ErrorCode result = request.electionType == PREFERRED
                ? Elections.electPreferred(draft, topic, partition)
                : Elections.electUnclean(draft, topic, partition, reports);
        if (result != ErrorCode.NONE) {
            throw new ApiException(result);
        }
    }

    private static TopicPartitions allPartitions(TopicState topic) {
        return new TopicPartitions()
                .topic(topic.name())
                .partitions(IntStream.range(0, topic.partitions().size()).toArray());
    }

    private static ElectLeadersResponse answer(
            List<TopicPartitions> topics, BiFunction<String, Integer, Outcome> outcomes) {
        ElectLeadersResponse response = new ElectLeadersResponse();
        for (TopicPartitions topic : topics) {
            ReplicaElectionResult results = new ReplicaElectionResult().topic(topic.topic);
            for (int partition : topic.partitions) {
                Outcome outcome = outcomes.apply(topic.topic, partition);
                results.partitionResult.add(new PartitionResult()
                        .partitionId(partition)
                        .errorCode(outcome.error())
                        .errorMessage(outcome.message()));
            }
            response.replicaElectionResults.add(results);
        }
        return response;
    }
}
