package dev.weir.broker.api.group;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.group.GroupErrors;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.OffsetDeleteRequest;
import dev.weir.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestPartition;
import dev.weir.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import dev.weir.protocol.message.OffsetDeleteResponse;
import dev.weir.protocol.message.OffsetDeleteResponse.OffsetDeleteResponsePartition;
import dev.weir.protocol.message.OffsetDeleteResponse.OffsetDeleteResponseTopic;
import io.vertx.core.Future;
import java.util.LinkedHashSet;
import java.util.Set;

/** Deletes a group's offsets in topics that none of its members reads. */
final class OffsetDeleteHandler implements ApiHandler<OffsetDeleteRequest> {
    private final GroupCoordinator coordinator;
    private final Cluster cluster;

    OffsetDeleteHandler(GroupCoordinator coordinator, Cluster cluster) {
        this.coordinator = coordinator;
        this.cluster = cluster;
    }

    @Override
    public Future<OffsetDeleteResponse> handle(OffsetDeleteRequest request, Caller caller) {
        ClusterView view = cluster.view();
        Set<TopicPartition> existing = new LinkedHashSet<>();
        for (OffsetDeleteRequestTopic asked : request.topics) {
            TopicState topic = view.topic(asked.name);
            for (OffsetDeleteRequestPartition partition : asked.partitions) {
                if (topic != null && topic.partition(partition.partitionIndex) != null) {
                    existing.add(new TopicPartition(asked.name, partition.partitionIndex));
                }
            }
        }
        return coordinator
                .deleteOffsets(request.groupId, existing)
                .map(subscribed -> respond(request, existing, subscribed))
                .otherwise(cause -> new OffsetDeleteResponse().errorCode(GroupErrors.codeOf(cause)));
    }

    private static OffsetDeleteResponse respond(
            OffsetDeleteRequest request, Set<TopicPartition> existing, Set<String> subscribed) {
        OffsetDeleteResponse response = new OffsetDeleteResponse();
        for (OffsetDeleteRequestTopic asked : request.topics) {
            OffsetDeleteResponseTopic results = new OffsetDeleteResponseTopic().name(asked.name);
            response.topics.add(results);
            ErrorCode outcome = subscribed.contains(asked.name) ? ErrorCode.GROUP_SUBSCRIBED_TO_TOPIC : ErrorCode.NONE;
            for (OffsetDeleteRequestPartition partition : asked.partitions) {
                boolean exists = existing.contains(new TopicPartition(asked.name, partition.partitionIndex));
                results.partitions.add(new OffsetDeleteResponsePartition()
                        .partitionIndex(partition.partitionIndex)
                        .errorCode(exists ? outcome : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION));
            }
        }
        return response;
    }
}
