package dev.weir.broker.controller;

import static dev.weir.broker.controller.TestCluster.aliveIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.CreateTopicsResponse;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Times are simulated, so they show what is waited for and not how fast the machine is. Broker 0 is the controller. */
class FailoverTest {
    private final TestCluster cluster = TestCluster.of(3);

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aKilledLeaderIsReplacedWithoutWaitingForItsLease(int victim) {
        createLedBy(victim);

        cluster.broker(victim).kill();

        assertThat(cluster.millisUntilAllSee(replaced(victim))).isLessThan(50);
        assertThat(cluster.partition("orders").leaderEpoch()).isEqualTo(1);
        assertThat(cluster.partition("orders").isr()).hasSize(2).doesNotContain(victim);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aFrozenLeaderIsReplacedWhenItsLeaseExpiresAndNoSooner(int victim) {
        createLedBy(victim);
        cluster.runFor(2_000);

        cluster.broker(victim).platform.freeze();

        assertThat(cluster.millisUntilAllSee(replaced(victim))).isBetween(3_200L, 4_300L);
        assertThat(cluster.broker(victim).member.holdsLease()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aLeavingLeaderHandsOverBeforeItIsDone(int victim) {
        createLedBy(victim);
        TestBroker leaver = cluster.broker(victim);

        assertThat(cluster.millisUntil(leaver.member.leave()::isComplete)).isLessThan(50);

        assertThat(leaver.view()).matches(replaced(victim));
        assertThat(leaver.view().controllerId()).isNotIn(victim, -1);
    }

    @Test
    void allCanLeaveAtOnce() {
        Future<?> left = Future.all(
                cluster.running().stream().map(broker -> broker.member.leave()).toList());

        assertThat(cluster.millisUntil(left::isComplete)).isLessThan(50);
    }

    @Test
    void leavingIsBoundedWhenNobodyAnswers() {
        cluster.broker(0).platform.freeze();
        cluster.broker(2).platform.freeze();

        assertThat(cluster.millisUntil(cluster.broker(1).member.leave()::isComplete))
                .isLessThanOrEqualTo(4_001);
    }

    @Test
    void theControllerAndAnotherKilledTogetherAreBothSeenAtOnce() {
        createLedBy(1);

        cluster.broker(0).kill();
        cluster.broker(1).kill();

        assertThat(cluster.millisUntilAllSee(
                        view -> view.topic("orders").partition(0).leader() == 2))
                .isLessThan(50);
    }

    @Test
    void aDeadBrokerIsListedAsFencedUntilItReturns() {
        cluster.broker(1).kill();
        cluster.settle();
        assertThat(cluster.view().fencedBrokers())
                .containsExactly(cluster.broker(1).member.self());

        cluster.broker(1).start();
        cluster.settle();
        assertThat(cluster.view().fencedBrokers()).isEmpty();
    }

    @Test
    void aThawedControllerCondemnsNobodyAndRejoins() {
        createLedBy(1);
        cluster.broker(0).platform.freeze();
        cluster.runFor(20_000);

        cluster.broker(0).platform.thaw();
        cluster.runFor(20_000);

        assertThat(cluster.running()).allMatch(broker -> aliveIn(broker.view()).equals(List.of(0, 1, 2)));
        assertThat(cluster.view().controllerId()).isNotZero();
        assertThat(cluster.partition("orders").leaderEpoch()).isZero();
    }

    @Test
    void aBrokerThatWasOnceFrozenIsStillSeenAtOnceWhenKilled() {
        cluster.broker(1).platform.freeze();
        cluster.runFor(6_000);
        cluster.broker(1).platform.thaw();
        cluster.runFor(3_000);
        createLedBy(1);

        cluster.broker(1).kill();

        assertThat(cluster.millisUntilAllSee(replaced(1))).isLessThan(50);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aLiveBrokerWhosePortRefusesIsCondemnedOnlyOnce(int victim) {
        createLedBy(victim);

        cluster.network.refuseConnections(victim, true);
        cluster.network.reset(victim);
        cluster.runFor(5_000);
        cluster.changeIsr("orders", 0, 1, 2);
        long writes = cluster.store.shardWrites();
        for (int i = 0; i < 2; i++) {
            cluster.network.refuseConnections(victim, false);
            cluster.runFor(2_000);
            cluster.network.refuseConnections(victim, true);
            cluster.network.reset(victim);
            cluster.runFor(2_000);
        }

        assertThat(cluster.store.shardWrites()).isEqualTo(writes);
        assertThat(aliveIn(cluster.view())).containsExactly(0, 1, 2);
        assertThat(cluster.partition("orders").leaderEpoch()).isEqualTo(1);
    }

    @Test
    void aRefusalFromAnAddressThatNeverAnsweredProvesNothing() {
        cluster.network.refuseConnections(3, true);
        assertThat(cluster.millisUntil(cluster.broker(3).launch()::succeeded)).isLessThan(100);
        cluster.create("orders", 3, 0);

        cluster.runFor(20_000);

        assertThat(cluster.partition("orders").leaderEpoch()).isZero();
    }

    @Test
    void leadershipReturnsToThePreferredReplicaOnceItIsInSyncAndSteady() {
        createLedBy(1);
        cluster.broker(1).kill();
        cluster.settle();
        cluster.broker(1).start();
        cluster.settle();
        cluster.changeIsr("orders", 0, 1, 2);

        assertThat(cluster.millisUntilAllSee(
                        view -> view.topic("orders").partition(0).leader() == 1))
                .isBetween(4_000L, 6_500L);
    }

    @Test
    void leadershipReturnsLaterToABrokerThatWasWronglyCondemned() {
        createLedBy(1);
        cluster.broker(1).platform.freeze();
        cluster.runFor(6_000);
        cluster.broker(1).platform.thaw();
        cluster.settle();
        cluster.changeIsr("orders", 0, 1, 2);

        assertThat(cluster.millisUntilAllSee(
                        view -> view.topic("orders").partition(0).leader() == 1))
                .isBetween(9_000L, 11_500L);
    }

    @Test
    void leadershipStaysWhereItIsWithoutAutomaticRebalancing() {
        TestCluster manual = TestCluster.of(2, Map.of("auto.leader.rebalance.enable", "false"));
        manual.create("orders", 1, 0);
        manual.move("orders", 0, 1);

        manual.runFor(30_000);

        assertThat(manual.partition("orders").leader()).isEqualTo(1);
    }

    @Test
    void aControllerCutOffFromItsPeersIsReplaced() {
        createLedBy(1);
        cluster.network.cutBothWays(0, 1);
        cluster.network.cutBothWays(0, 2);

        assertThat(cluster.millisUntilAllSee(view -> view.controllerId() > 0)).isLessThan(16_000);
        cluster.runFor(5_000);
        cluster.changeIsr("orders", 1, 2);
        cluster.runFor(60_000);

        assertThat(cluster.view().controllerId()).isPositive();
        assertThat(cluster.broker(0).metric("weir_controller_terms_total")).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aLeaderCutOffFromItsPeersStandsAsideUntilTheNetworkHeals(int victim) {
        createLedBy(victim);
        cluster.network.cutBothWays(victim, (victim + 1) % 3);
        cluster.network.cutBothWays(victim, (victim + 2) % 3);

        assertThat(cluster.millisUntilAllSee(replaced(victim))).isLessThan(victim == 0 ? 30_000 : 20_000);
        cluster.runFor(60_000);
        assertThat(cluster.broker(victim).member.holdsLease()).isFalse();
        assertThat(cluster.partition("orders").leaderEpoch()).isEqualTo(1);

        cluster.network.healAll();
        assertThat(cluster.millisUntilAllSee(view -> view.broker(victim) != null))
                .isLessThan(8_000);
    }

    @Test
    void aBrokerThatOutlivesTheRestDuringAnOutageDoesNotStandAside() {
        createLedBy(0);
        cluster.store.goDown();
        cluster.broker(0).platform.freeze();
        cluster.broker(1).platform.freeze();
        cluster.runFor(30_000);

        cluster.store.comeBack();

        assertThat(cluster.millisUntilAllSee(
                        view -> view.topic("orders").partition(0).leader() == 2))
                .isLessThan(10_000);
    }

    @Test
    void aRequestOutlastsASilentController() {
        cluster.broker(0).platform.freeze();

        Future<Response> answer =
                cluster.broker(2).client().administer(Requests.create(Requests.topic("orders", 1, 2)), (short) 7);

        assertThat(((CreateTopicsResponse) cluster.await(answer)).topics.getFirst().errorCode)
                .isEqualTo(ErrorCode.NONE.code());
        assertThat(cluster.broker(2).view().topic("orders")).isNotNull();
    }

    private void createLedBy(int leader) {
        cluster.create("orders", leader, (leader + 1) % 3, (leader + 2) % 3);
    }

    private static Predicate<ClusterView> replaced(int leader) {
        return view -> {
            PartitionState partition = view.topic("orders").partition(0);
            return partition.hasLeader() && partition.leader() != leader;
        };
    }
}
