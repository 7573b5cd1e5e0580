package dev.weir.broker.controller;

import static dev.weir.broker.controller.Requests.assigned;
import static dev.weir.broker.controller.Requests.topic;
import static dev.weir.broker.controller.Requests.with;
import static dev.weir.protocol.ErrorCode.INVALID_CONFIG;
import static dev.weir.protocol.ErrorCode.INVALID_PARTITIONS;
import static dev.weir.protocol.ErrorCode.INVALID_REPLICATION_FACTOR;
import static dev.weir.protocol.ErrorCode.INVALID_REPLICA_ASSIGNMENT;
import static dev.weir.protocol.ErrorCode.INVALID_REQUEST;
import static dev.weir.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.POLICY_VIOLATION;
import static dev.weir.protocol.ErrorCode.TOPIC_ALREADY_EXISTS;
import static dev.weir.protocol.ErrorCode.TOPIC_DELETION_DISABLED;
import static dev.weir.protocol.ErrorCode.UNKNOWN_TOPIC_ID;
import static dev.weir.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Uuids;
import dev.weir.protocol.message.CreatePartitionsRequest;
import dev.weir.protocol.message.CreatePartitionsRequest.CreatePartitionsAssignment;
import dev.weir.protocol.message.CreatePartitionsRequest.CreatePartitionsTopic;
import dev.weir.protocol.message.CreatePartitionsResponse;
import dev.weir.protocol.message.CreateTopicsRequest;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.weir.protocol.message.CreateTopicsResponse;
import dev.weir.protocol.message.CreateTopicsResponse.CreatableTopicResult;
import dev.weir.protocol.message.DeleteTopicsRequest;
import dev.weir.protocol.message.DeleteTopicsRequest.DeleteTopicState;
import dev.weir.protocol.message.DeleteTopicsResponse;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Requests go to a broker that is not the controller. */
class TopicAdminTest {
    private final TestCluster cluster = TestCluster.of(3, Map.of("num.partitions", "4"));

    @Test
    void theAnswerHasTheRealValuesAndSettings() {
        CreatableTopicResult result = create(Requests.create(with(topic("Orders", -1, -1), "retention.ms", "5")))
                .getFirst();

        TopicState topic = cluster.view().topic("Orders");
        assertThat(result.topicId).isEqualTo(topic.id());
        assertThat(cluster.view().topic(topic.id())).isSameAs(topic);
        assertThat(result.numPartitions).isEqualTo(4);
        assertThat(result.replicationFactor).isEqualTo((short) 3);
        assertThat(result.configs)
                .extracting(config -> config.name, config -> config.value, config -> (int) config.configSource)
                .contains(tuple("retention.ms", "5", 1), tuple("min.insync.replicas", "2", 5));
        assertThat(topic.partitions())
                .allMatch(
                        partition -> partition.minIsr() == 2 && partition.isr().size() == 3);
    }

    @Test
    void everyVersionCreatesAndDeletes() {
        ControllerClient client = cluster.broker(1).client();
        for (short version = ApiKey.CREATE_TOPICS.lowestVersion();
                version <= ApiKey.CREATE_TOPICS.highestVersion();
                version++) {
            cluster.await(client.administer(Requests.create(topic("orders", 1, 1)), version));
            assertThat(cluster.broker(1).view().topic("orders")).isNotNull();

            cluster.await(
                    client.administer(Requests.delete("orders").topicNames(List.of("orders")), (short) (version - 1)));
            assertThat(cluster.broker(1).view().topic("orders")).isNull();
        }
    }

    @Test
    void eachBadTopicGetsKafkasCodeAndSpoilsNoOther() {
        cluster.create("a.b", 0);
        CreatableTopic gap = assigned("gap", new int[] {0}, new int[] {1});
        gap.assignments.getLast().partitionIndex(2);

        assertThat(codes(
                        topic("a.b", 1, 1),
                        topic("a_b", 1, 1),
                        topic("../x", 1, 1),
                        topic("x".repeat(30_000), 1, 1),
                        topic("__cluster_metadata", 1, 1),
                        topic("none", 0, 1),
                        topic("no-copies", 1, 0),
                        topic("many-copies", 1, Short.MAX_VALUE),
                        topic("huge", Integer.MAX_VALUE, 3),
                        with(topic("unknown-key", 1, 1), "retention.hours", "1"),
                        with(topic("null-value", 1, 1), "retention.ms", null),
                        assigned("both", new int[] {0}).numPartitions(1),
                        assigned("stranger", new int[] {9}),
                        assigned("twice", new int[] {1, 1}),
                        assigned("uneven", new int[] {0}, new int[] {1, 2}),
                        gap,
                        topic("good", 1, 1)))
                .containsExactly(
                        TOPIC_ALREADY_EXISTS,
                        INVALID_TOPIC_EXCEPTION,
                        INVALID_TOPIC_EXCEPTION,
                        INVALID_TOPIC_EXCEPTION,
                        INVALID_REQUEST,
                        INVALID_PARTITIONS,
                        INVALID_REPLICATION_FACTOR,
                        INVALID_REPLICATION_FACTOR,
                        POLICY_VIOLATION,
                        INVALID_CONFIG,
                        INVALID_CONFIG,
                        INVALID_REQUEST,
                        INVALID_REPLICA_ASSIGNMENT,
                        INVALID_REPLICA_ASSIGNMENT,
                        INVALID_REPLICA_ASSIGNMENT,
                        INVALID_REPLICA_ASSIGNMENT,
                        NONE);
        assertThat(cluster.view().topics()).extracting(TopicState::name).containsExactlyInAnyOrder("a.b", "good");
    }

    @Test
    void namesClashWithinOneRequestToo() {
        assertThat(codes(topic("twice", 1, 1), topic("twice", 2, 1), topic("c.d", 1, 1), topic("c_d", 1, 1)))
                .containsExactly(INVALID_REQUEST, NONE, INVALID_TOPIC_EXCEPTION);
    }

    @Test
    void validatingChangesNothing() {
        cluster.create("orders", 0);
        long writes = cluster.store.shardWrites();

        CreatableTopicResult result = create(
                        Requests.create(topic("trial", -1, 2)).validateOnly(true))
                .getFirst();
        CreatePartitionsResponse grown = cluster.administer(
                new CreatePartitionsRequest().validateOnly(true).topics(List.of(grow("orders", 2))));

        assertThat(result.numPartitions).isEqualTo(4);
        assertThat(grown.results.getFirst().errorCode).isZero();
        assertThat(cluster.store.shardWrites()).isEqualTo(writes);
    }

    @Test
    void theDefaultFactorCountsDeadBrokersAndTheyAreOutOfSync() {
        cluster.broker(1).kill();
        cluster.settle();

        cluster.create(topic("orders", -1, -1));

        assertThat(cluster.view().topic("orders").partitions()).allSatisfy(partition -> {
            assertThat(partition.replicas()).hasSize(3);
            assertThat(partition.isr()).containsExactlyInAnyOrder(0, 2);
        });
        assertThat(codes(assigned("all-dead", new int[] {1}))).containsExactly(INVALID_REPLICA_ASSIGNMENT);
    }

    @Test
    void aDeclaredSizeIsNeverSettledForLess() {
        TestCluster starting = TestCluster.of(1, Map.of("cluster.size", "3"));

        for (String name : List.of("orders", TopicState.CONSUMER_OFFSETS)) {
            assertThatThrownBy(() -> starting.await(starting.broker(0).client().ensureTopic(name)))
                    .isInstanceOfSatisfying(
                            ApiException.class, e -> assertThat(e.errorCode()).isEqualTo(INVALID_REPLICATION_FACTOR));
        }
    }

    @Test
    void topicsMadeOneByOneAreSpreadEvenly() {
        for (int i = 0; i < 30; i++) {
            cluster.create(topic("t" + i, 1, 1));
        }

        for (TestBroker broker : cluster.running()) {
            assertThat(broker.logs).hasSize(10);
        }
    }

    @Test
    void aRecreatedTopicHasANewIdAndHigherEpochs() {
        cluster.create("orders", 1, 2);
        cluster.broker(1).restart();
        cluster.settle();
        TopicState first = cluster.view().topic("orders");
        cluster.delete("orders");

        cluster.create("orders", 1, 2);
        assertThat(grown(grow("orders", 2))).containsExactly(NONE);

        TopicState second = cluster.view().topic("orders");
        assertThat(second.id()).isNotEqualTo(first.id());
        assertThat(first.partition(0).leaderEpoch()).isPositive();
        assertThat(second.partitions())
                .allMatch(partition ->
                        partition.leaderEpoch() > first.partition(0).leaderEpoch());
    }

    @Test
    void deletesByNameOrId() {
        List.of("named", "by-id", "repeated", "aliased").forEach(name -> cluster.create(name, 0));
        UUID unknown = new UUID(1, 2);
        UUID named = id("named");
        UUID byId = id("by-id");

        DeleteTopicsResponse response = cluster.administer(new DeleteTopicsRequest()
                .topics(List.of(
                        new DeleteTopicState().name("named"),
                        new DeleteTopicState().topicId(byId),
                        new DeleteTopicState().name("missing"),
                        new DeleteTopicState().topicId(unknown),
                        new DeleteTopicState(),
                        new DeleteTopicState().name("both").topicId(unknown),
                        new DeleteTopicState().name("repeated"),
                        new DeleteTopicState().name("repeated"),
                        new DeleteTopicState().name("aliased"),
                        new DeleteTopicState().topicId(id("aliased")))));

        assertThat(response.responses)
                .extracting(
                        result -> result.name, result -> result.topicId, result -> ErrorCode.forCode(result.errorCode))
                .containsExactly(
                        tuple("named", named, NONE),
                        tuple("by-id", byId, NONE),
                        tuple("missing", Uuids.ZERO, UNKNOWN_TOPIC_OR_PARTITION),
                        tuple(null, unknown, UNKNOWN_TOPIC_ID),
                        tuple(null, Uuids.ZERO, INVALID_REQUEST),
                        tuple("both", unknown, INVALID_REQUEST),
                        tuple("repeated", Uuids.ZERO, INVALID_REQUEST),
                        tuple("aliased", id("aliased"), INVALID_REQUEST));
        assertThat(cluster.view().topics()).hasSize(2);
    }

    @Test
    void deletionCanBeTurnedOff() {
        TestCluster careful = TestCluster.of(1, Map.of("delete.topic.enable", "false"));
        careful.create("orders", 0);
        DeleteTopicsRequest request = new DeleteTopicsRequest().topicNames(List.of("orders"));

        for (Map.Entry<Integer, ErrorCode> expected :
                Map.of(2, INVALID_REQUEST, 3, TOPIC_DELETION_DISABLED).entrySet()) {
            DeleteTopicsResponse response = (DeleteTopicsResponse) careful.await(careful.broker(0)
                    .client()
                    .administer(request, expected.getKey().shortValue()));
            assertThat(response.responses.getFirst().errorCode)
                    .isEqualTo(expected.getValue().code());
        }
        assertThat(careful.view().topic("orders")).isNotNull();
    }

    @Test
    void anInternalTopicIsNotDeletedOrGrown() {
        cluster.await(cluster.broker(1).client().ensureTopic(TopicState.CONSUMER_OFFSETS));

        DeleteTopicsResponse deleted = cluster.administer(Requests.delete(TopicState.CONSUMER_OFFSETS));

        assertThat(deleted.responses.getFirst().errorCode).isEqualTo(INVALID_REQUEST.code());
        assertThat(grown(grow(TopicState.CONSUMER_OFFSETS, 51))).containsExactly(INVALID_REQUEST);
    }

    @Test
    void addsPartitionsWithTheTopicsFactor() {
        List.of("planned", "manual", "same", "short", "narrow", "twice", "huge")
                .forEach(name -> cluster.create(name, 0, 1));
        PartitionState first = cluster.partition("planned");

        assertThat(grown(
                        grow("planned", 3),
                        grow("manual", 2, new int[] {2, 0}),
                        grow("same", 1),
                        grow("short", 3, new int[] {2, 0}),
                        grow("narrow", 2, new int[] {2}),
                        grow("twice", 2),
                        grow("twice", 3),
                        grow("huge", Integer.MAX_VALUE),
                        grow("missing", 2)))
                .containsExactly(
                        NONE,
                        NONE,
                        INVALID_PARTITIONS,
                        INVALID_REPLICA_ASSIGNMENT,
                        INVALID_REPLICA_ASSIGNMENT,
                        INVALID_REQUEST,
                        POLICY_VIOLATION,
                        UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(cluster.view().topic("planned").partitions())
                .hasSize(3)
                .allMatch(partition -> partition.copies() == 2);
        assertThat(cluster.partition("planned")).isSameAs(first);
        assertThat(cluster.view().topic("manual").partition(1).replicas()).containsExactly(2, 0);
    }

    private UUID id(String topic) {
        return cluster.view().topic(topic).id();
    }

    private List<CreatableTopicResult> create(CreateTopicsRequest request) {
        CreateTopicsResponse response = cluster.administer(request);
        return response.topics;
    }

    private List<ErrorCode> codes(CreatableTopic... topics) {
        return create(Requests.create(topics)).stream()
                .map(result -> ErrorCode.forCode(result.errorCode))
                .toList();
    }

    private List<ErrorCode> grown(CreatePartitionsTopic... topics) {
        CreatePartitionsResponse response = cluster.administer(new CreatePartitionsRequest().topics(List.of(topics)));
        return response.results.stream()
                .map(result -> ErrorCode.forCode(result.errorCode))
                .toList();
    }

    private static CreatePartitionsTopic grow(String name, int count, int[]... added) {
        List<CreatePartitionsAssignment> assignments = Arrays.stream(added)
                .map(replicas -> new CreatePartitionsAssignment().brokerIds(replicas))
                .toList();
        return new CreatePartitionsTopic().name(name).count(count).assignments(added.length == 0 ? null : assignments);
    }
}
