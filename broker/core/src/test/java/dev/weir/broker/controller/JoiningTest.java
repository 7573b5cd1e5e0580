package dev.weir.broker.controller;

import static dev.weir.broker.controller.TestCluster.aliveIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.runtime.StartupException;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class JoiningTest {
    @Test
    void brokersThatStartTogetherFoundOneCluster() {
        for (long seed = 0; seed < 10; seed++) {
            TestCluster cluster = new TestCluster(seed, Map.of());

            cluster.launchTogether(0, 1, 2);

            assertThat(cluster.running()).as("seed %d", seed).hasSize(3).allSatisfy(broker -> {
                assertThat(broker.view().clusterId()).isEqualTo(cluster.view().clusterId());
                assertThat(broker.view().controllerId())
                        .isEqualTo(cluster.view().controllerId())
                        .isNotNegative();
                assertThat(aliveIn(broker.view())).containsExactly(0, 1, 2);
            });
        }
    }

    @Test
    void aSecondBrokerWithALiveOnesIdIsRefusedAndDisturbsNothing() {
        TestCluster cluster = TestCluster.of(2);
        cluster.create("orders", 1, 0);

        assertRefused(new TestBroker(cluster, 1, Map.of()), "Broker 1 is already running, at broker-1:9092");

        cluster.runFor(10_000);
        assertThat(cluster.partition("orders").leaderEpoch()).isZero();
    }

    @Test
    void ofTwoThatStartTogetherWithOneIdOneIsRefused() {
        TestCluster cluster = TestCluster.of(1);
        List<Future<Void>> joins = List.of(cluster.broker(1).launch(), new TestBroker(cluster, 1, Map.of()).launch());

        cluster.runFor(10_000);

        assertThat(joins).filteredOn(Future::succeeded).hasSize(1);
        assertThat(joins)
                .filteredOn(Future::failed)
                .singleElement()
                .satisfies(refused -> assertThat(refused.cause())
                        .isInstanceOf(StartupException.class)
                        .hasMessageContaining("already running"));
    }

    @Test
    void aNewDiskTakesOverTheIdAtOnceIfTheOldRunIsFenced() {
        TestCluster cluster = TestCluster.of(2);
        cluster.broker(1).loseDisk();
        cluster.settle();

        assertThat(cluster.millisUntil(cluster.broker(1).launch()::succeeded)).isLessThan(100);
    }

    @Test
    void aFrozenBrokerWhoseIdWasTakenHaltsWhenItWakes() {
        TestCluster cluster = TestCluster.of(2);
        TestBroker original = cluster.broker(1);
        original.expectHalt();
        original.platform.freeze();
        TestBroker successor = new TestBroker(cluster, 1, Map.of());
        successor.start();

        original.platform.thaw();
        cluster.runFor(5_000);

        assertThat(original.haltedBecause).isEqualTo("Another broker has taken over the id 1");
        assertThat(cluster.view().broker(1)).isEqualTo(successor.member.self());
    }

    @Test
    void aDiskFromAnotherClusterIsRefused() {
        TestCluster ours = TestCluster.of(1);
        TestCluster theirs = new TestCluster(2, Map.of());
        theirs.broker(1).start();
        theirs.broker(1).stop();
        ours.broker(1).disk = theirs.broker(1).disk;

        assertRefused(
                ours.broker(1),
                "holds cluster " + ours.view().clusterId() + ", but this broker's data belongs to cluster "
                        + theirs.broker(1).view().clusterId());
    }

    @Test
    void aStoreInANewerFormatIsRefusedByName() {
        TestCluster cluster = TestCluster.of(1);
        cluster.broker(0).stop();
        MetadataStore.Shard shard = cluster.store.contents().shards().get(3);
        cluster.await(cluster.store
                .open(-1, cluster.simulation.platform(1))
                .writeShard(3, new byte[] {0, 9}, shard.version()));

        assertRefused(cluster.broker(0), "shard 3 has format 9, but this Weir reads up to 0");
    }

    @Test
    void anUnreachableStoreIsAReasonNotToStart() {
        TestCluster cluster = TestCluster.of(0);
        cluster.store.goDown();

        assertRefused(cluster.broker(0), "The metadata store cannot be used");
    }

    @Test
    void aCordonInTheFileIsRefusedRatherThanIgnored() {
        assertRefused(new TestCluster(1, Map.of("cordoned.log.dirs", "*")).broker(0), "cannot be set at start");
    }

    @Test
    void theIncarnationRisesEvenIfTheClockGoesBack() {
        TestCluster cluster = TestCluster.of(2);
        TestBroker broker = cluster.broker(1);
        long before = broker.member.self().incarnation();
        broker.loseDisk();

        Future<Void> joined = broker.launch();
        broker.platform.jumpWallClock(-1_000_000);
        cluster.await(joined);

        assertThat(broker.member.self().incarnation()).isEqualTo(before + 1);
    }

    @Test
    void noReplicaIsCreatedBeforeTheFolderBearsThisRun() {
        TestCluster cluster = TestCluster.of(2);
        cluster.create("orders", 1, 0);
        TestBroker broker = cluster.broker(1);
        broker.kill();
        broker.logs.clear();

        broker.launch();
        cluster.millisUntil(() -> broker.member != null);
        cluster.store.cutOff(1);
        cluster.runFor(1_000);

        // After a crash here, the next run would take an empty replica for one that the last run had filled.
        assertThat(broker.logs).isEmpty();
    }

    @Test
    void leavingEndsAJoinThatIsStillWaiting() {
        TestCluster cluster = TestCluster.of(1);
        cluster.network.cutBothWays(0, 1);
        Future<Void> joined = cluster.broker(1).launch();
        cluster.runFor(1_000);

        cluster.broker(1).member.leave();

        assertThatThrownBy(() -> cluster.await(joined))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("stopped");
    }

    @Test
    void aLeaseCarriesAllThatOthersNeedToKnowOfABroker() {
        Endpoint inner = new Endpoint("INNER", "fd00::1", 9093);
        BrokerInfo broker = new BrokerInfo(
                7, 42, new UUID(1, 2), "zone a,b", List.of(new Endpoint("OUTER", "a.example", 1), inner), inner, 4);

        BrokerLease read =
                BrokerLease.of(new MetadataStore.Lease("broker-7", "7/42", BrokerLease.annotations("c", broker), "v"));

        assertThat(read).isEqualTo(new BrokerLease("c", broker, true, "v"));
        assertThat(BrokerLease.of(new MetadataStore.Lease("broker-7", "x", Map.of(), "v")))
                .isNull();
    }

    static void assertRefused(TestBroker broker, String reason) {
        assertThatThrownBy(broker::start)
                .isInstanceOf(StartupException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("\n");
    }
}
