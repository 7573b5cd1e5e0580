package dev.weir.systemtest.vertxclient;

import static dev.weir.systemtest.vertxclient.Rig.await;
import static dev.weir.systemtest.vertxclient.Rig.awaitSize;
import static dev.weir.systemtest.vertxclient.Rig.collect;
import static dev.weir.systemtest.vertxclient.Rig.failureOf;
import static dev.weir.systemtest.vertxclient.Rig.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.OffsetQuery;
import dev.weir.client.TimedOutException;
import dev.weir.client.admin.ConfigTarget;
import dev.weir.client.admin.ConfigValue;
import dev.weir.client.admin.PlanException;
import dev.weir.client.admin.Progress;
import dev.weir.client.admin.Reassigner;
import dev.weir.client.producer.ProducerRecord;
import dev.weir.placement.Plan;
import dev.weir.protocol.TopicPartition;
import dev.weir.systemtest.fixture.ApacheKafka;
import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.WeirCluster;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What takes two brokers. The tests share a cluster, and the last one kills its second broker. */
@ParameterizedClass
@EnumSource(Target.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class VertxClusterTest {
    private static final Map<String, Object> SETTINGS = Map.of(
            "group.initial.rebalance.delay.ms",
            0,
            "offsets.topic.num.partitions",
            2,
            "offsets.topic.replication.factor",
            2);
    private static final long SLOW_BYTES_PER_SECOND = 1000;
    private static final String SENDERS = "leader.replication.throttled.replicas";
    private static final String RATE = "follower.replication.throttled.rate";

    private static List<? extends Broker> brokers;
    private static Runnable stopCluster;

    @Parameter
    Target target;

    private Rig rig;
    private Reassigner reassigner;

    @BeforeParameterizedClassInvocation
    static void startCluster(Target target) {
        if (target == Target.WEIR) {
            WeirCluster cluster = WeirCluster.start(2, SETTINGS);
            brokers = cluster.brokers();
            stopCluster = cluster::close;
        } else {
            List<ApacheKafka> pair = ApacheKafka.startPair(SETTINGS);
            brokers = pair;
            stopCluster = () -> pair.forEach(ApacheKafka::close);
        }
    }

    @AfterParameterizedClassInvocation(injectArguments = false)
    static void stopCluster() {
        stopCluster.run();
    }

    @BeforeEach
    void connect() {
        rig = new Rig(() -> brokers.get(1).address() + "," + brokers.get(0).address());
        reassigner = rig.admin.reassigner();
        Await.until(
                "both brokers are up",
                () -> await(rig.admin.describeCluster()).brokers().size() == 2);
    }

    @AfterEach
    void disconnect() {
        rig.close();
    }

    @Test
    @Order(1)
    void throttlesFollowsAndCancelsAMove() {
        TopicPartition partition = partitionOn(1);
        var producer = rig.producer(rig.producerOptions());
        // Kafka lets the first fetch, of a megabyte, through whatever the throttle.
        IntStream.range(0, 50).forEach(i -> producer.write(ProducerRecord.of(partition.topic(), "x".repeat(100_000))));
        await(producer.close());
        assertThat(failureOf(reassigner.plan(Map.of(partition, List.of(3)))))
                .isInstanceOf(PlanException.class)
                .hasMessageContaining("broker 3");

        Plan plan = await(reassigner.plan(Map.of(partition, List.of(2))));
        assertThat(plan.bytesToCopy()).isGreaterThan(5_000_000);
        Queue<Progress> reports = new ConcurrentLinkedQueue<>();
        Future<Void> running = reassigner.run(plan, SLOW_BYTES_PER_SECOND, reports::add);
        Await.until(
                "it moves",
                () -> reports.stream()
                                .filter(progress -> progress.moving() == 1)
                                .count()
                        > 1);
        assertThat(await(rig.admin.listReassignments()).get(partition).target()).containsExactly(2);
        assertThat(setting(ConfigTarget.topic(partition.topic()), SENDERS).value())
                .isEqualTo("0:1");
        assertThat(setting(ConfigTarget.broker(2), RATE).own()).isTrue();
        assertThat(failureOf(reassigner.planRebalance())).hasMessageContaining(partition + " is moving");

        assertThat(await(reassigner.cancel(plan))).containsExactly(partition);
        assertThat(failureOf(running)).hasMessageContaining("1 of 1 moves were cancelled");
        Await.untilAsserted(() -> {
            assertThat(replicasOf(partition)).containsExactly(1);
            assertThat(setting(ConfigTarget.topic(partition.topic()), SENDERS).own())
                    .isFalse();
            assertThat(setting(ConfigTarget.broker(2), RATE)).matches(rate -> rate == null || !rate.own());
        });
    }

    @Test
    @Order(2)
    void drainsABrokerAndRebalancesOntoIt() {
        String topic = rig.topic(4);
        await(reassigner.drain(Set.of(2), 100_000_000, progress -> {}));
        assertThat(await(reassigner.cordoned())).containsExactly(2);
        Await.untilAsserted(
                () -> assertThat(await(rig.admin.describeTopic(topic)).partitions())
                        .allMatch(partition -> partition.replicas().equals(List.of(1))));
        assertThat(await(reassigner.planRebalance()).moves()).isEmpty();

        await(reassigner.uncordon(2));
        Plan plan = await(reassigner.planRebalance());
        await(reassigner.run(plan, Reassigner.UNTHROTTLED, progress -> {}));

        assertThat(plan.moves())
                .hasSizeGreaterThan(1)
                .allMatch(move -> move.target().equals(List.of(2)));
        Await.until("all see it done", () -> await(reassigner.progress(plan)).isComplete());
    }

    @Test
    @Order(3)
    void goesOnInOrderAfterRecordsTimeOutAtAFrozenLeader() {
        TopicPartition partition = partitionOn(2);
        var producer = rig.producer(rig.producerOptions()
                .setRequestTimeout(Duration.ofMillis(300))
                .setDeliveryTimeout(Duration.ofSeconds(1)));
        var next = new AtomicInteger();
        List<Integer> acknowledged = new CopyOnWriteArrayList<>();
        // Several batches are then under way at once, and the frozen broker's sockets collect each try at them.
        Supplier<Future<?>> burst = () -> Future.join(IntStream.rangeClosed(1, 4)
                .mapToObj(i -> rig.vertx.timer(20L * i).compose(elapsed -> {
                    int number = next.getAndIncrement();
                    return producer.send(ProducerRecord.of(partition.topic(), Integer.toString(number)))
                            .onSuccess(stored -> acknowledged.add(number));
                }))
                .toList());
        Await.untilAsserted(() -> await(burst.get()));

        brokers.get(1).process().signal("STOP");
        try {
            Await.untilAsserted(() -> assertThat(failureOf(burst.get())).isInstanceOf(TimedOutException.class));
        } finally {
            brokers.get(1).process().signal("CONT");
        }
        Await.untilAsserted(() -> await(burst.get()));

        List<Integer> stored = new CopyOnWriteArrayList<>();
        await(rig.consumer(rig.consumerOptions())
                .handler(record -> stored.add(Integer.valueOf(record.value())))
                .assign(List.of(partition)));
        Await.until("the last record is read", () -> stored.contains(next.get() - 1));
        assertThat(stored).isSorted().doesNotHaveDuplicates().containsAll(acknowledged);
    }

    @Test
    @Order(4)
    void losesAndRepeatsNothingWhenTheLeaderIsKilledMidStream() {
        TopicPartition partition = partitionOn(2, 1);
        var consumer = rig.consumer(
                rig.consumerOptions().setGroupId(groupCoordinatedBy(2)).setAutoCommitInterval(Duration.ofMillis(50)));
        Queue<String> values = collect(consumer);
        await(consumer.subscribe(partition.topic()));
        var producer = rig.producer(rig.producerOptions().setBatchSize(1000).setBufferMemory(50_000));
        var sent = new AtomicInteger();
        Queue<String> wrong = new ConcurrentLinkedQueue<>();
        long pump = rig.vertx.setPeriodic(1, id -> {
            for (int i = 0; i < 50 && !producer.writeQueueFull(); i++) {
                int number = sent.getAndIncrement();
                producer.send(ProducerRecord.of(partition.topic(), Integer.toString(number)))
                        .onComplete(outcome -> {
                            if (outcome.failed() || outcome.result().offset() != number) {
                                wrong.add(number + ": " + outcome);
                            }
                        });
            }
        });

        awaitSize(values, 5000);
        brokers.get(1).process().close();
        awaitSize(values, sent.get() + 5000);
        rig.onLoop(() -> {
            rig.vertx.cancelTimer(pump);
            return producer.close();
        });

        awaitSize(values, sent.get());
        assertThat(wrong).isEmpty();
        assertThat(List.copyOf(values)).isEqualTo(numbers(0, sent.get()));
        await(consumer.commit());
        assertThat(await(rig.admin.listOffsets(List.of(partition), OffsetQuery.LATEST)))
                .containsValue((long) sent.get());
        if (target == Target.WEIR) {
            await(reassigner.cordon(2));
        }
    }

    /** So that the kill takes the group's coordinator too. */
    private String groupCoordinatedBy(int brokerId) {
        try (var admin = brokers.getFirst().admin()) {
            TopicPartition any = partitionOn(1);
            return Await.value(
                    "a group has broker " + brokerId + " as its coordinator",
                    () -> {
                        String group = Shared.uniqueName("group");
                        await(rig.admin.setGroupOffsets(group, Map.of(any, 0L)));
                        int coordinator = Await.result(admin.describeConsumerGroups(List.of(group))
                                        .all())
                                .get(group)
                                .coordinator()
                                .id();
                        return coordinator == brokerId ? group : "";
                    },
                    group -> !group.isEmpty());
        }
    }

    private TopicPartition partitionOn(Integer... replicas) {
        var partition = new TopicPartition(rig.topic(1, replicas.length, Map.of("min.insync.replicas", "1")), 0);
        Plan plan = Await.value(
                "the controller's broker knows the topic",
                () -> await(reassigner.plan(Map.of(partition, List.of(replicas)))),
                any -> true);
        await(reassigner.run(plan, Reassigner.UNTHROTTLED, progress -> {}));
        Await.until("its first replica leads", () -> {
            var now = await(rig.admin.describeTopic(partition.topic()))
                    .partitions()
                    .getFirst();
            return now.leader() == replicas[0] && now.inSync().size() == replicas.length;
        });
        return partition;
    }

    private List<Integer> replicasOf(TopicPartition partition) {
        return await(rig.admin.describeTopic(partition.topic()))
                .partitions()
                .getFirst()
                .replicas();
    }

    private ConfigValue setting(ConfigTarget owner, String name) {
        return await(rig.admin.describeConfig(owner)).get(name);
    }
}
