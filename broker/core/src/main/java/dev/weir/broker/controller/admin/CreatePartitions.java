package dev.weir.broker.controller.admin;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Placement;
import dev.weir.broker.controller.decision.Topics;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.CreatePartitionsRequest;
import dev.weir.protocol.message.CreatePartitionsRequest.CreatePartitionsAssignment;
import dev.weir.protocol.message.CreatePartitionsRequest.CreatePartitionsTopic;
import dev.weir.protocol.message.CreatePartitionsResponse;
import dev.weir.protocol.message.CreatePartitionsResponse.CreatePartitionsTopicResult;
import java.util.List;

record CreatePartitions(CreatePartitionsRequest request) implements AdminRequest {
    @Override
    public Extent extent() {
        return Extent.of(request.topics, topic -> Extent.toPlan(topic.count));
    }

    @Override
    public Response decide(Draft cluster) {
        Draft draft = request.validateOnly ? cluster.scratch() : cluster;
        CreatePartitionsResponse response = new CreatePartitionsResponse();
        for (List<CreatePartitionsTopic> namesakes : Items.grouped(request.topics, topic -> topic.name)) {
            response.results.add(result(namesakes.getFirst(), Outcome.of(() -> grow(draft, Items.only(namesakes)))));
        }
        return response;
    }

    @Override
    public Response refuse(ApiException reason) {
        return new CreatePartitionsResponse()
                .results(request.topics.stream()
                        .map(topic -> result(topic, Outcome.of(reason)))
                        .toList());
    }

    @Override
    public int timeoutMs() {
        return request.timeoutMs;
    }

    private static void grow(Draft draft, CreatePartitionsTopic wanted) {
        TopicState topic = Items.topic(draft, wanted.name);
        int existing = topic.partitions().size();
        if (wanted.count <= existing) {
            throw new ApiException(
                    ErrorCode.INVALID_PARTITIONS,
                    topic.name() + " has " + existing + " partition(s), so " + wanted.count
                            + " would not be an increase");
        }
        int added = wanted.count - existing;
        PartitionState first = topic.partitions().getFirst();
        int copies = first.replicas().size() - first.removing().size();
        List<CreatePartitionsAssignment> given = wanted.assignments;
        if (given == null) {
            Topics.addPartitions(draft, topic, new Placement.Planned(added, copies));
        } else if (given.size() == added) {
            List<List<Integer>> assignments = given.stream()
                    .map(assignment -> Items.list(assignment.brokerIds))
                    .toList();
            Topics.addPartitions(draft, topic, new Placement.Manual(assignments, copies));
        } else {
            throw new ApiException(
                    ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                    added + " partition(s) are added, but " + given.size() + " are assigned");
        }
    }

    private static CreatePartitionsTopicResult result(CreatePartitionsTopic topic, Outcome outcome) {
        return new CreatePartitionsTopicResult()
                .name(topic.name)
                .errorCode(outcome.error())
                .errorMessage(outcome.message());
    }
}
