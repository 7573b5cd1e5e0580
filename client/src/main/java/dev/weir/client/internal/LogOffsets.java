package dev.weir.client.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.client.OffsetQuery;
import dev.weir.client.RefusedException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.ListOffsetsRequest;
import dev.weir.protocol.message.ListOffsetsResponse;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Asks leaders for offsets. Each method is one try. It belongs to the client's loop. */
public final class LogOffsets {
    private final Brokers brokers;
    private final boolean readCommitted;

    public LogOffsets(Brokers brokers, boolean readCommitted) {
        this.brokers = brokers;
        this.readCommitted = readCommitted;
    }

    /** Finds the leaders first. */
    public Future<Map<TopicPartition, Long>> find(Collection<TopicPartition> partitions, OffsetQuery query) {
        Map<TopicPartition, Long> offsets = new TreeMap<>();
        return byLeader(partitions)
                .compose(byLeader -> Future.all(byLeader.entrySet().stream()
                        .map(led -> findAt(led.getKey(), led.getValue(), query).onSuccess(offsets::putAll))
                        .toList()))
                .map(offsets);
    }

    public Future<Map<Integer, List<TopicPartition>>> byLeader(Collection<TopicPartition> partitions) {
        return brokers.metadata(ByTopic.topics(partitions), false).map(answer -> {
            Map<TopicPartition, Integer> leaders = new HashMap<>();
            for (var topic : answer.topics) {
                Retries.check(topic.errorCode, "Topic " + topic.name, null);
                topic.partitions.forEach(one ->
                        leaders.put(new TopicPartition(requireNonNull(topic.name), one.partitionIndex), one.leaderId));
            }
            return partitions.stream().distinct().collect(Collectors.groupingBy(partition -> {
                Integer leader = leaders.get(partition);
                if (leader == null || leader < 0) {
                    throw new RefusedException(
                            leader == null ? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION : ErrorCode.LEADER_NOT_AVAILABLE,
                            "Partition " + partition);
                }
                return leader;
            }));
        });
    }

    public Future<Map<TopicPartition, Long>> findAt(int leader, List<TopicPartition> partitions, OffsetQuery query) {
        if (query.timestamp() < 0) {
            return list(leader, partitions, query);
        }
        // The end comes first, so that a record written between the two questions is not passed over.
        return list(leader, partitions, OffsetQuery.LATEST)
                .compose(ends -> list(leader, partitions, query).map(found -> {
                    found.replaceAll((partition, offset) -> offset < 0 ? ends.getOrDefault(partition, offset) : offset);
                    return found;
                }));
    }

    /** Throws for an error in a leader's answer about a partition that the metadata has just listed. */
    public static void checkAtLeader(short errorCode, TopicPartition partition) {
        boolean notYetThere = errorCode == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION.code();
        Retries.check(
                notYetThere ? ErrorCode.NOT_LEADER_OR_FOLLOWER.code() : errorCode, "Partition " + partition, null);
    }

    private Future<Map<TopicPartition, Long>> list(int leader, List<TopicPartition> partitions, OffsetQuery query) {
        var request = new ListOffsetsRequest()
                .replicaId(-1)
                .isolationLevel((byte) (readCommitted ? 1 : 0))
                .timeoutMs(brokers.requestTimeoutMs())
                .topics(ByTopic.nest(
                        partitions,
                        one -> new ListOffsetsRequest.ListOffsetsPartition()
                                .partitionIndex(one.partition())
                                .timestamp(query.timestamp()),
                        (name, entries) -> new ListOffsetsRequest.ListOffsetsTopic()
                                .name(name)
                                .partitions(entries)));
        return brokers.ask(leader, request, ListOffsetsResponse.class).map(answer -> {
            Map<TopicPartition, Long> offsets = new HashMap<>();
            for (var topic : answer.topics) {
                for (var one : topic.partitions) {
                    var partition = new TopicPartition(topic.name, one.partitionIndex);
                    checkAtLeader(one.errorCode, partition);
                    offsets.put(partition, one.offset);
                }
            }
            return offsets;
        });
    }
}
