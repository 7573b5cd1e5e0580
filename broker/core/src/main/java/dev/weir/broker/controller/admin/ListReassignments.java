package dev.weir.broker.controller.admin;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.ListPartitionReassignmentsRequest;
import dev.weir.protocol.message.ListPartitionReassignmentsRequest.ListPartitionReassignmentsTopics;
import dev.weir.protocol.message.ListPartitionReassignmentsResponse;
import dev.weir.protocol.message.ListPartitionReassignmentsResponse.OngoingPartitionReassignment;
import dev.weir.protocol.message.ListPartitionReassignmentsResponse.OngoingTopicReassignment;
import java.util.List;
import java.util.stream.IntStream;

record ListReassignments(ListPartitionReassignmentsRequest request) implements AdminRequest {
    @Override
    public Extent extent() {
        return Extent.of(request.topics, topic -> topic.partitionIndexes.length);
    }

    @Override
    public Response decide(Draft draft) {
        ListPartitionReassignmentsResponse response = new ListPartitionReassignmentsResponse().errorMessage(null);
        List<ListPartitionReassignmentsTopics> named = request.topics;
        if (named == null) {
            for (TopicState topic : draft.topics()) {
                addMoves(topic, IntStream.range(0, topic.partitions().size()).toArray(), response);
            }
            return response;
        }
        for (ListPartitionReassignmentsTopics wanted : named) {
            TopicState topic = draft.topic(wanted.name);
            if (topic != null) {
                addMoves(topic, wanted.partitionIndexes, response);
            }
        }
        return response;
    }

    @Override
    public Response refuse(ApiException reason) {
        return new ListPartitionReassignmentsResponse()
                .errorCode(reason.errorCode())
                .errorMessage(reason.getMessage());
    }

    @Override
    public int timeoutMs() {
        return request.timeoutMs;
    }

    private static void addMoves(TopicState topic, int[] indexes, ListPartitionReassignmentsResponse response) {
        OngoingTopicReassignment moves = new OngoingTopicReassignment().name(topic.name());
        for (int index : indexes) {
            PartitionState partition = topic.partition(index);
            if (partition != null && partition.isMoving()) {
                moves.partitions.add(new OngoingPartitionReassignment()
                        .partitionIndex(index)
                        .replicas(Items.array(partition.replicas()))
                        .addingReplicas(Items.array(partition.adding()))
                        .removingReplicas(Items.array(partition.removing())));
            }
        }
        if (!moves.partitions.isEmpty()) {
            response.topics.add(moves);
        }
    }
}
