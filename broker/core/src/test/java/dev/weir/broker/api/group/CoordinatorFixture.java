package dev.weir.broker.api.group;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.api.ScriptedBroker;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.replication.Partition;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DeleteGroupsRequest;
import dev.weir.protocol.message.DeleteGroupsResponse;
import dev.weir.protocol.message.DescribeGroupsRequest;
import dev.weir.protocol.message.DescribeGroupsResponse;
import dev.weir.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.ListGroupsRequest;
import dev.weir.protocol.message.ListGroupsResponse;
import dev.weir.protocol.message.OffsetCommitRequest;
import dev.weir.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import dev.weir.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import dev.weir.protocol.message.OffsetCommitResponse;
import dev.weir.protocol.message.OffsetDeleteRequest;
import dev.weir.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestPartition;
import dev.weir.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import dev.weir.protocol.message.OffsetDeleteResponse;
import dev.weir.protocol.message.OffsetFetchRequest;
import dev.weir.protocol.message.OffsetFetchRequest.OffsetFetchRequestGroup;
import dev.weir.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopic;
import dev.weir.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import dev.weir.protocol.message.OffsetFetchResponse;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MutableRecordBatch;

/**
 * A broker that coordinates every group, with the topics {@code orders} and {@code refunds}. The one partition of its
 * offsets topic has a second replica, which never answers: putting that in the ISR holds the watermark.
 */
final class CoordinatorFixture extends ScriptedBroker {
    record Fetched(long offset, int leaderEpoch, String metadata, ErrorCode error) {}

    private GroupCoordinator coordinator;
    private List<Integer> isr = List.of(0);
    private int minIsr = 1;
    private int leader;
    private int leaderEpoch;
    private int stateVersion;

    CoordinatorFixture(String... settings) {
        start(settings);
        createTopic("orders", ViewBuilder.topicId("orders"), 2);
        createTopic("refunds", ViewBuilder.topicId("refunds"), 2);
        publishOffsetsTopic();
    }

    @Override
    protected void register() {
        coordinator = GroupCoordinator.start(config, platform, cluster, replicas);
        GroupApis.register(client, coordinator, cluster, cluster, platform.clock());
    }

    // The cluster

    /** Only the first partition is on this broker. */
    void createTopic(String name, UUID id, int partitions) {
        List<PartitionState> states = new ArrayList<>(Collections.nCopies(partitions, ViewBuilder.partition(1)));
        states.set(0, ViewBuilder.partition(0));
        cluster.next.topic(new TopicState(name, id, Map.of(), states));
        publish();
    }

    void deleteTopic(String name) {
        cluster.next.withoutTopic(name);
        publish();
    }

    void holdWatermark() {
        isr = List.of(0, 1);
        publishOffsetsTopic();
    }

    void fallBelowMinimumIsr() {
        minIsr = 2;
        publishOffsetsTopic();
    }

    void heal() {
        catchUp();
        settle();
    }

    /** Like {@link #heal}, from inside the simulation. */
    void catchUp() {
        isr = List.of(0);
        minIsr = 1;
        stageOffsetsTopic();
        cluster.publish();
    }

    void resign() {
        elect(PartitionState.NO_LEADER);
    }

    void lead() {
        elect(0);
    }

    private void elect(int brokerId) {
        leader = brokerId;
        leaderEpoch++;
        publishOffsetsTopic();
    }

    private void publishOffsetsTopic() {
        stageOffsetsTopic();
        publish();
    }

    private void stageOffsetsTopic() {
        PartitionState state = new PartitionState(
                List.of(0, 1),
                List.of(0, 0),
                isr,
                List.of(),
                leader,
                ViewBuilder.INCARNATION,
                leaderEpoch,
                ++stateVersion,
                minIsr,
                List.of(),
                List.of());
        String name = TopicState.CONSUMER_OFFSETS;
        cluster.next.topic(
                new TopicState(name, ViewBuilder.topicId(name), Map.of("cleanup.policy", "compact"), List.of(state)));
    }

    // Members

    TestMember member(String groupId) {
        return new TestMember(this, groupId);
    }

    /** Takes these members through a rebalance. The first leads. */
    void form(TestMember... members) {
        List<Future<JoinGroupResponse>> joins =
                Stream.of(members).map(TestMember::join).toList();
        joins.forEach(join -> assertThat(await(join).errorCode).isZero());
        for (TestMember member : members) {
            assertThat(await(member.sync(members)).assignment).asString(UTF_8).isEqualTo(member.id);
        }
    }

    // Requests

    static OffsetCommitRequest commitRequest(String groupId, String topic, int partition, long offset) {
        OffsetCommitRequestTopic offsets =
                new OffsetCommitRequestTopic().name(topic).topicId(ViewBuilder.topicId(topic));
        offsets.partitions.add(
                new OffsetCommitRequestPartition().partitionIndex(partition).committedOffset(offset));
        return new OffsetCommitRequest().groupId(groupId).topics(List.of(offsets));
    }

    static ErrorCode errorOf(OffsetCommitResponse response) {
        return ErrorCode.forCode(response.topics.getFirst().partitions.getFirst().errorCode);
    }

    ErrorCode commit(String groupId, String topic, int partition, long offset) {
        return commit(commitRequest(groupId, topic, partition, offset));
    }

    ErrorCode commit(OffsetCommitRequest request) {
        return errorOf(ask(request));
    }

    ErrorCode commit(OffsetCommitRequest request, int version) {
        return errorOf(ask(request, version));
    }

    /** Fills in the fields of every version, of which the encoding keeps its own. */
    List<Fetched> fetch(String groupId, String topic, int version, int... partitions) {
        OffsetFetchRequestTopics batched = new OffsetFetchRequestTopics()
                .name(topic)
                .topicId(ViewBuilder.topicId(topic))
                .partitionIndexes(partitions);
        OffsetFetchResponse response = ask(
                new OffsetFetchRequest()
                        .groupId(groupId)
                        .topics(List.of(
                                new OffsetFetchRequestTopic().name(topic).partitionIndexes(partitions)))
                        .groups(List.of(
                                new OffsetFetchRequestGroup().groupId(groupId).topics(List.of(batched)))),
                version);
        if (response.groups.isEmpty()) {
            return response.topics.getFirst().partitions.stream()
                    .map(each -> new Fetched(
                            each.committedOffset,
                            each.committedLeaderEpoch,
                            each.metadata,
                            ErrorCode.forCode(each.errorCode)))
                    .toList();
        }
        return response.groups.getFirst().topics.getFirst().partitions.stream()
                .map(each -> new Fetched(
                        each.committedOffset,
                        each.committedLeaderEpoch,
                        each.metadata,
                        ErrorCode.forCode(each.errorCode)))
                .toList();
    }

    /** All of a group's offsets, by topic and partition. */
    Map<String, Long> offsetsOf(String groupId) {
        OffsetFetchResponse response =
                ask(new OffsetFetchRequest().groupId(groupId).topics(null), 7);
        assertThat(ErrorCode.forCode(response.errorCode)).isEqualTo(ErrorCode.NONE);
        Map<String, Long> offsets = new TreeMap<>();
        response.topics.forEach(topic -> topic.partitions.forEach(
                each -> offsets.put(topic.name + "-" + each.partitionIndex, each.committedOffset)));
        return offsets;
    }

    ErrorCode deleteOffset(String groupId, String topic, int partition) {
        OffsetDeleteResponse response = ask(new OffsetDeleteRequest()
                .groupId(groupId)
                .topics(List.of(new OffsetDeleteRequestTopic()
                        .name(topic)
                        .partitions(List.of(new OffsetDeleteRequestPartition().partitionIndex(partition))))));
        return ErrorCode.forCode(
                response.errorCode != 0
                        ? response.errorCode
                        : response.topics.getFirst().partitions.getFirst().errorCode);
    }

    ErrorCode deleteGroup(String groupId) {
        DeleteGroupsResponse response = ask(new DeleteGroupsRequest().groupsNames(List.of(groupId)));
        return ErrorCode.forCode(response.results.getFirst().errorCode);
    }

    DescribedGroup describe(String groupId) {
        return this.<DescribeGroupsResponse>ask(new DescribeGroupsRequest().groups(List.of(groupId)))
                .groups
                .getFirst();
    }

    String stateOf(String groupId) {
        return describe(groupId).groupState;
    }

    List<String> list(ListGroupsRequest request) {
        ListGroupsResponse response = ask(request);
        assertThat(response.errorCode).isZero();
        return response.groups.stream().map(group -> group.groupId).toList();
    }

    // What is stored and reported

    /** The batches at the start of the offsets topic, as Apache Kafka's client reads them. */
    Iterable<MutableRecordBatch> storedBatches() {
        Partition partition = replicas.find(TopicState.CONSUMER_OFFSETS, 0);
        ByteBuf batches = await(
                partition.loop().call(() -> partition.log().readIntoBuffer(0, partition.highWatermark(), 1 << 20)));
        byte[] bytes = ByteBufUtil.getBytes(batches);
        batches.release();
        return MemoryRecords.readableRecords(ByteBuffer.wrap(bytes)).batches();
    }

    Map<String, Double> metrics() {
        Map<String, Double> series = new TreeMap<>();
        await(coordinator.collect(new MetricSink() {
            @Override
            public void value(Metric metric, double value, String... labelValues) {
                series.put(metric.name() + List.of(labelValues), value);
            }

            @Override
            public void histogram(Metric metric, LatencyHistogram latencies, String... labelValues) {
                value(metric, (double) latencies.count(), labelValues);
            }
        }));
        return series;
    }
}
