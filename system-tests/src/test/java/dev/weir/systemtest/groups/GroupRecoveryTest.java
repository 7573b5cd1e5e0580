package dev.weir.systemtest.groups;

import static dev.weir.systemtest.groups.Traffic.committed;
import static dev.weir.systemtest.groups.Traffic.produce;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.KafkaTool;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.WeirCluster;
import dev.weir.systemtest.fixture.Wire;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.junit.jupiter.api.Test;

/** Groups on brokers that stop, crash and lose their leadership. */
class GroupRecoveryTest {
    private static final Map<String, Object> SETTINGS = Map.of(
            "group.initial.rebalance.delay.ms", 0,
            "offsets.topic.num.partitions", 3,
            "offsets.retention.check.interval.ms", 100);

    @Test
    void membersOffsetsAndDeletionsOutliveACrashAndAStop() throws Exception {
        try (var cluster = WeirCluster.start(1, SETTINGS);
                Admin admin = cluster.admin()) {
            WeirBroker broker = cluster.broker(1);
            String topic = Topics.create(broker, 1);
            Traffic.commit(admin, "kept", topic, 2);
            Traffic.commit(admin, "deleted", topic, 4);
            admin.deleteConsumerGroups(List.of("deleted")).all().get();
            List<String> values = produce(broker, topic, 1);

            // By default a consumer that reaches no broker forgets its metadata, and then asks for a rebalance itself.
            try (var consumer =
                    RunningConsumer.start(broker, "live", topic, Map.of("metadata.recovery.strategy", "none"))) {
                Await.untilAsserted(() -> assertThat(committed(admin, "live")).containsExactly(5L));

                broker.kill().start();

                values.addAll(produce(broker, topic, 1));
                Await.untilAsserted(() -> assertThat(committed(admin, "live")).containsExactly(10L));
                assertThat(consumer.values()).isEqualTo(values);
                assertThat(consumer.givenUp()).isEmpty();
            }

            broker.stop();
            Path folder = broker.dataFolder().resolve("__consumer_offsets-" + Math.abs("live".hashCode() % 3));
            assertThat(KafkaTool.DUMP_LOG
                            .startOffline(
                                    "--offsets-decoder",
                                    "--files",
                                    Folders.list(folder, ".log").getFirst())
                            .result())
                    .contains("\"offset\":10", "\"protocol\":\"range\"", "\"topicId\"");
            broker.start();

            assertThat(committed(admin, "live")).containsExactly(10L);
            assertThat(committed(admin, "kept")).containsExactly(2L);
            assertThat(listedBy(broker)).containsExactlyInAnyOrder("live", "kept");
            Await.untilAsserted(() -> assertThat(
                            broker.metrics().sum("weir_group_lag", "group=kept", "topic=" + topic, "partition=0"))
                    .isEqualTo(8));
        }
    }

    @Test
    void offsetsExpireAndTakeTheirGroupWithThem() throws Exception {
        try (var cluster = WeirCluster.start(1, SETTINGS);
                Admin admin = cluster.admin();
                Wire wire = cluster.broker(1).connect()) {
            String topic = Topics.create(cluster.broker(1), 1);
            Traffic.commit(admin, "lasting", topic, 1);
            var request =
                    GroupRequests.commit("brief", topic, Uuid.ZERO_UUID, 0).setRetentionTimeMs(1);

            Await.<OffsetCommitResponseData>value(
                    "the commit is taken",
                    () -> wire.call(request, 4),
                    answer -> answer.topics().getFirst().partitions().getFirst().errorCode() == 0);

            Await.untilAsserted(() -> assertThat(listedBy(cluster.broker(1))).containsExactly("lasting"));
        }
    }

    @Test
    void eachBrokerListsItsOwnGroupsAndASurvivorTakesThemOver() throws Exception {
        try (var cluster = WeirCluster.start(3, SETTINGS);
                Admin admin = cluster.admin()) {
            admin.createTopics(List.of(new NewTopic("orders", 1, (short) 3)))
                    .all()
                    .get();
            List<String> values = produce(cluster, "orders", 1);
            // Their hashes are neighbours, so each has a partition of its own.
            List<String> groups = List.of("a", "b", "c");
            for (String group : groups) {
                Traffic.commit(admin, group, "orders", 0);
            }
            Await.untilAsserted(() -> assertThat(
                            cluster.brokers().stream().flatMap(broker -> listedBy(broker).stream()))
                    .containsExactlyInAnyOrderElementsOf(groups));

            try (var consumer = RunningConsumer.start(cluster, "a", "orders")) {
                Await.untilAsserted(() -> assertThat(committed(admin, "a")).containsExactly(5L));
                int coordinator = admin.describeConsumerGroups(List.of("a"))
                        .all()
                        .get()
                        .get("a")
                        .coordinator()
                        .id();

                cluster.broker(coordinator).kill();

                values.addAll(produce(cluster, "orders", 1));
                Await.untilAsserted(() -> assertThat(committed(admin, "a")).containsExactly(10L));
                assertThat(consumer.values()).isEqualTo(values);
                assertThat(consumer.givenUp()).isEmpty();
            }
        }
    }

    private static List<String> listedBy(Broker broker) {
        try (Wire wire = broker.connect()) {
            return Await.<ListGroupsResponseData>value(
                            "the groups are loaded",
                            () -> wire.call(new ListGroupsRequestData()),
                            answer -> answer.errorCode() == 0)
                    .groups()
                    .stream()
                    .map(ListedGroup::groupId)
                    .toList();
        }
    }
}
