package dev.weir.systemtest.groups;

import static dev.weir.systemtest.groups.Traffic.committed;
import static dev.weir.systemtest.groups.Traffic.produce;
import static dev.weir.systemtest.groups.Traffic.readBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Child;
import dev.weir.systemtest.fixture.KafkaTool;
import dev.weir.systemtest.fixture.Programs;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Unmodified clients and tools in groups. */
class ConsumerGroupTest {
    private final Broker broker = Shared.broker();
    private final String topic = Topics.create(broker, 4);
    private final String group = Shared.uniqueName("group");

    @AutoClose
    private final Admin admin = broker.admin();

    @Test
    void oneGroupSharesTheRecordsAndAnotherGetsThemAll() {
        try (var first = RunningConsumer.start(broker, group, topic);
                var second = RunningConsumer.start(broker, group, topic);
                var other = RunningConsumer.start(broker, Shared.uniqueName("group"), topic)) {
            assertThat(first.awaitPartitions(2)).doesNotContainAnyElementsOf(second.awaitPartitions(2));

            List<String> values = produce(broker, topic, 4);

            Await.untilAsserted(() -> assertThat(readBy(first, second)).containsExactlyInAnyOrderElementsOf(values));
            assertThat(first.values()).hasSize(values.size() / 2);
            Await.untilAsserted(() -> assertThat(other.values()).containsExactlyInAnyOrderElementsOf(values));
        }
    }

    @Test
    void partitionsChangeHandsAtTheCommittedOffsetAsMembersJoinAndLeave() {
        List<String> values = produce(broker, topic, 4);
        try (var first = RunningConsumer.start(broker, group, topic)) {
            Await.untilAsserted(() -> assertThat(first.values()).hasSameSizeAs(values));
            try (var second = RunningConsumer.start(broker, group, topic)) {
                second.awaitPartitions(2);
                values.addAll(produce(broker, topic, 4));
                Await.untilAsserted(() -> assertThat(readBy(first, second)).hasSameSizeAs(values));

                first.stop();
                values.addAll(produce(broker, topic, 4));

                Await.untilAsserted(
                        () -> assertThat(readBy(first, second)).containsExactlyInAnyOrderElementsOf(values));
            }
        }
    }

    @Test
    void kcatSharesAGroupWithJavaUntilItIsKilled() {
        try (var java = RunningConsumer.start(broker, group, topic);
                Child kcat = Programs.kcat(
                        broker,
                        "-u",
                        "-X",
                        "session.timeout.ms=3000",
                        "-X",
                        "heartbeat.interval.ms=100",
                        "-X",
                        "auto.offset.reset=earliest",
                        "-X",
                        "auto.commit.interval.ms=50",
                        "-G",
                        group,
                        topic)) {
            Await.until("kcat has partitions", () -> kcat.stderr().contains("assigned:"));
            java.awaitPartitions(2);
            List<String> values = produce(broker, topic, 4);
            Await.untilAsserted(() -> assertThat(committed(admin, group)).containsExactly(5L, 5L, 5L, 5L));

            Await.until(
                    "kcat has printed its share", () -> kcat.stdout().lines().count() >= values.size() / 2);

            kcat.signal("KILL");

            java.awaitPartitions(4);
            assertThat(Stream.concat(java.values().stream(), kcat.stdout().lines()))
                    .containsExactlyInAnyOrderElementsOf(values);
        }
    }

    @Test
    void aStaticMemberIsReplacedWithoutARebalance() {
        Map<String, String> instance = Map.of("group.instance.id", "a");
        try (var old = RunningConsumer.start(broker, group, topic, instance);
                var bystander = RunningConsumer.start(broker, group, topic, Map.of("group.instance.id", "b"))) {
            Set<TopicPartition> partitions = old.awaitPartitions(2);
            bystander.awaitPartitions(2);
            List<TopicPartition> givenUpBefore = bystander.givenUp();

            try (var successor = RunningConsumer.start(broker, group, topic, instance)) {
                assertThat(successor.awaitPartitions(2)).isEqualTo(partitions);
                assertThat(old.awaitFailure()).isInstanceOf(FencedInstanceIdException.class);
                assertThat(bystander.givenUp()).isEqualTo(givenUpBefore);
            }
        }
    }

    @Test
    void aGroupTakesUpNewTopicsThatMatchAndNewPartitions() throws Exception {
        try (var consumer = RunningConsumer.start(broker, group, topic + "(-.*)?")) {
            consumer.awaitPartitions(4);

            Topics.create(broker, topic + "-more", 1, Map.of());
            consumer.awaitPartitions(5);
            admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(6)))
                    .all()
                    .get();
            consumer.awaitPartitions(7);

            List<String> values = produce(broker, topic, 6);
            values.addAll(produce(broker, topic + "-more", 1));
            Await.untilAsserted(() -> assertThat(consumer.values()).containsExactlyInAnyOrderElementsOf(values));
        }
    }

    @Test
    void aCooperativeMemberGivesUpOnlyThePartitionsThatMove() {
        var cooperative = Map.of("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());
        try (var first = RunningConsumer.start(broker, group, topic, cooperative)) {
            first.awaitPartitions(4);

            try (var second = RunningConsumer.start(broker, group, topic, cooperative)) {
                assertThat(second.awaitPartitions(2)).containsExactlyInAnyOrderElementsOf(first.givenUp());
            }
        }
    }

    @Test
    void aReCreatedTopicHasNoOffsets() throws Exception {
        Traffic.commit(admin, group, topic, 3);
        assertThat(committed(admin, group)).containsExactly(3L);

        admin.deleteTopics(List.of(topic)).all().get();
        Topics.create(broker, topic, 4, Map.of());

        Await.untilAsserted(() -> assertThat(committed(admin, group)).isEmpty());
    }

    @Test
    void kafkasToolListsDescribesResetsAndDeletesAGroup() throws Exception {
        produce(broker, topic, 4);
        try (var _ = RunningConsumer.start(broker, group, topic, Map.of("client.id", "reader"))) {
            Await.untilAsserted(() -> assertThat(committed(admin, group)).containsExactly(5L, 5L, 5L, 5L));

            assertThat(KafkaTool.CONSUMER_GROUPS.run(broker, "--list", "--state", "stable"))
                    .containsPattern(group + " +Stable");
            assertThat(KafkaTool.CONSUMER_GROUPS.run(broker, "--describe", "--group", group))
                    .containsPattern(topic + " +3 +5 +5 +0 +reader-\\S+ +/127.0.0.1 +reader");
        }

        KafkaTool.CONSUMER_GROUPS.run(
                broker, "--reset-offsets", "--group", group, "--all-topics", "--shift-by", -2, "--execute");
        assertThat(committed(admin, group)).containsExactly(3L, 3L, 3L, 3L);

        assertThat(KafkaTool.CONSUMER_GROUPS.run(broker, "--delete", "--group", group))
                .contains("successful");
        assertThat(committed(admin, group)).isEmpty();
    }
}
