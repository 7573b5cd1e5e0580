package dev.weir.broker.api.group;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.group.CommittedOffset;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.group.GroupErrors;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.OffsetFetchRequest;
import dev.weir.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopic;
import dev.weir.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import dev.weir.protocol.message.OffsetFetchResponse;
import dev.weir.protocol.message.OffsetFetchResponse.OffsetFetchResponseGroup;
import dev.weir.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartition;
import dev.weir.protocol.message.OffsetFetchResponse.OffsetFetchResponsePartitions;
import dev.weir.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopic;
import dev.weir.protocol.message.OffsetFetchResponse.OffsetFetchResponseTopics;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reports committed offsets. A request of the versions for one group is answered as a batch of one. */
final class OffsetFetchHandler implements ApiHandler<OffsetFetchRequest> {
    private static final short FIRST_VERSION_WITH_GROUP_ERROR = 2;
    private static final short FIRST_BATCHED_VERSION = 8;
    private static final short FIRST_VERSION_WITH_TOPIC_IDS = 10;

    private final GroupCoordinator coordinator;
    private final Cluster cluster;

    OffsetFetchHandler(GroupCoordinator coordinator, Cluster cluster) {
        this.coordinator = coordinator;
        this.cluster = cluster;
    }

    @Override
    public Future<OffsetFetchResponse> handle(OffsetFetchRequest request, Caller caller) {
        if (caller.version() < FIRST_BATCHED_VERSION) {
            return fetch(request.groupId, batched(request.topics), new HashSet<>(), caller.version())
                    .map(OffsetFetchHandler::unbatched);
        }
        Map<String, Set<TopicPartition>> answered = new HashMap<>();
        List<Future<OffsetFetchResponseGroup>> groups = request.groups.stream()
                .distinct()
                .map(group -> fetch(
                        group.groupId,
                        group.topics,
                        answered.computeIfAbsent(group.groupId, id -> new HashSet<>()),
                        caller.version()))
                .toList();
        return Future.all(groups).map(all -> new OffsetFetchResponse().groups(all.list()));
    }

    /** @param answered is left out: four bytes that repeat a partition would otherwise cost its metadata each time */
    private Future<OffsetFetchResponseGroup> fetch(
            String groupId,
            @Nullable List<OffsetFetchRequestTopics> asked,
            Set<TopicPartition> answered,
            short version) {
        OffsetFetchResponseGroup group = new OffsetFetchResponseGroup().groupId(groupId);
        Future<?> filled = asked == null ? fetchAll(group) : fetchSome(group, asked, answered, version);
        return filled.map(group).otherwise(cause -> {
            ErrorCode error = GroupErrors.codeOf(cause);
            if (version >= FIRST_VERSION_WITH_GROUP_ERROR) {
                return group.errorCode(error).topics(List.of());
            }
            group.topics.forEach(topic -> topic.partitions.forEach(partition -> partition.errorCode(error)));
            return group;
        });
    }

    private Future<?> fetchAll(OffsetFetchResponseGroup group) {
        return coordinator.fetchOffsets(group.groupId, null).map(offsets -> {
            ClusterView view = cluster.view();
            Map<String, OffsetFetchResponseTopics> topics = new LinkedHashMap<>();
            new TreeMap<>(offsets).forEach((partition, offset) -> {
                TopicState topic = view.topic(partition.topic());
                if (topic != null) {
                    topics.computeIfAbsent(
                                    topic.name(),
                                    name -> new OffsetFetchResponseTopics()
                                            .name(name)
                                            .topicId(topic.id()))
                            .partitions
                            .add(fill(nothingFor(partition.partition()), offset));
                }
            });
            return group.topics(List.copyOf(topics.values()));
        });
    }

    private Future<?> fetchSome(
            OffsetFetchResponseGroup group,
            List<OffsetFetchRequestTopics> asked,
            Set<TopicPartition> answered,
            short version) {
        ClusterView view = cluster.view();
        List<TopicPartition> partitions = new ArrayList<>();
        List<OffsetFetchResponsePartitions> results = new ArrayList<>();
        for (OffsetFetchRequestTopics topic : asked) {
            String name = version >= FIRST_VERSION_WITH_TOPIC_IDS ? nameOf(view.topic(topic.topicId)) : topic.name;
            OffsetFetchResponseTopics described =
                    new OffsetFetchResponseTopics().name(topic.name).topicId(topic.topicId);
            group.topics.add(described);
            for (int index : topic.partitionIndexes) {
                OffsetFetchResponsePartitions result = nothingFor(index);
                TopicPartition partition = name == null ? null : new TopicPartition(name, index);
                if (partition == null) {
                    described.partitions.add(result.errorCode(ErrorCode.UNKNOWN_TOPIC_ID));
                } else if (answered.add(partition)) {
                    described.partitions.add(result);
                    partitions.add(partition);
                    results.add(result);
                }
            }
        }
        return coordinator.fetchOffsets(group.groupId, partitions).map(offsets -> {
            for (int i = 0; i < partitions.size(); i++) {
                CommittedOffset offset = offsets.get(partitions.get(i));
                if (offset != null) {
                    fill(results.get(i), offset);
                }
            }
            return group;
        });
    }

    private static @Nullable String nameOf(@Nullable TopicState topic) {
        return topic == null ? null : topic.name();
    }

    private static OffsetFetchResponsePartitions nothingFor(int partition) {
        return new OffsetFetchResponsePartitions()
                .partitionIndex(partition)
                .committedOffset(-1)
                .metadata("");
    }

    private static OffsetFetchResponsePartitions fill(OffsetFetchResponsePartitions result, CommittedOffset offset) {
        return result.committedOffset(offset.offset())
                .committedLeaderEpoch(offset.leaderEpoch())
                .metadata(offset.metadata());
    }

    private static @Nullable List<OffsetFetchRequestTopics> batched(@Nullable List<OffsetFetchRequestTopic> topics) {
        return topics == null
                ? null
                : topics.stream()
                        .map(topic -> new OffsetFetchRequestTopics()
                                .name(topic.name)
                                .partitionIndexes(topic.partitionIndexes))
                        .toList();
    }

    private static OffsetFetchResponse unbatched(OffsetFetchResponseGroup group) {
        OffsetFetchResponse response = new OffsetFetchResponse().errorCode(group.errorCode);
        for (OffsetFetchResponseTopics topic : group.topics) {
            OffsetFetchResponseTopic copy = new OffsetFetchResponseTopic().name(topic.name);
            response.topics.add(copy);
            for (OffsetFetchResponsePartitions partition : topic.partitions) {
                copy.partitions.add(new OffsetFetchResponsePartition()
                        .partitionIndex(partition.partitionIndex)
                        .committedOffset(partition.committedOffset)
                        .committedLeaderEpoch(partition.committedLeaderEpoch)
                        .metadata(partition.metadata)
                        .errorCode(partition.errorCode));
            }
        }
        return response;
    }
}
