package dev.weir.systemtest.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Configs;
import dev.weir.systemtest.fixture.KafkaTool;
import dev.weir.systemtest.fixture.Reading;
import dev.weir.systemtest.fixture.Store;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.PartitionReassignment;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Replicas move among four brokers, under traffic. */
class ReassignmentTest {
    private static final int PARTITIONS = 2;

    /** Far below the traffic, so that a move under it never ends. */
    private static final int TRICKLE_BYTES_PER_SECOND = 2000;

    @AutoClose
    private static Site site;

    /** The controller's is last. */
    private List<Integer> ids;

    @BeforeAll
    static void layOut() throws IOException {
        site = new Site(Store.Kind.DIRECTORY, 4, Map.of());
    }

    @BeforeEach
    void repair() {
        site.repair();
        ids = site.controllerLast();
    }

    @Test
    void movesToOtherBrokersThenRaisesAndLowersTheNumberOfCopies() {
        String topic = site.createTopic(PARTITIONS, ids.subList(0, 2), Map.of());
        try (var workload = new Workload(site, topic, PARTITIONS, 1000)) {
            for (List<Integer> target : List.of(ids.subList(2, 4), ids, ids.subList(1, 2))) {
                workload.awaitProgress(200);
                move(topic, target);
                awaitSettledOn(topic, target);
            }
            workload.awaitProgress();
            workload.stopAndVerify();
        }
    }

    @Test
    void aThrottledMoveIsListedAndCanBeCancelled() throws IOException {
        List<Integer> original = ids.subList(0, 2);
        String topic = site.createTopic(PARTITIONS, original, Map.of());
        try (var workload = new Workload(site, topic, PARTITIONS, 1000)) {
            workload.awaitProgress(1000);
            Path plan = startThrottledMove(topic, ids.subList(1, 3));

            assertThat(KafkaTool.REASSIGN_PARTITIONS.run(site, "--list"))
                    .contains(topic + "-0: replicas: ", "adding: " + ids.get(2), "removing: " + ids.getFirst());
            assertHeldBack(topic, ids.get(2));
            KafkaTool.REASSIGN_PARTITIONS.run(site, "--reassignment-json-file", plan, "--cancel");

            awaitSettledOn(topic, original);
            workload.awaitProgress();
            workload.stopAndVerify();
        }
    }

    @Test
    void aNewControllerFinishesAMove() throws IOException {
        List<Integer> target = ids.subList(1, 3);
        String topic = site.createTopic(PARTITIONS, ids.subList(0, 2), Map.of());
        try (var workload = new Workload(site, topic, PARTITIONS, 1000)) {
            workload.awaitProgress(1000);
            startThrottledMove(topic, target);

            site.broker(ids.getLast()).kill();
            workload.awaitProgress();
            assertThat(ongoing(topic).values())
                    .hasSize(PARTITIONS)
                    .allSatisfy(move -> assertThat(move.addingReplicas()).containsExactly(ids.get(2)));
            assertHeldBack(topic, ids.get(2));
            Configs.unset(site.adminNow(), Configs.topic(topic), "leader.replication.throttled.replicas");
            Configs.unset(site.adminNow(), Configs.topic(topic), "follower.replication.throttled.replicas");

            awaitSettledOn(topic, target);
            workload.awaitProgress();
            workload.stopAndVerify();
        }
        site.awaitIdenticalReplicas(topic);
    }

    private static Path startThrottledMove(String topic, List<Integer> target) throws IOException {
        String partitions = IntStream.range(0, PARTITIONS)
                .mapToObj(index ->
                        "{\"topic\": \"%s\", \"partition\": %d, \"replicas\": %s}".formatted(topic, index, target))
                .collect(joining(", "));
        Path plan = Files.writeString(
                site.cluster().home().resolve(topic + ".json"),
                "{\"version\": 1, \"partitions\": [" + partitions + "]}");
        KafkaTool.REASSIGN_PARTITIONS.run(
                site, "--reassignment-json-file", plan, "--execute", "--throttle", TRICKLE_BYTES_PER_SECOND);
        return plan;
    }

    /** The new replica has begun, and is far from the megabytes that there are to copy. */
    private static void assertHeldBack(String topic, int newcomer) {
        Callable<Long> copied =
                () -> site.broker(newcomer).metrics().sum("weir_partition_size_bytes", "topic=" + topic);
        assertThat(Await.value("the copy has begun", copied, bytes -> bytes > 0))
                .isLessThan(1_500_000);
    }

    private static void move(String topic, List<Integer> replicas) {
        var target = Optional.of(new NewPartitionReassignment(replicas));
        var moves = Reading.partitions(topic, PARTITIONS).stream().collect(toMap(partition -> partition, _ -> target));
        Await.result(site.adminNow().alterPartitionReassignments(moves).all());
    }

    private static Map<TopicPartition, PartitionReassignment> ongoing(String topic) {
        return Await.result(site.adminNow()
                .listPartitionReassignments(Set.copyOf(Reading.partitions(topic, PARTITIONS)))
                .reassignments());
    }

    /** Waits until a topic has just these replicas, all in sync, and the other brokers have deleted theirs. */
    private static void awaitSettledOn(String topic, List<Integer> replicas) {
        site.await(
                "has the replicas " + replicas,
                topic,
                partition -> Set.copyOf(partition.replicaNodes()).equals(Set.copyOf(replicas)));
        site.awaitInSync(topic, replicas);
        assertThat(ongoing(topic)).isEmpty();
        for (WeirBroker broker : site.cluster().awake()) {
            Await.until(
                    broker + " has a folder only if it is a replica",
                    () -> Files.exists(broker.dataFolder().resolve(topic + "-0")) == replicas.contains(broker.id()));
        }
    }
}
