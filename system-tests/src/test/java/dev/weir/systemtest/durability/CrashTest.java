package dev.weir.systemtest.durability;

import static dev.weir.systemtest.fixture.Batches.idempotent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Configs;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Mode;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.WeirCluster;
import dev.weir.systemtest.fixture.Wire;
import dev.weir.systemtest.fixture.WirePartition;
import dev.weir.systemtest.fixture.Workload;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One broker is killed outright, again and again. */
class CrashTest {
    private static final int PARTITIONS = 4;
    private static final int KILLS = 5;

    /** Small enough for segments to roll and the journal to be reused between any two kills. */
    private static final Map<String, Object> CRAMPED = Map.of(
            "storage.journal.bytes", 2 << 20, "storage.memory.bytes", 4 << 20, "offsets.topic.num.partitions", 3);

    @ParameterizedTest
    @CsvSource({
        "FAST, fsync",
        "FAST, replicated",
        "PORTABLE, fsync",
        "PORTABLE, replicated",
        "THREE_LOOPS, fsync",
        "THREE_LOOPS, replicated"
    })
    void losesNothingThatWasAcknowledged(Mode mode, String durability) {
        long seed = Long.getLong("seed", System.nanoTime());
        System.out.println("CrashTest: -Dseed=" + seed);
        var random = new Random(seed);
        try (var cluster = new WeirCluster(1, mode.with(CRAMPED))) {
            WeirBroker broker = cluster.broker(1).set("durability", durability).start();
            String topic = Topics.create(broker, PARTITIONS, Map.of("internal.segment.bytes", 200_000));
            try (var workload = new Workload(cluster, topic, PARTITIONS, 10_000)) {
                for (int kill = 0; kill < KILLS; kill++) {
                    workload.awaitProgress(random.nextInt(1, 1000));
                    broker.kill().start();
                }
                workload.awaitProgress(1000);
                assertThat(broker.metrics().sum("weir_checkpoint_seconds_count"))
                        .isPositive();
                mode.assertInEffect(broker);
                workload.stopAndVerify();
            }
            assertThat(Folders.list(broker.dataFolder().resolve(topic + "-0"), ".log"))
                    .hasSizeGreaterThan(KILLS);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void remembersAcrossARestart(boolean killed) {
        try (var cluster = WeirCluster.start(1, Map.of());
                Admin admin = cluster.admin()) {
            WeirBroker broker = cluster.broker(1);
            String clusterId = Await.result(admin.describeCluster().clusterId());
            String topic = Topics.create(broker, 1);
            String deleted = Topics.create(broker, 1);
            Await.result(admin.deleteTopics(List.of(deleted)).all());
            Configs.set(admin, Configs.topic(topic), "retention.ms", 123_456_789);
            Configs.set(admin, Configs.ALL_BROKERS, "message.max.bytes", 5000);
            long producer;
            try (var log = new WirePartition(broker, topic, 0)) {
                producer = newProducerId(log.wire());
                IntStream.range(0, 6).forEach(sequence -> log.append(idempotent(producer, 0, sequence, "a")));
                log.wire().call(Requests.deleteRecords(topic, 0, 1));
            }

            (killed ? broker.kill() : broker.stop()).start();

            assertThat(Await.result(admin.describeCluster().clusterId()))
                    .isNotBlank()
                    .isEqualTo(clusterId);
            assertThat(Await.result(admin.listTopics().names())).containsExactly(topic);
            Config config = Configs.describe(admin, Configs.topic(topic));
            assertThat(config.get("retention.ms").value()).isEqualTo("123456789");
            assertThat(config.get("max.message.bytes").value()).isEqualTo("5000");
            try (var log = new WirePartition(broker, topic, 0)) {
                Topics.awaitLed(log.wire(), topic, 1);
                for (int sequence = 1; sequence < 6; sequence++) {
                    assertThat(log.append(idempotent(producer, 0, sequence, "a")))
                            .as("a retry's offset")
                            .isEqualTo(sequence);
                }
                assertThat(List.of(log.startOffset(), log.endOffset())).containsExactly(1L, 6L);
                assertThat(newProducerId(log.wire())).isGreaterThan(producer);
            }
        }
    }

    /** Some clients ignore metadata whose epoch has gone back. */
    @Test
    void leaderEpochsCarryOnRisingInARecreatedTopic() {
        try (var cluster = WeirCluster.start(1, Map.of());
                Admin admin = cluster.admin()) {
            WeirBroker broker = cluster.broker(1);
            String topic = Topics.create(broker, 1);
            int first = leaderEpoch(broker, topic);
            broker.kill().start();
            int afterRestart = leaderEpoch(broker, topic);

            Await.result(admin.deleteTopics(List.of(topic)).all());
            broker.kill().start();
            Topics.create(broker, topic, 1, Map.of());

            assertThat(afterRestart).isGreaterThan(first);
            assertThat(leaderEpoch(broker, topic)).isGreaterThan(afterRestart);
        }
    }

    private static long newProducerId(Wire wire) {
        return Await.<InitProducerIdResponseData>value(
                        "there is an id",
                        () -> wire.call(new InitProducerIdRequestData().setTransactionalId(null)),
                        answer -> answer.errorCode() == 0)
                .producerId();
    }

    private static int leaderEpoch(Broker broker, String topic) {
        try (Wire wire = broker.connect()) {
            Topics.awaitLed(wire, topic, 1);
            MetadataResponseData answer = wire.call(Requests.metadata(topic));
            return answer.topics().find(topic).partitions().getFirst().leaderEpoch();
        }
    }
}
