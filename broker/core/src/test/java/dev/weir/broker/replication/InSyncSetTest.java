package dev.weir.broker.replication;

import static dev.weir.broker.replication.ScriptedBroker.batch;
import static dev.weir.protocol.ErrorCode.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.replication.ScriptedBroker.Write;
import dev.weir.protocol.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InSyncSetTest {
    private final ScriptedCluster cluster = new ScriptedCluster();
    private final ScriptedBroker leader = cluster.broker(0);
    private final ScriptedBroker slow = cluster.broker(2);

    @Test
    void aFollowerThatIsHeldBackLeavesAfterTheLagTimeAndRejoins() {
        slow.platform.freeze();
        Write write = leader.write("a");
        cluster.simulation.runFor(9_900);
        assertThat(write.outcome).isNull();

        cluster.simulation.runFor(400);
        assertThat(cluster.state().isr()).containsExactly(0, 1);
        assertThat(write.outcome).isEqualTo(NONE);

        slow.platform.thaw();
        cluster.simulation.runUntil(() -> cluster.state().isr().size() == 3);
        assertThat(slow.values()).containsExactly("a");
        assertThat(cluster.proposals).hasSize(2);
    }

    @Test
    void anIdlePartitionNeverLags() {
        leader.write("a");
        slow.platform.freeze();
        cluster.simulation.runFor(30_000);
        cluster.elect(1, 0, 1, 2);
        cluster.simulation.runFor(30_000);
        assertThat(cluster.proposals).isEmpty();
    }

    @Test
    void aPauseOfTheLeaderIsNotHeldAgainstItsFollowers() {
        leader.append(0, batch(-1, 0, "a"), true);
        leader.platform.freeze();
        cluster.simulation.runFor(30_000);
        leader.platform.thaw();
        cluster.simulation.runUntil(() -> leader.highWatermark() == 1);
        assertThat(cluster.proposals).isEmpty();
    }

    @Test
    void aLimitOnRecordsAppliesOnlyIfItIsSet() {
        ScriptedCluster limited = new ScriptedCluster(Map.of("replica.lag.max.messages", "2"));
        for (ScriptedCluster each : List.of(cluster, limited)) {
            each.broker(2).platform.freeze();
            each.broker(0).write("a", "b");
            each.simulation.runFor(1000);
            assertThat(each.state().isr()).hasSize(3);
            each.broker(0).write("c");
            each.simulation.runFor(1000);
        }
        assertThat(cluster.state().isr()).hasSize(3);
        assertThat(limited.state().isr()).containsExactly(0, 1);
    }

    @Test
    void aMemberCountsUntilItsRemovalIsConfirmed() {
        cluster.commitsProposals = false;
        slow.platform.freeze();
        Write write = leader.write("a");
        cluster.simulation.runFor(20_000);
        assertThat(cluster.proposals).hasSize(1);
        assertThat(write.outcome).isNull();

        cluster.commit(cluster.proposals.getFirst());
        assertThat(write.outcome).isEqualTo(NONE);
    }

    @Test
    void aFollowerCountsFromTheMomentItIsProposed() {
        proposeToAddTheSlowFollower();
        slow.platform.freeze();
        Write write = leader.write("a");
        cluster.simulation.runFor(5000);
        assertThat(write.outcome).isNull();
    }

    @Test
    void anAdditionInDoubtCountsUntilAViewSettlesIt() {
        proposeToAddTheSlowFollower();
        slow.platform.freeze();
        Write write = leader.write("a");
        cluster.simulation.runFor(2000);
        cluster.proposals.getFirst().answer().fail(new IOException("no answer"));
        cluster.simulation.runUntil(() -> cluster.proposals.size() == 2);
        cluster.proposals.getLast().answer().complete(ErrorCode.INVALID_UPDATE_VERSION);
        cluster.simulation.runUntil(() -> cluster.proposals.size() == 3);
        assertThat(write.outcome).isNull();

        assertThat(cluster.proposals.getLast().change().isr()).containsExactly(0, 1);
        cluster.commit(cluster.proposals.getLast());
        assertThat(write.outcome).isEqualTo(NONE);
    }

    @Test
    void aRefusedProposalIsNotRepeatedAtOnce() {
        proposeToAddTheSlowFollower();
        cluster.setIsr(0, 1);
        assertThat(cluster.proposals).hasSize(1);
        cluster.simulation.runFor(1000);
        assertThat(cluster.proposals).hasSize(2);
    }

    @Test
    void onlyTheRunThatTheViewKnowsIsProposedAndItIsNamed() {
        leader.write("a");
        slow.kill();
        cluster.setIsr(0, 1);
        leader.holdViews();
        ScriptedBroker restarted = cluster.restart(2, new SimulatedDisk());
        cluster.publish();
        cluster.simulation.runFor(2000);
        assertThat(restarted.values()).containsExactly("a");
        assertThat(cluster.proposals).isEmpty();

        leader.releaseViews();
        assertThat(cluster.proposals.getFirst().change().incarnations()).isEqualTo(Map.of(2, 2L));
    }

    @Test
    void aFollowerAtANewLeadersOldWatermarkIsNotYetInSync() {
        slow.stallDisk();
        cluster.commitsProposals = false;
        cluster.network.cutBothWays(0, 2);
        cluster.network.reset(2);
        cluster.settle();
        cluster.setIsr(0, 1);
        Write write = leader.append(0, batch(-1, 0, "committed"), true);
        cluster.simulation.runUntil(() -> write.outcome == NONE);
        leader.kill();

        cluster.elect(1, 1);
        cluster.simulation.runFor(2000);
        assertThat(cluster.broker(1).highWatermark()).isZero();
        assertThat(cluster.proposals).isEmpty();

        slow.resumeDisk();
        assertThat(cluster.proposals.getFirst().change().isr()).containsExactly(1, 2);
    }

    @Test
    void aFollowerThatIsAlwaysALittleBehindRejoinsUnderSteadyLoad() {
        slow.platform.freeze();
        leader.write("a");
        cluster.setIsr(0, 1);
        slow.platform.workerDelayUpTo(40_000);
        slow.platform.thaw();
        for (int ms = 0; ms < 2000 && cluster.state().isr().size() < 3; ms++) {
            leader.append(0, batch(-1, 0, "b"), false);
            cluster.simulation.runFor(1);
        }
        assertThat(cluster.state().isr()).hasSize(3);
    }

    private void proposeToAddTheSlowFollower() {
        cluster.commitsProposals = false;
        cluster.setIsr(0, 1);
        assertThat(cluster.proposals.getFirst().change().isr()).containsExactly(0, 1, 2);
    }
}
