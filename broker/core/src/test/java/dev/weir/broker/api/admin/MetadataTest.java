package dev.weir.broker.api.admin;

import static dev.weir.broker.metadata.ViewBuilder.partition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.broker.api.ScriptedBroker;
import dev.weir.broker.api.ScriptedCluster;
import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DescribeTopicPartitionsRequest;
import dev.weir.protocol.message.DescribeTopicPartitionsResponse;
import dev.weir.protocol.message.MetadataRequest;
import dev.weir.protocol.message.MetadataRequest.MetadataRequestTopic;
import dev.weir.protocol.message.MetadataResponse;
import dev.weir.protocol.message.MetadataResponse.MetadataResponseBroker;
import dev.weir.protocol.message.MetadataResponse.MetadataResponsePartition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataTest {
    private final ScriptedBroker broker = new AdminFixture();
    private final ScriptedCluster cluster = broker.cluster;

    @BeforeEach
    void threeBrokers() {
        cluster.next.brokers(1, 2).controller(2).topic("orders", partition(1, 2), partition(2, 1));
        cluster.publish();
    }

    @Test
    void anEmptyListMeansEveryTopicOnlyInTheFirstVersion() {
        assertThat(ask(new MetadataRequest(), 0).topics).hasSize(1);
        assertThat(ask(new MetadataRequest(), 1).topics).isEmpty();
        assertThat(ask(new MetadataRequest().topics(null), 1).topics).hasSize(1);
    }

    @Test
    void aDeadBrokersReplicasAreOfflineAndItsPartitionsHaveNoLeader() {
        cluster.next.withoutBroker(2);
        cluster.publish();

        MetadataResponse response = ask(named("orders"), 13);

        assertThat(response.brokers).extracting(node -> node.host).containsExactly("broker-0", "broker-1");
        assertThat(response.controllerId).as("a live stand-in").isZero();
        assertThat(response.topics.getFirst().partitions)
                .extracting(
                        each -> each.leaderId, each -> each.offlineReplicas, each -> ErrorCode.forCode(each.errorCode))
                .containsExactly(
                        tuple(1, new int[] {2}, ErrorCode.NONE),
                        tuple(-1, new int[] {2}, ErrorCode.LEADER_NOT_AVAILABLE));
        MetadataResponsePartition oldest =
                ask(named("orders"), 0).topics.getFirst().partitions.getFirst();
        assertThat(oldest.replicaNodes).containsExactly(1);
        assertThat(oldest.errorCode).isEqualTo(ErrorCode.REPLICA_NOT_AVAILABLE.code());
    }

    @Test
    void clientsSeeOnlyTheirOwnListener() {
        Endpoint outside = new Endpoint("OUTSIDE", "one.example", 443);
        cluster.next.broker(new BrokerInfo(1, 1, new UUID(1, 1), "east", List.of(outside), outside, 1));
        cluster.publish();
        broker.useListener("OUTSIDE");

        MetadataResponse response = ask(named("orders"), 6);

        assertThat(response.brokers)
                .containsExactly(new MetadataResponseBroker()
                        .nodeId(1)
                        .host("one.example")
                        .port(443)
                        .rack("east"));
        assertThat(response.controllerId).isEqualTo(1);
        assertThat(response.topics.getFirst().partitions.get(1).errorCode)
                .isEqualTo(ErrorCode.LISTENER_NOT_FOUND.code());
        assertThat(ask(named("orders"), 5).topics.getFirst().partitions.get(1).errorCode)
                .isEqualTo(ErrorCode.LEADER_NOT_AVAILABLE.code());
    }

    @Test
    void topicsAreFoundByIdFromVersionTwelve() {
        MetadataRequest request = new MetadataRequest()
                .topics(Stream.of("orders", "missing")
                        .map(name -> new MetadataRequestTopic().name(null).topicId(ViewBuilder.topicId(name)))
                        .toList());

        assertThat(ask(request, 12).topics)
                .extracting(topic -> topic.name, topic -> ErrorCode.forCode(topic.errorCode))
                .containsExactly(tuple("orders", ErrorCode.NONE), tuple(null, ErrorCode.UNKNOWN_TOPIC_ID));
        assertThat(errorsOf(ask(request, 11))).containsOnly(ErrorCode.INVALID_REQUEST);
    }

    @Test
    void theFirstAnswerForANewTopicHasItsLeader() {
        MetadataResponse response = ask(named("new", "../x"), 13);

        assertThat(errorsOf(response)).containsExactly(ErrorCode.NONE, ErrorCode.INVALID_TOPIC_EXCEPTION);
        assertThat(response.topics.getFirst().partitions)
                .extracting(each -> each.leaderId)
                .containsExactly(0);
    }

    @Test
    void nothingIsCreatedIfTheClientOrTheBrokerForbidsIt() {
        assertThat(errorsOf(ask(named("new").allowAutoTopicCreation(false), 13)))
                .containsExactly(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);

        cluster.next.config(BrokerConfig.of(Map.of("auto.create.topics.enable", "false")));
        cluster.publish();

        assertThat(errorsOf(ask(named("new"), 13))).containsExactly(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
    }

    @Test
    void theAnswerDoesNotWaitForAnAbsentController() {
        cluster.controllerIsAway = true;

        assertThat(errorsOf(ask(named("orders", "new"), 13)))
                .containsExactly(ErrorCode.NONE, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 5, 100})
    void pagesOfAnySizeHoldEveryPartitionOnce(int limit) {
        cluster.next.topic("a", partition(1), partition(1), partition(2)).topic("z", partition(2));
        cluster.publish();
        DescribeTopicPartitionsRequest request = new DescribeTopicPartitionsRequest().responsePartitionLimit(limit);
        List<String> seen = new ArrayList<>();

        DescribeTopicPartitionsResponse page;
        do {
            page = broker.ask(request);
            int before = seen.size();
            page.topics.forEach(topic -> topic.partitions.forEach(each -> seen.add(topic.name + each.partitionIndex)));
            assertThat(seen.size() - before).isBetween(1, Math.max(1, limit));
            if (page.nextCursor != null) {
                request.cursor = new DescribeTopicPartitionsRequest.Cursor()
                        .topicName(page.nextCursor.topicName)
                        .partitionIndex(page.nextCursor.partitionIndex);
            }
        } while (page.nextCursor != null);

        assertThat(seen).containsExactly("a0", "a1", "a2", "orders0", "orders1", "z0");
    }

    @Test
    void aPageShowsEligibleReplicas() {
        PartitionState shrunk = new PartitionState(
                List.of(1, 2), List.of(0, 0), List.of(1), List.of(2), 1, 1, 4, 9, 2, List.of(), List.of());
        cluster.next.topic("orders", shrunk);
        cluster.publish();

        DescribeTopicPartitionsResponse page = broker.ask(new DescribeTopicPartitionsRequest());

        assertThat(page.topics.getFirst().partitions)
                .extracting(each -> each.isrNodes, each -> each.eligibleLeaderReplicas, each -> each.leaderEpoch)
                .containsExactly(tuple(new int[] {1}, new int[] {2}, 4));
    }

    private MetadataResponse ask(MetadataRequest request, int version) {
        return broker.ask(request, version);
    }

    private static MetadataRequest named(String... topics) {
        return new MetadataRequest()
                .topics(Stream.of(topics)
                        .map(name -> new MetadataRequestTopic().name(name))
                        .toList());
    }

    private static List<ErrorCode> errorsOf(MetadataResponse response) {
        return response.topics.stream()
                .map(topic -> ErrorCode.forCode(topic.errorCode))
                .toList();
    }
}
