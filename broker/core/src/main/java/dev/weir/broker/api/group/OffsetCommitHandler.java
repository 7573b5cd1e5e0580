package dev.weir.broker.api.group;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.group.CommittedOffset;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.group.GroupErrors;
import dev.weir.broker.group.OffsetCommit;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.network.Caller;
import dev.weir.broker.runtime.Clock;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.OffsetCommitRequest;
import dev.weir.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.weir.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import dev.weir.protocol.message.OffsetCommitResponse;
import dev.weir.protocol.message.OffsetCommitResponse.OffsetCommitResponsePartition;
import dev.weir.protocol.message.OffsetCommitResponse.OffsetCommitResponseTopic;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Commits the offsets of those partitions that exist. */
final class OffsetCommitHandler implements ApiHandler<OffsetCommitRequest> {
    private static final short FIRST_VERSION_WITH_GROUP_NOT_FOUND = 9;
    private static final short FIRST_VERSION_WITH_TOPIC_IDS = 10;
    private static final long NO_RETENTION_TIME = -1;

    private final GroupCoordinator coordinator;
    private final Cluster cluster;
    private final Clock clock;

    OffsetCommitHandler(GroupCoordinator coordinator, Cluster cluster, Clock clock) {
        this.coordinator = coordinator;
        this.cluster = cluster;
        this.clock = clock;
    }

    @Override
    public Future<OffsetCommitResponse> handle(OffsetCommitRequest request, Caller caller) {
        ClusterView view = cluster.view();
        boolean byId = caller.version() >= FIRST_VERSION_WITH_TOPIC_IDS;
        int maxMetadataChars = view.config().get(BrokerSettings.OFFSET_METADATA_MAX_BYTES);
        long nowMs = clock.wallMillis();
        long expiresAtMs = expiryOf(request, nowMs);

        OffsetCommitResponse response = new OffsetCommitResponse();
        Map<TopicPartition, CommittedOffset> offsets = new LinkedHashMap<>();
        List<OffsetCommitResponsePartition> existing = new ArrayList<>();
        for (OffsetCommitRequestTopic asked : request.topics) {
            TopicState topic = byId ? view.topic(asked.topicId) : view.topic(asked.name);
            OffsetCommitResponseTopic results =
                    new OffsetCommitResponseTopic().name(asked.name).topicId(asked.topicId);
            response.topics.add(results);
            for (OffsetCommitRequestPartition partition : asked.partitions) {
                OffsetCommitResponsePartition result =
                        new OffsetCommitResponsePartition().partitionIndex(partition.partitionIndex);
                results.partitions.add(result);
                if (topic == null || topic.partition(partition.partitionIndex) == null) {
                    result.errorCode(
                            topic == null && byId ? ErrorCode.UNKNOWN_TOPIC_ID : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
                    continue;
                }
                existing.add(result);
                String metadata = Objects.requireNonNullElse(partition.committedMetadata, "");
                if (metadata.length() > maxMetadataChars) {
                    result.errorCode(ErrorCode.OFFSET_METADATA_TOO_LARGE);
                    continue;
                }
                offsets.put(
                        new TopicPartition(topic.name(), partition.partitionIndex),
                        new CommittedOffset(
                                topic.id(),
                                partition.committedOffset,
                                Math.max(-1, partition.committedLeaderEpoch),
                                metadata,
                                nowMs,
                                expiresAtMs));
            }
        }
        if (existing.isEmpty()) {
            return Future.succeededFuture(response);
        }
        OffsetCommit commit = new OffsetCommit(
                request.groupId, request.memberId, request.groupInstanceId, request.generationIdOrMemberEpoch, offsets);
        return coordinator.commitOffsets(commit).transform(outcome -> {
            if (outcome.failed()) {
                ErrorCode error = forVersion(GroupErrors.codeOf(outcome.cause()), caller.version());
                existing.forEach(result -> result.errorCode(error));
            }
            return Future.succeededFuture(response);
        });
    }

    private static long expiryOf(OffsetCommitRequest request, long nowMs) {
        return request.retentionTimeMs == NO_RETENTION_TIME
                ? CommittedOffset.BY_RETENTION
                : nowMs + Math.clamp(request.retentionTimeMs, 0, Long.MAX_VALUE - nowMs);
    }

    private static ErrorCode forVersion(ErrorCode error, short version) {
        return error == ErrorCode.GROUP_ID_NOT_FOUND && version < FIRST_VERSION_WITH_GROUP_NOT_FOUND
                ? ErrorCode.ILLEGAL_GENERATION
                : error;
    }
}
