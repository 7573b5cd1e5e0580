package dev.weir.broker.controller;

import static dev.weir.broker.controller.JoiningTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.SimulatedStore.Backup;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.runtime.StartupException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.CreateTopicsResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestoreTest {
    private static final int FAR = 10_000;

    private final TestCluster cluster = TestCluster.of(3);
    private Backup backup;

    @BeforeEach
    void createTopicAndBackUp() {
        cluster.create("old", 1, 2, 0);
        cluster.runFor(2_000);
        backup = cluster.store.backup();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void runningBrokersKeepTheirStateAndWriteNothingUntilTheStoreIsRestored(boolean wiped) {
        cluster.create("new", 2, 0);
        cluster.changeIsr("old", 1, 2);
        long lastProducerId = cluster.await(cluster.broker(2).client().nextProducerId());
        TopicState before = cluster.view().topic("old");
        long writes = cluster.store.shardWrites();

        loseState(wiped);
        cluster.runFor(30_000);
        CreateTopicsResponse refused = cluster.administer(
                Requests.create(Requests.topic("meanwhile", 1, 1)).timeoutMs(3_000));
        assertThat(refused.topics.getFirst().errorCode).isEqualTo(ErrorCode.REQUEST_TIMED_OUT.code());
        assertThat(cluster.store.shardWrites()).isEqualTo(writes);
        assertThat(cluster.running()).hasSize(3).allSatisfy(broker -> {
            assertThat(broker.view().topic("old")).isEqualTo(before);
            assertThat(broker.metric("weir_store_followed")).isZero();
            assertThat(broker.member.holdsLease()).isFalse();
        });

        assertThat(cluster.restoreFrom(1).restored()).isTrue();
        cluster.runFor(2_000);

        PartitionState restored = cluster.partition("old");
        assertThat(restored.isr()).containsExactly(1, 2);
        assertThat(restored.leader()).isEqualTo(1);
        assertThat(restored.leaderEpoch()).isGreaterThan(FAR);
        assertThat(restored.version()).isGreaterThan(FAR);
        assertThat(cluster.partition("new").leader()).isEqualTo(2);
        assertThat(cluster.running()).allMatch(broker -> broker.member.holdsLease() && broker.deleted.isEmpty());
        cluster.broker(0).restart();
        assertThat(cluster.await(cluster.broker(0).client().nextProducerId()))
                .isGreaterThan(lastProducerId + 1_000_000_000);
        cluster.create("after", 0);
        assertThat(cluster.partition("after").leaderEpoch()).isGreaterThan(FAR);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stoppedBrokersRefuseToStartUntilItIsRestoredEvenFromTheOldestDisk(boolean wiped) {
        cluster.broker(0).kill();
        cluster.settle();
        cluster.create("new", 2, 1);
        killAll();
        loseState(wiped);
        assertRefused(cluster.broker(1), "run `weir restore FILE`");

        StoreRestore.Outcome outcome = cluster.restoreFrom(0);
        assertThat(outcome).isEqualTo(new StoreRestore.Outcome(false, List.of(0, 1, 2)));
        long writes = cluster.store.shardWrites();
        cluster.broker(0).launch();
        cluster.runFor(30_000);
        assertThat(cluster.store.shardWrites()).isEqualTo(writes);
        cluster.launchTogether(1, 2);
        cluster.runFor(2_000);

        assertThat(cluster.running()).hasSize(3);
        assertThat(cluster.partition("old").isr()).isNotEmpty().doesNotContain(0);
        assertThat(cluster.partition("new").hasLeader()).isTrue();
        assertThat(cluster.running()).allMatch(broker -> broker.metric("weir_unclean_leader_elections_total") == 0);
    }

    @Test
    void aLoneBrokerIsRestoredFromItsOwnDisk() {
        TestCluster lone = TestCluster.of(1);
        lone.create("orders", 0);
        TopicState before = lone.view().topic("orders");
        lone.broker(0).stop();
        lone.store.wipe();
        assertRefused(lone.broker(0), "The metadata store is empty");

        lone.restoreFrom(0);
        lone.broker(0).start();

        assertThat(lone.view().topic("orders").id()).isEqualTo(before.id());
        assertThat(lone.partition("orders").leaderIncarnation())
                .isEqualTo(lone.broker(0).member.self().incarnation());
    }

    @Test
    void aControllerWhoseOwnViewIsOldLearnsFromTheOthersNotToWrite() {
        TestBroker stale = cluster.broker(0);
        stale.kill();
        cluster.settle();
        cluster.create("new", 2);
        long writes = cluster.store.shardWrites();
        // The others are kept from claiming the seat, so that it falls to the one broker that cannot tell.
        cluster.store.stallWatch(1);
        cluster.store.stallWatch(2);
        cluster.store.rollBackTo(backup);

        stale.launch();
        cluster.runFor(20_000);

        assertThat(stale.view().controllerId()).isZero();
        assertThat(cluster.store.shardWrites()).isEqualTo(writes);
    }

    @Test
    void aNewBrokerDoesNotFoundAnotherClusterInAWipedStore() {
        cluster.store.wipe();
        cluster.runFor(2_000);

        assertRefused(
                cluster.broker(3),
                "is empty, but broker 0 of cluster " + cluster.view().clusterId());
    }

    @Test
    void withoutALostBrokerItsPartitionsGoToTheLongestLogAndOthersAreUntouched() {
        cluster.create("elsewhere", 0, 2);
        cluster.broker(0).logs.put(cluster.broker(0).replica("old", 0), new EpochEnd(0, 20));
        cluster.broker(2).logs.put(cluster.broker(2).replica("old", 0), new EpochEnd(0, 10));
        cluster.store.wipe();
        cluster.broker(1).kill();
        assertThat(cluster.restoreFrom(2)).isEqualTo(new StoreRestore.Outcome(false, List.of(1)));

        assertThat(cluster.restoreFrom(2, 1).restored()).isTrue();
        cluster.runFor(2_000);

        assertThat(cluster.partition("old").isr()).containsExactly(0);
        assertThat(cluster.partition("elsewhere").isr()).containsExactly(0, 2);
        cluster.broker(1).start();
        assertThat(cluster.broker(1).view().topic("old").partition(0).leader()).isZero();
    }

    @Test
    void aBrokerOnANewDiskCannotVouchForTheViewsThatWereOnItsOldOne() {
        cluster.broker(0).logs.put(cluster.broker(0).replica("old", 0), new EpochEnd(0, 20));
        killAll();
        cluster.broker(1).loseDisk();
        cluster.store.wipe();

        cluster.restoreFrom(2);
        cluster.launchTogether(0, 1, 2);
        cluster.runFor(2_000);

        assertThat(cluster.partition("old").isr()).containsExactly(0);
    }

    @Test
    void aHistoryThatForkedIsNotFollowedAndBothBranchesAreRestored() {
        cluster.broker(0).kill();
        cluster.settle();
        cluster.create("ours", 1, 2);
        killAll();
        cluster.store.rollBackTo(backup);
        // Alone, broker 0 cannot know. It writes until its revisions have passed the others'.
        cluster.broker(0).start();
        cluster.create("theirs", 0);
        for (int i = 0; i < 5; i++) {
            cluster.broker(0).restart();
        }
        assertRefused(cluster.broker(1), "has lost changes that this broker has seen");

        cluster.restoreFrom(0);
        cluster.launchTogether(1, 2);
        cluster.runFor(3_000);

        assertThat(cluster.view().topics())
                .extracting(TopicState::name)
                .containsExactlyInAnyOrder("old", "ours", "theirs");
        assertThat(cluster.view().topics()).allMatch(topic -> topic.partition(0).hasLeader());
    }

    @Test
    void aRestoreThatItsControllerLeavesHalfDoneIsFinishedByTheNext() {
        cluster.create("new", 2, 1);
        cluster.store.wipe();
        cluster.runFor(2_000);
        int[] writes = {0};
        cluster.store.onShardWritten((writer, _) -> {
            if (++writes[0] == 5) {
                cluster.store.cutOff(writer);
                cluster.simulation.after(6_000, () -> cluster.store.reconnect(writer));
            }
        });

        cluster.restoreFrom(0);
        cluster.runFor(15_000);

        assertThat(cluster.running()).allMatch(broker -> broker.member.holdsLease());
        assertThat(cluster.partition("new").leaderEpoch()).isGreaterThan(FAR);
        assertThat(writes[0]).isGreaterThan(ShardState.COUNT);
    }

    @Test
    void refusesADiskWithNoViewAndAStoreOfAnotherCluster() {
        assertThatThrownBy(() -> cluster.restoreFrom(7))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("holds no saved view");

        TestCluster other = new TestCluster(2, Map.of());
        other.broker(0).start();
        cluster.broker(7).disk = other.broker(0).disk;
        assertThatThrownBy(() -> cluster.restoreFrom(7))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("it is left as it is");
    }

    private void loseState(boolean wiped) {
        if (wiped) {
            cluster.store.wipe();
        } else {
            cluster.store.rollBackTo(backup);
        }
    }

    private void killAll() {
        cluster.running().forEach(TestBroker::kill);
    }
}
