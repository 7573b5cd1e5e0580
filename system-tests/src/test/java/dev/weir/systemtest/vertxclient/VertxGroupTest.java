package dev.weir.systemtest.vertxclient;

import static dev.weir.systemtest.vertxclient.Rig.assertRefused;
import static dev.weir.systemtest.vertxclient.Rig.await;
import static dev.weir.systemtest.vertxclient.Rig.awaitSize;
import static dev.weir.systemtest.vertxclient.Rig.collect;
import static dev.weir.systemtest.vertxclient.Rig.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.admin.GroupInfo;
import dev.weir.client.admin.NewTopic;
import dev.weir.client.consumer.Assignor;
import dev.weir.client.consumer.RebalanceListener;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Shared;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VertxGroupTest extends OnEachBroker {
    private static final int PARTITIONS = 4;

    private final String group = Shared.uniqueName("group");
    private final Queue<String> events = new ConcurrentLinkedQueue<>();

    /** Whoever joins first leads, so each client's assignor is tried on the other's subscription. */
    @ParameterizedTest
    @CsvSource({
        "RANGE,true",
        "RANGE,false",
        "ROUND_ROBIN,true",
        "ROUND_ROBIN,false",
        "COOPERATIVE_STICKY,true",
        "COOPERATIVE_STICKY,false"
    })
    void sharesAGroupWithApachesConsumer(Assignor assignor, boolean oursLeads) {
        String topic = rig.topic(PARTITIONS);
        var ours = rig.consumer(rig.consumerOptions().setGroupId(group).setAssignors(assignor))
                .rebalanceListener(new Diary());
        Queue<String> values = collect(ours);
        Class<?> strategy = switch (assignor) {
            case RANGE -> RangeAssignor.class;
            case ROUND_ROBIN -> RoundRobinAssignor.class;
            case COOPERATIVE_STICKY -> CooperativeStickyAssignor.class;
        };
        try (var theirs = broker.consumer(Map.of(
                "group.id",
                group,
                "partition.assignment.strategy",
                strategy.getName(),
                "heartbeat.interval.ms",
                100,
                "enable.auto.commit",
                true))) {
            if (oursLeads) {
                await(ours.subscribe(topic));
                fillAll(topic, 0);
                awaitSize(values, PARTITIONS);
                theirs.subscribe(List.of(topic));
            } else {
                theirs.subscribe(List.of(topic));
                fillAll(topic, 0);
                pollUntil(theirs, values, () -> values.size() == PARTITIONS);
                ours.subscribe(topic);
            }
            pollUntil(
                    theirs,
                    values,
                    () -> theirs.assignment().size() == 2
                            && await(ours.assignment()).size() == 2);
            assertThat(await(ours.assignment()))
                    .noneMatch(one -> theirs.assignment()
                            .contains(new org.apache.kafka.common.TopicPartition(topic, one.partition())));
            if (oursLeads) {
                assertThat(events)
                        .startsWith("assigned 4", assignor == Assignor.COOPERATIVE_STICKY ? "revoked 2" : "revoked 4");
            }
            fillAll(topic, PARTITIONS);
            pollUntil(theirs, values, () -> values.size() >= 2 * PARTITIONS);
        }
        fillAll(topic, 2 * PARTITIONS);

        awaitSize(values, 3 * PARTITIONS);
        assertThat(values).containsExactlyInAnyOrderElementsOf(numbers(0, 3 * PARTITIONS));
    }

    @Test
    void keepsItsPlaceThroughAPauseLongerThanItsSession() {
        Duration session = Duration.ofSeconds(5);
        TopicPartition partition = filledPartition(10);
        var consumer = rig.consumer(rig.consumerOptions()
                        .setGroupId(group)
                        .setSessionTimeout(session)
                        .setRebalanceTimeout(session))
                .rebalanceListener(new Diary())
                .pause()
                .fetch(4);
        Queue<String> values = collect(consumer);
        await(consumer.subscribe(partition.topic()));
        awaitSize(values, 4);
        GroupInfo before = await(rig.admin.describeGroup(group));

        Await.throughout(session.plusSeconds(1), () -> assertThat(values).hasSize(4));
        consumer.resume();

        awaitSize(values, 10);
        assertThat(values).containsExactlyElementsOf(numbers(0, 10));
        assertThat(await(rig.admin.describeGroup(group))).isEqualTo(before);
        assertThat(events).containsExactly("assigned 1");
    }

    @Test
    void handsAPartitionOverOnlyOnceItsHandlerHasFinished() {
        TopicPartition partition = filledPartition(3);
        Promise<Void> slow = Promise.promise();
        var first = rig.consumer(rig.consumerOptions().setGroupId(group)).process(record -> {
            events.add("first " + record.value());
            return slow.future();
        });
        await(first.subscribe(partition.topic()));
        awaitSize(events, 1);
        var second = rig.consumer(rig.consumerOptions().setGroupId(group))
                .handler(record -> events.add("second " + record.value()));
        await(second.subscribe(partition.topic()));

        Future<Void> closed = first.close();
        Await.throughout(Duration.ofMillis(300), () -> assertThat(events).hasSize(1));
        slow.complete();
        await(closed);

        awaitSize(events, 3);
        assertThat(events).containsExactly("first 0", "second 1", "second 2");
    }

    @Test
    void joinsAgainAfterTheGroupHasDroppedIt() {
        TopicPartition partition = filledPartition(2);
        var consumer = rig.consumer(rig.consumerOptions()
                        .setGroupId(group)
                        .setGroupInstanceId("static")
                        .setAutoCommit(false))
                .rebalanceListener(new Diary());
        Queue<String> values = collect(consumer);
        await(consumer.subscribe(partition.topic()));
        awaitSize(values, 2);
        await(consumer.commit(Map.of(partition, 1L)));

        try (var admin = broker.admin()) {
            var removal = new org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions();
            Await.result(admin.removeMembersFromConsumerGroup(group, removal).all());
        }

        awaitSize(values, 3);
        assertThat(values).containsExactly("0", "1", "1");
        assertThat(events).containsExactly("assigned 1", "lost 1", "assigned 1");
    }

    @Test
    void subscribersWithoutAGroupEachGetEverything() {
        TopicPartition partition = filledPartition(5);
        List<Queue<String>> seen = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            var consumer = rig.consumer(rig.consumerOptions());
            seen.add(collect(consumer));
            await(consumer.subscribe(partition.topic()));
        }

        Await.untilAsserted(() ->
                assertThat(seen).allSatisfy(values -> assertThat(values).containsExactlyElementsOf(numbers(0, 5))));
    }

    @Test
    void followsNewTopicsThatMatchAndNewPartitions() {
        String prefix = Shared.uniqueName("pattern");
        var consumer = rig.consumer(rig.consumerOptions().setMetadataMaxAge(Duration.ofMillis(100)));
        Queue<String> values = collect(consumer);
        await(consumer.subscribe(Pattern.compile(prefix + "\\.[ab]")));

        for (String suffix : List.of(".a", ".ab")) {
            await(rig.admin.createTopic(new NewTopic(prefix + suffix, 1)));
            rig.fill(new TopicPartition(prefix + suffix, 0), 0, 1);
        }
        awaitSize(values, 1);
        await(rig.admin.growTopic(prefix + ".a", 2));
        rig.fill(new TopicPartition(prefix + ".a", 1), 1, 2);

        awaitSize(values, 2);
        assertThat(values).containsExactly("0", "1");
        assertThat(await(consumer.assignment()))
                .extracting(TopicPartition::topic)
                .containsOnly(prefix + ".a");
    }

    @Test
    void aListenerCanSeekBeforeAnythingIsDelivered() {
        TopicPartition partition = filledPartition(5);
        var consumer = rig.consumer(rig.consumerOptions());
        Queue<String> values = collect(consumer.rebalanceListener(new RebalanceListener() {
            @Override
            public Future<?> onAssigned(Set<TopicPartition> partitions) {
                return rig.vertx.timer(200).compose(elapsed -> consumer.seek(partition, 3));
            }
        }));
        await(consumer.subscribe(partition.topic()));

        awaitSize(values, 2);
        assertThat(values).containsExactly("3", "4");
    }

    @Test
    void saysWhyTheGroupWillNotHaveIt() {
        String topic = rig.topic(1);
        await(rig.consumer(rig.consumerOptions().setGroupId(group).setAssignors(Assignor.RANGE))
                .subscribe(topic));
        var misfit = rig.consumer(rig.consumerOptions().setGroupId(group))
                .exceptionHandler(failure -> events.add(failure.getMessage()));

        assertRefused(misfit.subscribe(topic), ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        awaitSize(events, 1);
    }

    private void fillAll(String topic, int firstValue) {
        for (int index = 0; index < PARTITIONS; index++) {
            rig.fill(new TopicPartition(topic, index), firstValue + index, firstValue + index + 1);
        }
    }

    private static void pollUntil(
            KafkaConsumer<String, String> consumer, Queue<String> values, Supplier<Boolean> condition) {
        Await.until("the group gets there", () -> {
            consumer.poll(Duration.ofMillis(20)).forEach(record -> values.add(record.value()));
            return condition.get();
        });
    }

    private final class Diary implements RebalanceListener {
        @Override
        public Future<?> onAssigned(Set<TopicPartition> partitions) {
            return Future.succeededFuture(events.add("assigned " + partitions.size()));
        }

        @Override
        public Future<?> onRevoked(Set<TopicPartition> partitions) {
            return Future.succeededFuture(events.add("revoked " + partitions.size()));
        }

        @Override
        public Future<?> onLost(Set<TopicPartition> partitions) {
            return Future.succeededFuture(events.add("lost " + partitions.size()));
        }
    }
}
