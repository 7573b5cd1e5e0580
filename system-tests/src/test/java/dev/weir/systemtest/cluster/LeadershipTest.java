package dev.weir.systemtest.cluster;

import static dev.weir.systemtest.fixture.Batches.idempotent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Configs;
import dev.weir.systemtest.fixture.KafkaTool;
import dev.weir.systemtest.fixture.Reading;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Store;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.Wire;
import dev.weir.systemtest.fixture.WirePartition;
import dev.weir.systemtest.fixture.Workload;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.PreferredLeaderNotAvailableException;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How leadership moves, and what moves with it. Leases here last so long that none of it can be due to an expiry. */
class LeadershipTest {
    @AutoClose
    private static Site site;

    private List<Integer> replicas;

    @BeforeAll
    static void layOut() throws IOException {
        site = new Site(
                Store.Kind.DIRECTORY,
                3,
                Map.of("broker.session.timeout.ms", 600_000, "auto.leader.rebalance.enable", false));
        site.cluster().brokers().forEach(broker -> broker.set("broker.rack", "rack-" + broker.id()));
    }

    @BeforeEach
    void repair() {
        site.repair();
        replicas = site.controllerLast();
    }

    @Test
    void aBrokerHandsOverItsPartitionsAndTheControllersRoleBeforeItStops() {
        WeirBroker leaving = site.broker(replicas.getLast());
        String topic = site.createTopic(2, replicas.reversed(), Map.of());
        try (var workload = new Workload(site, topic, 2, 1000)) {
            workload.awaitProgress();

            long verdicts = verdictsOfDeath();
            leaving.stop();

            // No waiting: the others have been told by the time that it is gone.
            assertThat(site.cluster().awake())
                    .anySatisfy(broker -> assertThat(Site.partitions(broker, topic))
                            .allSatisfy(partition ->
                                    assertThat(partition.leaderId()).isIn(replicas.subList(0, 2))));
            site.createTopic(1, replicas.subList(0, 2), Map.of());
            assertThat(verdictsOfDeath()).isEqualTo(verdicts);
            workload.awaitProgress();
            workload.stopAndVerify();
        }
    }

    @Test
    void aRollingRestartLosesNothing() {
        String topic = site.createTopic(2, replicas, Map.of());
        try (var workload = new Workload(site, topic, 2, 1000)) {
            for (int id : replicas) {
                workload.awaitProgress();
                site.broker(id).stop().start();
                site.awaitInSync(topic, replicas);
            }
            workload.awaitProgress();
            workload.stopAndVerify();
        }
        site.awaitIdenticalReplicas(topic);
    }

    @Test
    void aNewLeaderKnowsTheProducersLastFiveBatches() {
        String topic = site.createTopic(1, replicas, Map.of());
        WeirBroker old = site.broker(replicas.getFirst());
        try (var log = new WirePartition(old, topic, 0)) {
            IntStream.range(0, 6).forEach(sequence -> log.append(idempotent(7, 0, sequence, "a")));
        }

        old.kill();

        try (var log = atLeader(topic, replicas.subList(1, 3))) {
            IntStream.range(1, 6)
                    .forEach(sequence -> assertThat(log.append(idempotent(7, 0, sequence, "a")))
                            .isEqualTo(sequence));
            assertThat(log.errorFor(idempotent(7, 0, 7, "gap"))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
            assertThat(log.endOffset()).isEqualTo(6);
        }
    }

    @Test
    void aGroupCarriesOnUnderANewCoordinator() {
        String topic = site.createTopic(1, replicas, Map.of());
        String group = Shared.uniqueName("group");
        var partition = new TopicPartition(topic, 0);
        try (var producer = site.producer();
                var member = site.consumer(Map.of("group.id", group))) {
            Await.result(producer.send(new ProducerRecord<>(topic, "before")));
            member.subscribe(List.of(topic));
            Reading.take(member, 1);
            member.commitSync();
            var joined = member.groupMetadata();
            site.awaitInSync("__consumer_offsets", replicas);

            int coordinator = Await.result(site.adminNow()
                            .describeConsumerGroups(List.of(group))
                            .all())
                    .get(group)
                    .coordinator()
                    .id();
            site.broker(coordinator).kill();

            assertThat(member.committed(Set.of(partition)).get(partition).offset())
                    .isEqualTo(1);
            Await.result(producer.send(new ProducerRecord<>(topic, "after")));
            assertThat(Reading.values(Reading.take(member, 1))).containsExactly("after");
            member.commitSync();
            assertThat(member.groupMetadata()).as("its id and generation").isEqualTo(joined);
        }
    }

    @Test
    void thePreferredLeaderIsElectedOnRequestAndTheOldOneSaysWhereToGo() {
        String topic = site.createTopic(1, replicas, Map.of());
        long verdicts = verdictsOfDeath();
        WeirBroker preferred = site.broker(replicas.getFirst()).kill();
        var standIn = site.awaitInSync(topic, replicas.subList(1, 3));
        assertThat(verdictsOfDeath()).as("unlike a stop, a crash is noticed").isGreaterThan(verdicts);
        assertThat(elect(ElectionType.PREFERRED, topic)).containsInstanceOf(PreferredLeaderNotAvailableException.class);
        preferred.start();
        assertThat(site.awaitInSync(topic, replicas).leaderId()).isEqualTo(standIn.leaderId());

        KafkaTool.LEADER_ELECTION.run(site, "--election-type", "preferred", "--topic", topic, "--partition", 0);

        int epoch = site.await("is led as preferred", topic, partition -> partition.leaderId() == preferred.id())
                .leaderEpoch();
        WeirBroker old = site.broker(standIn.leaderId());
        Uuid id = Site.metadata(old, topic).topics().find(topic).topicId();
        try (Wire wire = old.connect()) {
            Await.untilAsserted(() -> {
                ProduceResponseData produced = wire.call(Requests.produce(topic, id, 0, Batches.of("a")));
                var refusal = WirePartition.only(produced);
                assertThat(Errors.forCode(refusal.errorCode())).isEqualTo(Errors.NOT_LEADER_OR_FOLLOWER);
                assertThat(refusal.currentLeader())
                        .isEqualTo(new ProduceResponseData.LeaderIdAndEpoch()
                                .setLeaderId(preferred.id())
                                .setLeaderEpoch(epoch));
                assertThat(produced.nodeEndpoints().find(preferred.id()).port()).isEqualTo(preferred.port());
            });

            FetchResponseData fetched = wire.call(Requests.fetch(
                    topic, id, Requests.partitionFrom(0, 0).setCurrentLeaderEpoch(standIn.leaderEpoch())));
            var refusal = WirePartition.only(fetched);
            assertThat(Errors.forCode(refusal.errorCode())).isEqualTo(Errors.FENCED_LEADER_EPOCH);
            assertThat(refusal.currentLeader())
                    .isEqualTo(new FetchResponseData.LeaderIdAndEpoch()
                            .setLeaderId(preferred.id())
                            .setLeaderEpoch(epoch));
            assertThat(fetched.nodeEndpoints().find(preferred.id()).port()).isEqualTo(preferred.port());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReplicaThatLacksRecordsLeadsOnlyWhenToldTo(boolean bySetting) {
        List<Integer> pair = replicas.subList(0, 2);
        String topic = site.createTopic(1, pair, Map.of());
        WeirBroker complete = site.broker(pair.getFirst());
        WeirBroker behind = site.broker(pair.getLast());
        try (var log = new WirePartition(complete, topic, 0)) {
            log.append(Batches.of("shared"));
            behind.kill();
            log.append(Batches.of("lost"));
        }
        complete.kill();
        behind.start();
        // The controller has dealt with that broker's return by the time that it gives it a new topic.
        site.createTopic(1, List.of(behind.id()), Map.of());
        site.await("has no leader", topic, partition -> partition.leaderId() == -1);

        if (bySetting) {
            Configs.set(site.adminNow(), Configs.topic(topic), "unclean.leader.election.enable", true);
        } else {
            assertThat(elect(ElectionType.UNCLEAN, topic)).isEmpty();
        }

        try (var log = atLeader(topic, List.of(behind.id()))) {
            log.append(Batches.of("instead"));
            assertThat(log.values()).containsExactly("shared", "instead");
        }
        complete.start();
        site.awaitInSync(topic, pair);
        site.awaitIdenticalReplicas(topic);
    }

    @Test
    void aConsumerReadsFromTheFollowerInItsRack() {
        String topic = site.createTopic(1, replicas, Map.of());
        WeirBroker leader = site.broker(replicas.getFirst());
        WeirBroker near = site.broker(replicas.get(1));
        String rack = "rack-" + near.id();
        String value = Batches.noise(1, 500_000);
        try (var log = new WirePartition(leader, topic, 0)) {
            log.append(Batches.of(value));
            assertThat(log.fetch(log.fetchRequest(0).setRackId(rack)).preferredReadReplica())
                    .isEqualTo(near.id());
            assertThat(log.fetch(log.fetchRequest(0).setRackId("elsewhere")).preferredReadReplica())
                    .isEqualTo(-1);
        }
        long sentBefore = near.metrics().sum("weir_network_sent_bytes_total");

        try (var consumer = site.consumer(Map.of("client.rack", rack))) {
            consumer.assign(Reading.partitions(topic, 1));
            assertThat(Reading.values(Reading.take(consumer, 1))).containsExactly(value);
        }

        Await.until(
                "the follower has sent the record",
                () -> near.metrics().sum("weir_network_sent_bytes_total") > sentBefore + value.length());
    }

    @Test
    void anyBrokerTakesAdminRequests() {
        for (WeirBroker broker : site.cluster().brokers()) {
            String topic = Shared.uniqueName("topic");
            try (Wire wire = broker.connect()) {
                CreateTopicsResponseData answer = wire.call(Topics.request(Topics.describe(topic, 3, -1, Map.of())));
                assertThat(answer.topics().find(topic).replicationFactor()).isEqualTo((short) 3);
            }
            site.awaitInSync(topic, replicas);
        }
    }

    private static long verdictsOfDeath() {
        return site.cluster().brokers().stream()
                .flatMap(broker -> broker.process().output().lines())
                .filter(line -> line.contains("is taken for dead"))
                .count();
    }

    private static WirePartition atLeader(String topic, List<Integer> inSync) {
        var log = new WirePartition(site.broker(site.awaitInSync(topic, inSync).leaderId()), topic, 0);
        Topics.awaitLed(log.wire(), topic, 1);
        return log;
    }

    private static Optional<Throwable> elect(ElectionType type, String topic) {
        var partition = new TopicPartition(topic, 0);
        return Await.result(
                        site.adminNow().electLeaders(type, Set.of(partition)).partitions())
                .get(partition);
    }
}
