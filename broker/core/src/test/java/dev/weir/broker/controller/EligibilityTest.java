package dev.weir.broker.controller;

import static dev.weir.broker.metadata.PartitionState.NO_LEADER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.config.Durability;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.ElectLeadersResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Who may lead. The partition is on brokers 1, 2 and 3; broker 0 is the controller and never fails. */
class EligibilityTest {
    private TestCluster cluster = clusterWith(Map.of());

    @Test
    void aReplicaThatLeavesAHealthyIsrIsLeftBehind() {
        kill(3);

        assertThat(partition().isr()).containsExactly(1, 2);
        assertThat(partition().eligible()).isEmpty();
        assertThat(partition().leaderEpoch()).isZero();
    }

    @Test
    void onlyThoseWhoLeftAfterTheWatermarkStoppedStayEligible() {
        kill(3, 2, 1);
        assertThat(partition().eligible()).containsExactly(1, 2);

        start(3);
        cluster.runFor(10_000);
        assertThat(partition().leader()).isEqualTo(NO_LEADER);

        start(2);
        assertThat(partition().leader()).isEqualTo(2);
        assertThat(partition().leaderIncarnation())
                .isEqualTo(cluster.broker(2).member.self().incarnation());
        assertThat(partition().isr()).containsExactly(2);
        assertThat(partition().eligible()).containsExactly(1);
        assertThat(uncleanElections()).isZero();
    }

    @Test
    void nobodyIsEligibleOnceTheIsrIsLargeEnoughAgain() {
        kill(3, 2);
        start(3);

        cluster.changeIsr("orders", 1, 3);

        assertThat(partition().eligible()).isEmpty();
    }

    @Test
    void loweringTheMinimumEndsEligibilityInTheSameWrite() {
        kill(3, 2);
        long writes = cluster.store.shardWrites();

        cluster.set(Requests.TOPIC, "orders", "min.insync.replicas", "1");

        assertThat(cluster.store.shardWrites()).isEqualTo(writes + 1);
        assertThat(partition().minIsr()).isEqualTo(1);
        assertThat(partition().eligible()).isEmpty();
    }

    @Test
    void theLastOneStandingDoesNotLeadAfterLosingItsDisk() {
        kill(3, 2, 1);
        cluster.broker(1).loseDisk();

        assertWaitsForBroker2();
    }

    @Test
    void norAfterLosingThePartitionsFolder() {
        kill(3, 2, 1);
        cluster.broker(1).logs.clear();

        assertWaitsForBroker2();
    }

    @Test
    void norWithADamagedLog() {
        cluster.broker(1).damaged.add(cluster.broker(1).replica("orders", 0));
        kill(3, 2, 1);

        assertWaitsForBroker2();
    }

    @Test
    void norFromASnapshotOfItsDisk() throws IOException {
        TestBroker broker = cluster.broker(1);
        kill(3, 2, 1);
        try (DataFolder folder =
                DataFolder.open(broker.disk.forProcess(), TestBroker.FOLDER, 1, cluster.simulation.random())) {
            folder.stamp(folder.clusterId(), folder.lastIncarnation() - 1, Durability.FSYNC);
        }

        assertWaitsForBroker2();
    }

    @Test
    void norAfterAPowerLossWithoutFsync() {
        cluster = clusterWith(Map.of("durability", "replicated"));
        kill(3, 2, 1);
        cluster.broker(1).losePower();

        assertWaitsForBroker2();
    }

    @Test
    void butItDoesAfterAPowerLossWithFsync() {
        kill(3, 2, 1);
        cluster.broker(1).losePower();

        start(1);

        assertThat(partition().leader()).isEqualTo(1);
        assertThat(uncleanElections()).isZero();
    }

    @Test
    void aReplicaThatReturnsEmptyBeforeAnyoneNoticedLeavesTheIsr() {
        TestCluster pair = TestCluster.of(2);
        pair.create("orders", 0, 1);
        pair.broker(1).platform.freeze();
        pair.broker(0).kill();
        pair.broker(0).logs.clear();

        pair.broker(0).launch();
        pair.broker(1).platform.thaw();
        pair.millisUntil(pair.broker(0)::isRunning);

        assertThat(pair.partition("orders").isr()).containsExactly(1);
        assertThat(pair.partition("orders").leader()).isEqualTo(1);
    }

    @Test
    void withNobodyEligibleAllWhoLastWereAreAwaitedAndTheLongestLogLeads() {
        loseEveryTail(new EpochEnd(3, 900), new EpochEnd(4, 100), new EpochEnd(2, 5_000));

        start(3, 1);
        cluster.runFor(10_000);
        assertThat(partition().leader()).isEqualTo(NO_LEADER);
        assertThat(partition().lastKnown()).containsExactly(1);

        start(2);
        assertThat(partition().leader()).isEqualTo(2);
        assertThat(partition().isr()).containsExactly(2);
        assertThat(partition().lastKnown()).isEmpty();
        assertThat(uncleanElections()).isEqualTo(1);
    }

    @Test
    void oneWhoLastWasIsAwaitedEvenIfItDiesAgain() {
        loseEveryTail(new EpochEnd(4, 900), new EpochEnd(4, 100), new EpochEnd(2, 0));
        start(1);
        kill(1);

        start(2);
        cluster.runFor(10_000);
        assertThat(partition().leader()).isEqualTo(NO_LEADER);

        start(1);
        assertThat(partition().leader()).isEqualTo(1);
    }

    @Test
    void oneWhoLastWasMustAlsoSayWhereItsLogEnds() {
        loseEveryTail(new EpochEnd(4, 900), new EpochEnd(4, 100), new EpochEnd(2, 0));
        start(1);
        cluster.network.cutBothWays(0, 1);

        start(2);
        cluster.runFor(5_000);
        assertThat(partition().leader()).isEqualTo(NO_LEADER);

        cluster.network.healAll();
        cluster.runFor(5_000);
        assertThat(partition().leader()).isEqualTo(1);
    }

    @Test
    void aLongerLogWithAHoleYieldsToOneWithout() {
        cluster.broker(1).damaged.add(cluster.broker(1).replica("orders", 0));
        loseEveryTail(new EpochEnd(4, 900), new EpochEnd(4, 899), new EpochEnd(2, 0));

        start(1, 2);

        assertThat(partition().leader()).isEqualTo(2);
    }

    @Test
    void anEmptyDiskWaitsForAStaleCopyThatIsAway() {
        cluster = clusterWith(Map.of("min.insync.replicas", "1"));
        kill(3, 2, 1);
        setLogEnd(2, new EpochEnd(0, 900));
        cluster.broker(1).loseDisk();

        start(1);
        cluster.runFor(10_000);
        assertThat(partition().leader()).isEqualTo(NO_LEADER);

        start(2);
        assertThat(partition().leader()).isEqualTo(2);
        assertThat(uncleanElections()).isEqualTo(1);
    }

    @Test
    void aLogWithAHoleIsBetterThanAnEmptyOne() {
        cluster.broker(1).damaged.add(cluster.broker(1).replica("orders", 0));
        kill(3, 2, 1);
        setLogEnd(1, new EpochEnd(4, 900));
        cluster.broker(2).loseDisk();

        start(1, 2);

        assertThat(partition().leader()).isEqualTo(1);
    }

    @Test
    void aTopicThatAllowsItElectsUncleanlyWithoutWaiting() {
        kill(3, 2, 1);
        start(3);

        cluster.set(Requests.TOPIC, "orders", "unclean.leader.election.enable", "true");

        assertThat(partition().leader()).isEqualTo(3);
        assertThat(partition().eligible()).isEmpty();
        assertThat(uncleanElections()).isEqualTo(1);
    }

    @Test
    void anUncleanElectionOnRequestPicksTheLongestLiveLog() {
        cluster.set(Requests.TOPIC, "orders", "min.insync.replicas", "1");
        cluster.changeIsr("orders", 1);
        setLogEnd(2, new EpochEnd(0, 10));
        setLogEnd(3, new EpochEnd(0, 11));
        assertThat(elect(Requests.UNCLEAN)).isEqualTo(ErrorCode.ELECTION_NOT_NEEDED);
        kill(1);
        assertThat(elect(Requests.PREFERRED)).isEqualTo(ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE);

        assertThat(elect(Requests.UNCLEAN)).isEqualTo(ErrorCode.NONE);

        assertThat(partition().leader()).isEqualTo(3);
    }

    @Test
    void anUncleanElectionNeedsALiveReplica() {
        kill(3, 2, 1);

        assertThat(elect(Requests.UNCLEAN)).isEqualTo(ErrorCode.ELIGIBLE_LEADERS_NOT_AVAILABLE);
    }

    private void assertWaitsForBroker2() {
        start(1, 3);
        cluster.runFor(10_000);
        assertThat(partition().leader()).isEqualTo(NO_LEADER);
        assertThat(partition().eligible()).containsExactly(2);
        assertThat(partition().lastKnown()).containsExactly(1);

        start(2);
        assertThat(partition().leader()).isEqualTo(2);
        assertThat(uncleanElections()).isZero();
    }

    /** Leaves 1 and 2 eligible, and then takes the power from brokers that do not sync. */
    private void loseEveryTail(EpochEnd... ends) {
        for (int id = 1; id <= 3; id++) {
            setLogEnd(id, ends[id - 1]);
            cluster.broker(id).settings.put("durability", "replicated");
        }
        cluster.broker(1).restart();
        cluster.broker(2).restart();
        cluster.settle();
        cluster.changeIsr("orders", 1, 2, 3);
        kill(3, 2, 1);
        List.of(1, 2, 3).forEach(id -> cluster.broker(id).losePower());
    }

    private void setLogEnd(int id, EpochEnd end) {
        cluster.broker(id).logs.put(cluster.broker(id).replica("orders", 0), end);
    }

    private ErrorCode elect(byte type) {
        ElectLeadersResponse response = cluster.administer(Requests.elect(type, "orders", 0));
        return ErrorCode.forCode(
                response.replicaElectionResults.getFirst().partitionResult.getFirst().errorCode);
    }

    private static TestCluster clusterWith(Map<String, String> settings) {
        TestCluster cluster = TestCluster.of(4, settings);
        cluster.create("orders", 1, 2, 3);
        cluster.runFor(2_000);
        return cluster;
    }

    private void kill(int... ids) {
        for (int id : ids) {
            cluster.broker(id).kill();
            cluster.settle();
        }
    }

    private void start(int... ids) {
        for (int id : ids) {
            cluster.broker(id).start();
            cluster.settle();
        }
    }

    private PartitionState partition() {
        return cluster.partition("orders");
    }

    private double uncleanElections() {
        return cluster.broker(0).metric("weir_unclean_leader_elections_total");
    }
}
