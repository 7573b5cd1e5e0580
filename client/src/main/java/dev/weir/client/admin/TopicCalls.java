package dev.weir.client.admin;

import dev.weir.client.OffsetQuery;
import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.ByTopic;
import dev.weir.client.internal.LogOffsets;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.CreatePartitionsRequest;
import dev.weir.protocol.message.CreatePartitionsResponse;
import dev.weir.protocol.message.CreateTopicsRequest;
import dev.weir.protocol.message.CreateTopicsResponse;
import dev.weir.protocol.message.DeleteRecordsRequest;
import dev.weir.protocol.message.DeleteRecordsResponse;
import dev.weir.protocol.message.DeleteTopicsRequest;
import dev.weir.protocol.message.DeleteTopicsResponse;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Calls about topics and their records. It belongs to the client's loop. */
final class TopicCalls {
    private final Brokers brokers;
    private final Retries retries;
    private final ClusterCalls cluster;
    private final LogOffsets offsets;

    TopicCalls(Brokers brokers, Retries retries, ClusterCalls cluster) {
        this.brokers = brokers;
        this.retries = retries;
        this.cluster = cluster;
        this.offsets = new LogOffsets(brokers, false);
    }

    Future<Void> create(NewTopic topic) {
        var creatable = new CreateTopicsRequest.CreatableTopic()
                .name(topic.name())
                .numPartitions(topic.partitions())
                .replicationFactor((short) topic.replicationFactor());
        topic.config()
                .forEach((name, value) -> creatable.configs.add(new CreateTopicsRequest.CreatableTopicConfig()
                        .name(name)
                        .value(value)));
        var request = new CreateTopicsRequest().topics(List.of(creatable)).timeoutMs(cluster.workTimeoutMs());
        return retries.run(
                        "Creating topic " + topic.name(),
                        () -> cluster.askController(request, CreateTopicsResponse.class)
                                .map(answer -> {
                                    var result = answer.topics.get(0);
                                    Retries.check(result.errorCode, "Topic " + topic.name(), result.errorMessage);
                                    return result.numPartitions;
                                }))
                .compose(partitions -> awaitLeaders(topic.name(), partitions));
    }

    Future<Void> delete(String topic) {
        var request = new DeleteTopicsRequest()
                .topicNames(List.of(topic))
                .topics(List.of(new DeleteTopicsRequest.DeleteTopicState().name(topic)))
                .timeoutMs(cluster.workTimeoutMs());
        return retries.runOnKnownTopics(
                "Deleting topic " + topic,
                () -> cluster.askController(request, DeleteTopicsResponse.class).compose(answer -> {
                    answer.responses.forEach(
                            result -> Retries.check(result.errorCode, "Topic " + topic, result.errorMessage));
                    return Future.succeededFuture();
                }));
    }

    Future<Void> grow(String topic, int totalPartitions) {
        var request = new CreatePartitionsRequest()
                .topics(List.of(new CreatePartitionsRequest.CreatePartitionsTopic()
                        .name(topic)
                        .count(totalPartitions)
                        .assignments(null)))
                .timeoutMs(cluster.workTimeoutMs());
        return retries.runOnKnownTopics(
                        "Growing topic " + topic,
                        () -> cluster.askController(request, CreatePartitionsResponse.class)
                                .map(answer -> {
                                    answer.results.forEach(result ->
                                            Retries.check(result.errorCode, "Topic " + topic, result.errorMessage));
                                    return totalPartitions;
                                }))
                .compose(partitions -> awaitLeaders(topic, partitions));
    }

    Future<List<TopicInfo>> list() {
        return retries.run("Listing topics", () -> brokers.metadata(null, false).map(TopicInfo::allOf));
    }

    Future<TopicInfo> describe(String topic) {
        return retries.runOnKnownTopics(
                "Describing topic " + topic,
                () -> brokers.metadata(List.of(topic), false).map(answer -> TopicInfo.of(answer.topics.get(0))));
    }

    Future<Map<TopicPartition, Long>> offsets(Collection<TopicPartition> partitions, OffsetQuery query) {
        return retries.runOnKnownTopics("Listing offsets", () -> offsets.find(partitions, query));
    }

    Future<Void> deleteRecords(TopicPartition partition, long beforeOffset) {
        var request = new DeleteRecordsRequest()
                .timeoutMs(cluster.workTimeoutMs())
                .topics(List.of(new DeleteRecordsRequest.DeleteRecordsTopic()
                        .name(partition.topic())
                        .partitions(List.of(new DeleteRecordsRequest.DeleteRecordsPartition()
                                .partitionIndex(partition.partition())
                                .offset(beforeOffset)))));
        return retries.runOnKnownTopics(
                "Deleting records of " + partition,
                () -> offsets.byLeader(List.of(partition))
                        .compose(leaders ->
                                brokers.ask(leaders.keySet().iterator().next(), request, DeleteRecordsResponse.class))
                        .compose(answer -> {
                            LogOffsets.checkAtLeader(
                                    answer.topics.get(0).partitions.get(0).errorCode, partition);
                            return Future.succeededFuture();
                        }));
    }

    private Future<Void> awaitLeaders(String topic, int count) {
        List<TopicPartition> partitions =
                ByTopic.partitions(topic, IntStream.range(0, count).toArray());
        return retries.run("Waiting for the leaders of " + topic, () -> offsets.find(partitions, OffsetQuery.EARLIEST))
                .mapEmpty();
    }
}
