package dev.weir.client.admin;

import static java.util.Objects.requireNonNull;

import dev.weir.client.internal.ByTopic;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.MetadataResponse;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/** A topic, with its partitions in order. */
public record TopicInfo(String name, UUID id, boolean internal, List<Partition> partitions) {
    /**
     * Where one partition is.
     *
     * @param leader -1 if there is none
     * @param replicas the preferred leader first
     */
    public record Partition(TopicPartition id, int leader, List<Integer> replicas, List<Integer> inSync) {}

    static TopicInfo of(MetadataResponse.MetadataResponseTopic topic) {
        String name = requireNonNull(topic.name);
        Retries.check(topic.errorCode, "Topic " + name, null);
        return new TopicInfo(
                name,
                topic.topicId,
                topic.isInternal,
                topic.partitions.stream()
                        .map(one -> new Partition(
                                new TopicPartition(name, one.partitionIndex),
                                one.leaderId,
                                ByTopic.list(one.replicaNodes),
                                ByTopic.list(one.isrNodes)))
                        .sorted(Comparator.comparing(Partition::id))
                        .toList());
    }

    static List<TopicInfo> allOf(MetadataResponse metadata) {
        return metadata.topics.stream()
                .map(TopicInfo::of)
                .sorted(Comparator.comparing(TopicInfo::name))
                .toList();
    }

    public List<TopicPartition> partitionIds() {
        return partitions.stream().map(Partition::id).toList();
    }
}
