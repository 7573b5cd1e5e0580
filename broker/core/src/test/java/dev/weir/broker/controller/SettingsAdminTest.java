package dev.weir.broker.controller;

import static dev.weir.broker.controller.Requests.BROKER;
import static dev.weir.broker.controller.Requests.TOPIC;
import static dev.weir.protocol.ErrorCode.INVALID_CONFIG;
import static dev.weir.protocol.ErrorCode.INVALID_REQUEST;
import static dev.weir.protocol.ErrorCode.INVALID_TOPIC_EXCEPTION;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.AlterConfigsRequest;
import dev.weir.protocol.message.AlterConfigsRequest.AlterConfigsResource;
import dev.weir.protocol.message.AlterConfigsRequest.AlterableConfig;
import dev.weir.protocol.message.AlterConfigsResponse;
import dev.weir.protocol.message.ElectLeadersRequest;
import dev.weir.protocol.message.ElectLeadersResponse;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest;
import dev.weir.protocol.message.IncrementalAlterConfigsResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SettingsAdminTest {
    private static final String RATE = "leader.replication.throttled.rate";
    private static final String MIN_ISR = "min.insync.replicas";

    private final TestCluster cluster = TestCluster.of(3);

    @BeforeEach
    void createTopic() {
        cluster.create(Requests.with(Requests.assigned("orders", new int[] {0, 1, 2}), "retention.ms", "5"));
    }

    @Test
    void anIncrementalChangeKeepsTheRestAndALegacyOneReplacesIt() {
        cluster.set(TOPIC, "orders", "retention.bytes", "7");
        assertThat(config()).isEqualTo(Map.of("retention.ms", "5", "retention.bytes", "7"));

        assertThat(replace(false, resource("orders", "segment.ms", "9000"))).containsExactly(NONE);
        assertThat(config()).isEqualTo(Map.of("segment.ms", "9000"));
    }

    @Test
    void validatingChangesNothing() {
        assertThat(code(Requests.set(TOPIC, "orders", "retention.ms", "6").validateOnly(true)))
                .isEqualTo(NONE);
        assertThat(replace(true, resource("orders", "segment.ms", "9000"))).containsExactly(NONE);

        assertThat(config()).isEqualTo(Map.of("retention.ms", "5"));
    }

    @Test
    void badChangesGetKafkasCodes() {
        cluster.await(cluster.broker(0).client().ensureTopic(TopicState.CONSUMER_OFFSETS));

        assertThat(code(Requests.set(TOPIC, "orders", "retention.ms", "soon"))).isEqualTo(INVALID_CONFIG);
        assertThat(code(Requests.set(TOPIC, "missing", "retention.ms", "1"))).isEqualTo(UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(code(Requests.set(TOPIC, "a b", "retention.ms", "1"))).isEqualTo(INVALID_TOPIC_EXCEPTION);
        assertThat(code(Requests.set(TOPIC, "", "retention.ms", "1"))).isEqualTo(INVALID_REQUEST);
        assertThat(code(Requests.set(TOPIC, TopicState.CONSUMER_OFFSETS, "cleanup.policy", "delete")))
                .isEqualTo(INVALID_CONFIG);
        assertThat(code(Requests.set(BROKER, "one", RATE, "1"))).isEqualTo(INVALID_REQUEST);
        assertThat(code(Requests.set(BROKER, "-1", RATE, "1"))).isEqualTo(INVALID_REQUEST);
        assertThat(code(Requests.set(BROKER, "1", "log.dirs", "/x"))).isEqualTo(INVALID_REQUEST);
        assertThat(code(Requests.set(BROKER, "1", MIN_ISR, "1"))).isEqualTo(INVALID_CONFIG);
        assertThat(code(Requests.set(BROKER, "", "cordoned.log.dirs", "*"))).isEqualTo(INVALID_REQUEST);
        assertThat(code(Requests.set((byte) 99, "x", RATE, "1"))).isEqualTo(INVALID_REQUEST);
        assertThat(replace(false, resource("orders", "segment.ms", null))).containsExactly(INVALID_REQUEST);
        assertThat(replace(false, resource("orders", "segment.ms", "1"), resource("orders", "segment.ms", "2")))
                .containsExactly(INVALID_REQUEST, INVALID_REQUEST);
        assertThat(config()).isEqualTo(Map.of("retention.ms", "5"));
    }

    @Test
    void oneBrokersSettingOverridesThatForAll() {
        cluster.set(BROKER, "", RATE, "100");
        cluster.set(BROKER, "1", RATE, "7");

        assertThat(cluster.running())
                .extracting(broker -> broker.view().config().get(BrokerSettings.LEADER_REPLICATION_THROTTLED_RATE))
                .containsExactly(100L, 7L, 100L);
        assertThat(cluster.view().dynamicConfig(ClusterView.ALL_BROKERS)).isEqualTo(Map.of(RATE, "100"));
        BrokerConfig before = cluster.view().config();
        cluster.create("other", 0);
        assertThat(cluster.view().config()).isSameAs(before);
    }

    @Test
    void theMinimumIsrComesFromTheTopicThenTheBrokersAndIsCappedByTheCopies() {
        cluster.create("pair", 0, 1);
        assertThat(minIsrs()).containsExactly(2, 1);

        cluster.set(BROKER, "", MIN_ISR, "3");
        assertThat(minIsrs()).containsExactly(3, 2);

        cluster.set(TOPIC, "orders", MIN_ISR, "1");
        assertThat(minIsrs()).containsExactly(1, 2);
        assertThat(cluster.partition("orders").leaderEpoch()).isZero();
    }

    @Test
    void aMinimumInTheFileAppliesToTopicsMadeBeforeIt() {
        TestCluster pair = TestCluster.of(2);
        pair.create("orders", 0, 1);
        pair.running().forEach(broker -> broker.settings.put(MIN_ISR, "2"));
        pair.running().forEach(TestBroker::kill);

        pair.launchTogether(0, 1);

        assertThat(pair.partition("orders").minIsr()).isEqualTo(2);
    }

    @Test
    void electsPreferredLeadersAndReportsOnlyWhereThatWasNeeded() {
        cluster.create(Requests.assigned("swapped", new int[] {0, 1}, new int[] {1, 2}));
        cluster.move("swapped", 1, 0);

        ElectLeadersResponse all = cluster.administer(new ElectLeadersRequest().topicPartitions(null));
        ElectLeadersResponse named = cluster.administer(Requests.elect(Requests.PREFERRED, "swapped", 0, 5));
        ElectLeadersResponse unknownType = cluster.administer(Requests.elect((byte) 9, "swapped", 0));

        assertThat(all.replicaElectionResults)
                .extracting(topic -> topic.topic, topic -> topic.partitionResult.size())
                .containsExactlyInAnyOrder(tuple("orders", 0), tuple("swapped", 1));
        assertThat(cluster.partition("swapped").leader()).isEqualTo(1);
        assertThat(named.replicaElectionResults.getFirst().partitionResult)
                .extracting(result -> ErrorCode.forCode(result.errorCode))
                .containsExactly(ErrorCode.ELECTION_NOT_NEEDED, UNKNOWN_TOPIC_OR_PARTITION);
        assertThat(unknownType.errorCode).isEqualTo(INVALID_REQUEST.code());
    }

    private List<Integer> minIsrs() {
        return List.of(
                cluster.partition("orders").minIsr(), cluster.partition("pair").minIsr());
    }

    private Map<String, String> config() {
        return cluster.view().topic("orders").config();
    }

    private ErrorCode code(IncrementalAlterConfigsRequest request) {
        IncrementalAlterConfigsResponse response = cluster.administer(request);
        return ErrorCode.forCode(response.responses.getFirst().errorCode);
    }

    private List<ErrorCode> replace(boolean validateOnly, AlterConfigsResource... resources) {
        AlterConfigsResponse response = cluster.administer(
                new AlterConfigsRequest().validateOnly(validateOnly).resources(List.of(resources)));
        return response.responses.stream()
                .map(result -> ErrorCode.forCode(result.errorCode))
                .toList();
    }

    private static AlterConfigsResource resource(String topic, String key, String value) {
        return new AlterConfigsResource()
                .resourceType(TOPIC)
                .resourceName(topic)
                .configs(List.of(new AlterableConfig().name(key).value(value)));
    }
}
