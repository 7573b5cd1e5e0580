package dev.weir.broker.controller.admin;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Moves;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest.ReassignablePartition;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest.ReassignableTopic;
import dev.weir.protocol.message.AlterPartitionReassignmentsResponse;
import dev.weir.protocol.message.AlterPartitionReassignmentsResponse.ReassignablePartitionResponse;
import dev.weir.protocol.message.AlterPartitionReassignmentsResponse.ReassignableTopicResponse;
import java.util.function.BiFunction;

/** Starts, redirects and cancels moves. */
record AlterReassignments(AlterPartitionReassignmentsRequest request) implements AdminRequest {
    @Override
    public Extent extent() {
        return Extent.of(request.topics, topic -> topic.partitions.size());
    }

    @Override
    public Response decide(Draft draft) {
        return answer((topic, partition) -> Outcome.of(() -> alter(draft, topic, partition)))
                .errorMessage(null);
    }

    @Override
    public Response refuse(ApiException reason) {
        return answer((_, _) -> Outcome.of(reason))
                .errorCode(reason.errorCode())
                .errorMessage(reason.getMessage());
    }

    @Override
    public int timeoutMs() {
        return request.timeoutMs;
    }

    private void alter(Draft draft, String name, ReassignablePartition wanted) {
        TopicState topic = Items.topicWithPartition(draft, name, wanted.partitionIndex);
        int[] target = wanted.replicas;
        if (target == null) {
            Moves.cancel(draft, topic, wanted.partitionIndex);
            return;
        }
        if (!request.allowReplicationFactorChange) {
            Moves.checkKeepsCopies(draft, topic, wanted.partitionIndex, Items.list(target));
        }
        Moves.start(draft, topic, wanted.partitionIndex, Items.list(target));
    }

    private AlterPartitionReassignmentsResponse answer(BiFunction<String, ReassignablePartition, Outcome> outcomes) {
        AlterPartitionReassignmentsResponse response = new AlterPartitionReassignmentsResponse()
                .allowReplicationFactorChange(request.allowReplicationFactorChange);
        for (ReassignableTopic topic : request.topics) {
            ReassignableTopicResponse results = new ReassignableTopicResponse().name(topic.name);
            for (ReassignablePartition partition : topic.partitions) {
                Outcome outcome = outcomes.apply(topic.name, partition);
                results.partitions.add(new ReassignablePartitionResponse()
                        .partitionIndex(partition.partitionIndex)
                        .errorCode(outcome.error())
                        .errorMessage(outcome.message()));
            }
            response.responses.add(results);
        }
        return response;
    }
}
