package dev.weir.broker.replication;

import static dev.weir.broker.replication.ScriptedBroker.batch;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.replication.ScriptedBroker.Write;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LeaselessLeaderTest {
    private final ScriptedCluster cluster = new ScriptedCluster();
    private final ScriptedBroker leader = cluster.broker(0);

    @BeforeEach
    void loseLease() {
        leader.holdsLease = false;
    }

    @Test
    void goesOnWhileItHearsFromEveryFollower() {
        for (int second = 0; second < 20; second++) {
            assertThat(leader.write("a").outcome).isEqualTo(NONE);
            cluster.simulation.runFor(1000);
        }
    }

    @Test
    void stopsWhenOneFallsSilent() {
        cluster.network.cutBothWays(0, 2);
        cluster.simulation.runFor(1500);
        assertThat(leader.writeToLeader("a").outcome).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        assertThat(leader.endOffset()).isZero();

        leader.holdsLease = true;
        assertThat(leader.writeToLeader("a").outcome).isEqualTo(NONE);
    }

    @Test
    void stopsWhenOneMovesOnThoughItsLinkIsAlive() {
        cluster.partitions.add(ViewBuilder.partition(0, 1, 2));
        cluster.publish();
        leader.holdViews();
        cluster.elect(1, 1, 2);
        assertThat(leader.writeToLeader("a").outcome).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        assertThat(leader.append(1, batch(-1, 0, "a"), false).appended).isNotNull();
    }

    @Test
    void doesNotTrustAnswersThatWaitedForItWhileItWasFrozen() {
        cluster.network.cut(1, 0);
        cluster.network.cut(2, 0);
        cluster.simulation.runFor(500);
        leader.platform.freeze();
        cluster.network.healAll();
        cluster.simulation.runFor(3000);
        cluster.network.cut(0, 1);
        leader.platform.thaw();
        cluster.settle();
        assertThat(leader.writeToLeader("a").outcome).isEqualTo(NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void needsAnEligibleReplicaButNotOneThatCannotBeElected() {
        cluster.broker(2).kill();
        cluster.setIsr(0, 1);
        assertThat(leader.writeToLeader("a").outcome).isEqualTo(NONE);

        cluster.broker(1).kill();
        cluster.setIsr(0);
        assertThat(leader.writeToLeader("b").outcome).isEqualTo(NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void needsEveryReplicaWhereElectionsMayBeUnclean() {
        cluster.broker(2).kill();
        cluster.topicConfig.put("unclean.leader.election.enable", "true");
        cluster.setIsr(0, 1);
        assertThat(leader.writeToLeader("a").outcome).isEqualTo(NOT_LEADER_OR_FOLLOWER);
    }

    @Test
    void anOnlyCopyGoesOn() {
        cluster.partitions.add(ViewBuilder.partition(0));
        cluster.publish();
        Write write = leader.append(1, batch(-1, 0, "a"), true);
        cluster.settle();
        assertThat(write.outcome).isEqualTo(NONE);
    }
}
