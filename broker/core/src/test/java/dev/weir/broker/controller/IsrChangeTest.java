package dev.weir.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.controller.ControllerClient.IsrChange;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Broker 1 leads, and broker 0 is the controller. */
class IsrChangeTest {
    private final TestCluster cluster = TestCluster.of(3);
    private final TestBroker leader = cluster.broker(1);

    @BeforeEach
    void createTopic() {
        cluster.create("orders", 1, 2, 0);
        cluster.runFor(2_000);
    }

    @Test
    void isInTheLeadersViewWhenItIsAnsweredAndKeepsTheEpoch() {
        cluster.store.stallWatch(1);
        Future<ErrorCode> result = leader.client().changeIsr(cluster.proposal("orders", 0, 1));
        cluster.runFor(500);
        assertThat(result.isComplete()).isFalse();

        cluster.store.resumeWatch(1);

        assertThat(cluster.await(result)).isEqualTo(ErrorCode.NONE);
        PartitionState partition = leader.view().topic("orders").partition(0);
        assertThat(partition.isr()).containsExactly(1, 0);
        assertThat(partition.leaderEpoch()).isZero();
        assertThat(partition.version()).isEqualTo(1);
    }

    @Test
    void isRefusedAgainstAnOldVersion() {
        IsrChange stale = cluster.proposal("orders", 1, 2);
        cluster.changeIsr("orders", 1, 0);

        assertThat(propose(stale)).isEqualTo(ErrorCode.INVALID_UPDATE_VERSION);
        assertThat(cluster.partition("orders").isr()).containsExactly(1, 0);
    }

    @Test
    void isRefusedFromAnOldLeader() {
        IsrChange stale = cluster.proposal("orders", 1);
        cluster.move("orders", 2, 1, 0);
        cluster.administer(Requests.elect(Requests.PREFERRED, "orders", 0));

        assertThat(propose(stale)).isEqualTo(ErrorCode.FENCED_LEADER_EPOCH);
    }

    @Test
    void isRefusedForADeletedTopic() {
        IsrChange late = cluster.proposal("orders", 1);
        cluster.delete("orders");

        assertThat(propose(late)).isEqualTo(ErrorCode.UNKNOWN_TOPIC_ID);
    }

    @Test
    void mustHoldTheLeaderAndOnlyReplicas() {
        assertThat(propose(cluster.proposal("orders", 0, 2))).isEqualTo(ErrorCode.INVALID_REQUEST);
        cluster.settle();
        assertThat(propose(cluster.proposal("orders", 1, 7))).isEqualTo(ErrorCode.INVALID_REQUEST);
        cluster.settle();
        assertThat(propose(cluster.proposal("orders", 1, 1))).isEqualTo(ErrorCode.INVALID_REQUEST);
    }

    @Test
    void cannotAddARunThatHasEndedSinceItCaughtUp() {
        cluster.changeIsr("orders", 1, 0);
        IsrChange late = cluster.proposal("orders", 1, 2, 0);
        cluster.broker(2).loseDisk();
        cluster.broker(2).start();

        assertThat(propose(late)).isEqualTo(ErrorCode.INELIGIBLE_REPLICA);
    }

    @Test
    void aRefusalVoidsEveryOtherCopyOfTheProposal() {
        cluster.changeIsr("orders", 1, 0);
        IsrChange proposal = cluster.proposal("orders", 1, 2, 0);
        cluster.broker(2).platform.freeze();
        cluster.runFor(5_000);
        assertThat(propose(proposal)).isEqualTo(ErrorCode.INELIGIBLE_REPLICA);

        cluster.broker(2).platform.thaw();
        cluster.settle();

        assertThat(propose(proposal)).isEqualTo(ErrorCode.INVALID_UPDATE_VERSION);
    }

    @Test
    void aLostAnswerIsAFailureAndNeverARefusal() {
        cluster.network.cut(0, 1);
        Future<ErrorCode> result = leader.client().changeIsr(cluster.proposal("orders", 1, 0));
        cluster.settle();
        cluster.network.reset(1);
        cluster.network.healAll();

        cluster.millisUntil(result::isComplete);

        assertThat(result.failed()).isTrue();
        assertThat(cluster.partition("orders").isr()).containsExactly(1, 0);
    }

    @Test
    void aControllerThatKnowsLessThanTheProposerRefusesNothing() {
        for (int id = 0; id <= 1; id++) {
            cluster.store.stallWatch(id);
            cluster.store.cutOff(id);
        }
        cluster.runFor(6_000);
        cluster.create("later", 2);
        // Broker 1 catches up by a read, and so learns of the topic but not of the new controller.
        cluster.store.reconnect(1);
        cluster.millisUntil(leader.member::holdsLease);
        assertThat(leader.view().controllerId()).isZero();

        Future<ErrorCode> result = leader.client()
                .changeIsr(TestCluster.proposal(leader.view(), leader.view().topic("later"), 0, List.of(2)));
        cluster.millisUntil(result::isComplete);

        assertThat(result.failed()).isTrue();
    }

    @Test
    void aThousandAtOnceCostOneWrite() {
        cluster.create(Requests.assigned(
                "wide",
                IntStream.range(0, 1_000).mapToObj(_ -> new int[] {1, 2, 0}).toArray(int[][]::new)));
        ClusterView view = leader.view();
        TopicState wide = view.topic("wide");
        long writes = cluster.store.shardWrites();

        List<Future<ErrorCode>> results = leader.platform.on(
                leader.platform.controlLoop(),
                () -> IntStream.range(0, 1_000)
                        .mapToObj(index ->
                                leader.client().changeIsr(TestCluster.proposal(view, wide, index, List.of(1, 2))))
                        .toList());
        cluster.await(Future.all(results));

        assertThat(cluster.store.shardWrites()).isEqualTo(writes + 1);
        assertThat(leader.view().topic("wide").partitions())
                .allMatch(partition -> partition.isr().equals(List.of(1, 2)));
    }

    private ErrorCode propose(IsrChange change) {
        return cluster.await(leader.client().changeIsr(change));
    }
}
