package dev.weir.broker.replication;

import static dev.weir.broker.replication.ScriptedBroker.batch;
import static dev.weir.protocol.ErrorCode.FENCED_LEADER_EPOCH;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static dev.weir.protocol.ErrorCode.UNKNOWN_LEADER_EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.replication.ScriptedBroker.Write;
import org.junit.jupiter.api.Test;

class LeaderChangeTest {
    private final ScriptedCluster cluster = new ScriptedCluster();
    private final ScriptedBroker leader = cluster.broker(0);
    private final ScriptedBroker next = cluster.broker(1);

    @Test
    void pendingAppendsFailAtOnceAndTheOldLeaderDropsThem() {
        leader.write("a");
        isolateLeader();
        Write pending = leader.write("lost");

        cluster.elect(1, 1, 2);
        assertThat(pending.outcome).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        assertThat(leader.write("refused").outcome).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        next.write("b");

        cluster.network.healAll();
        cluster.simulation.runUntil(() -> cluster.state().isr().size() == 3);
        assertThat(leader.values()).containsExactly("a", "b");
    }

    @Test
    void aFollowerKeepsWhatIsBeyondItsOwnWatermark() {
        Write write = leader.append(0, batch(-1, 0, "a"), true);
        cluster.simulation.runUntil(() -> write.outcome == NONE);
        leader.kill();
        next.platform.freeze();
        cluster.elect(1, 1, 2);
        assertThat(cluster.broker(2).highWatermark()).isZero();
        assertThat(cluster.broker(2).values()).containsExactly("a");
    }

    /** The case of KIP-279: each log has an epoch that the other lacks. */
    @Test
    void logsThatLedInTurnsAreCutBackToWhatTheyShare() {
        leader.write("a");
        cluster.network.cutBothWays(1, 2);
        isolateLeader();
        leader.writeToLeader("epoch 0");
        cluster.elect(1, 1);
        next.writeToLeader("epoch 1", "epoch 1");
        cluster.elect(0, 0);
        leader.writeToLeader("epoch 2");
        cluster.elect(1, 1);
        next.writeToLeader("epoch 3");

        cluster.network.healAll();
        cluster.simulation.runUntil(() -> cluster.state().isr().size() == 3);
        assertThat(leader.values()).containsExactly("a", "epoch 1", "epoch 1", "epoch 3");
    }

    @Test
    void followersDropWhatTheLeaderSentButLostInACrash() {
        leader.write("a");
        leader.stallDisk();
        leader.write("unsynced");
        assertThat(next.endOffset()).isEqualTo(2);
        leader.disk.losePower(1);
        ScriptedBroker restarted = cluster.restart(0, leader.disk);

        cluster.publish();
        assertThat(restarted.partition().isLeader())
                .as("leading under the last run's epoch")
                .isFalse();

        next.holdViews();
        cluster.elect(0, 0, 1, 2);
        Write write = restarted.write("b");
        next.releaseViews();
        assertThat(write.outcome).isEqualTo(NONE);
        assertThat(next.values()).containsExactly("a", "b");
    }

    @Test
    void recordsFromAnOldEpochThatArriveLateAreDropped() {
        leader.holdViews();
        cluster.network.cut(0, 1);
        cluster.network.cut(0, 2);
        Write stale = leader.write("stale");
        cluster.elect(1, 1, 2);
        cluster.simulation.runUntil(next.partition()::isLeader);

        cluster.network.healAll();
        cluster.settle();
        assertThat(next.write("a").outcome).isEqualTo(NONE);
        assertThat(cluster.broker(2).values()).containsExactly("a");
        assertThat(stale.outcome).isNull();
    }

    @Test
    void aLeaderDoesNotCountAFollowerOfAnotherEpoch() {
        leader.holdViews();
        cluster.elect(0, 0, 1, 2);
        Write write = leader.write("a");
        assertThat(next.endOffset()).isZero();
        assertThat(write.outcome).isNull();

        leader.releaseViews();
        assertThat(next.endOffset()).isEqualTo(1);
    }

    @Test
    void aHandOverKeepsWhatTheOldLeaderAcknowledgedMeanwhile() {
        leader.holdViews();
        // A broker that is stopping leaves the view with the same write.
        cluster.views.withoutBroker(0);
        cluster.elect(1, 1, 2);
        assertThat(leader.writeToLeader("a").outcome).isEqualTo(NONE);
        leader.releaseViews();
        assertThat(next.partition().isLeader()).isTrue();
        assertThat(next.write("b").outcome).isEqualTo(NONE);
        assertThat(cluster.broker(2).values()).containsExactly("a", "b");
    }

    @Test
    void aHandOverWaitsOnlyBrieflyAndNotAtAllForALeaderThatHasBeenSilent() {
        leader.platform.freeze();
        cluster.elect(1, 0, 1, 2);
        assertThat(next.partition().isLeader()).isFalse();
        cluster.simulation.runFor(250);
        assertThat(next.partition().isLeader()).isTrue();

        next.platform.freeze();
        cluster.simulation.runFor(1000);
        cluster.elect(2, 0, 2);
        assertThat(cluster.broker(2).partition().isLeader()).isTrue();
    }

    @Test
    void comparesTheClientsEpoch() {
        cluster.elect(1, 0, 1, 2);
        assertThat(next.partition().checkLeader(0)).isEqualTo(FENCED_LEADER_EPOCH);
        assertThat(next.partition().checkLeader(1)).isEqualTo(NONE);
        assertThat(next.partition().checkLeader(2)).isEqualTo(UNKNOWN_LEADER_EPOCH);
        assertThat(next.partition().checkLeader(Partition.ANY_EPOCH)).isEqualTo(NONE);
        assertThat(leader.partition().checkLeader(1)).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        assertThat(leader.partition().checkReadable(1)).isEqualTo(NONE);
    }

    @Test
    void tellsWhereEpochsEnd() {
        leader.write("a", "b");
        cluster.elect(1, 0, 1, 2);
        assertThat(next.partition().endOf(0)).isEqualTo(new EpochEnd(0, 2));
        assertThat(next.partition().endOf(1)).isEqualTo(new EpochEnd(1, 2));
        assertThat(next.partition().endOf(2)).isEqualTo(EpochEnd.UNKNOWN);
        assertThat(cluster.simulation.await(
                        leader.replicas.logEnd(leader.partition().id())))
                .isEqualTo(new EpochEnd(0, 2));
        assertThat(cluster.simulation.await(
                        cluster.broker(3).replicas.logEnd(leader.partition().id())))
                .isEqualTo(EpochEnd.UNKNOWN);
    }

    private void isolateLeader() {
        cluster.network.cutBothWays(0, 1);
        cluster.network.cutBothWays(0, 2);
        cluster.network.reset(0);
        cluster.settle();
    }
}
