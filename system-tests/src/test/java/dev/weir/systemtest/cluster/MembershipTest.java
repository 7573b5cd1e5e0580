package dev.weir.systemtest.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.controlplane.Relay;
import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Child;
import dev.weir.systemtest.fixture.Store;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.WeirCluster;
import dev.weir.systemtest.fixture.Wire;
import dev.weir.systemtest.fixture.WirePartition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.message.AlterPartitionRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Who may be part of a cluster. */
class MembershipTest {
    private static final Duration OBSERVATION = Duration.ofSeconds(15);

    @ParameterizedTest
    @EnumSource
    @Execution(ExecutionMode.CONCURRENT)
    void refusesASecondBrokerWithTheSameIdAndADiskFromAnotherCluster(Store.Kind store) throws IOException {
        try (var site = Site.start(store, 1, Map.of());
                var other = new WeirCluster(2, Map.of())) {
            String topic = site.createTopic(1, List.of(1), Map.of());
            int epoch = Site.partitions(site.broker(1), topic).getFirst().leaderEpoch();
            Path foreignDisk = other.broker(2).start().stop().dataFolder();

            Child twin = site.cluster().add(1).launch();
            Child foreigner = site.cluster().add(2).set("log.dirs", foreignDisk).launch();

            assertThat(twin.exitCode()).isEqualTo(1);
            assertThat(twin.stderr()).hasLineCount(1).contains(site.broker(1).address());
            assertThat(foreigner.exitCode()).isEqualTo(1);
            assertThat(foreigner.stderr())
                    .hasLineCount(1)
                    .contains(
                            "belongs to cluster", Site.metadata(site.broker(1)).clusterId());
            assertThat(Site.metadata(site.broker(1)).brokers()).hasSize(1);
            assertThat(Site.partitions(site.broker(1), topic).getFirst().leaderEpoch())
                    .isEqualTo(epoch);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLiveBrokerWhosePortRefusesConnectionsDoesNotCauseRepeatedElections(Store.Kind store) throws IOException {
        try (var site = new Site(store, 3, Map.of())) {
            // Started last, so that it is not the controller.
            WeirBroker unreachable = site.broker(3);
            String topic;
            int epoch;
            try (var relay = new Relay(unreachable.port())) {
                unreachable.advertise(relay.port());
                site.broker(1).start();
                site.cluster().start();
                topic = site.createTopic(1, List.of(3, 1, 2), Map.of());
                try (var log = new WirePartition(unreachable, topic, 0)) {
                    log.append(Batches.of("a"));
                }
                epoch = Site.partitions(site.broker(1), topic).getFirst().leaderEpoch();
            }

            site.await("has another leader", topic, partition -> partition.leaderId() != unreachable.id());
            // At most one election away from it, and one back.
            Await.throughout(
                    OBSERVATION,
                    () -> assertThat(Site.partitions(site.broker(1), topic)
                                    .getFirst()
                                    .leaderEpoch())
                            .isLessThanOrEqualTo(epoch + 2));
            assertThat(Site.metadata(site.broker(1)).brokers().find(unreachable.id()))
                    .isNotNull();
        }
    }

    @Test
    void aClientCannotPoseAsABroker() throws IOException {
        try (var site = new Site(
                        Store.Kind.DIRECTORY,
                        2,
                        Map.of("broker.session.timeout.ms", 600_000, "replica.lag.time.max.ms", 600_000));
                var relay = new Relay(site.broker(1).port())) {
            WeirBroker leader = site.broker(1).advertise(relay.port()).start();
            site.cluster().start();
            String topic = site.createTopic(1, List.of(1, 2), Map.of());
            try (var log = new WirePartition(leader, topic, 0)) {
                log.append(Batches.of("committed"));
                site.broker(2).freeze();
                log.produce(log.produceRequest(Batches.of("not committed")).setAcks((short) 1));

                var posing = log.fetch(log.fetchRequest(2).setReplicaId(2));

                assertThat(Errors.forCode(posing.errorCode())).isEqualTo(Errors.CLUSTER_AUTHORIZATION_FAILED);
                assertThat(log.values()).containsExactly("committed");
            }
            try (Wire wire = leader.connect()) {
                wire.send(new AlterPartitionRequestData().setBrokerId(2), ApiKeys.ALTER_PARTITION.latestVersion());
                assertThat(wire.isClosedByBroker()).isTrue();
            }

            // No Kafka request has a negative API key.
            assertThat(relay.openings())
                    .filteredOn(bytes -> bytes.length > Integer.BYTES && bytes[Integer.BYTES] < 0)
                    .isNotEmpty()
                    .allSatisfy(handshake -> assertReplayIsRefused(leader, handshake));
        }
    }

    /** A real broker's greeting gets a challenge, but its proof was for another. */
    private static void assertReplayIsRefused(Broker broker, byte[] handshake) {
        int helloBytes = Integer.BYTES + ByteBuffer.wrap(handshake).getInt();
        int proofBytes = Integer.BYTES + ByteBuffer.wrap(handshake).getInt(helloBytes);
        try (Wire wire = broker.connect()) {
            wire.sendBytes(Arrays.copyOf(handshake, helloBytes));
            wire.receiveFrame();
            wire.sendBytes(Arrays.copyOfRange(handshake, helloBytes, helloBytes + proofBytes));
            assertThat(wire.isClosedByBroker()).isTrue();
        }
    }
}
