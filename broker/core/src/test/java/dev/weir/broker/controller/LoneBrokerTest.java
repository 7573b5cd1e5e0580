package dev.weir.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.TopicState;
import java.util.List;
import org.junit.jupiter.api.Test;

class LoneBrokerTest {
    private final TestCluster cluster = TestCluster.of(1);
    private final TestBroker broker = cluster.broker(0);

    @Test
    void foundsAClusterAndLeadsItWithNoPeerTraffic() {
        cluster.await(broker.client().ensureTopic("orders"));
        cluster.runFor(10_000);

        assertThat(broker.view().clusterId()).hasSize(22);
        assertThat(broker.view().controllerId()).isZero();
        assertThat(broker.view().brokers()).containsExactly(broker.member.self());
        assertThat(broker.member.holdsLease()).isTrue();
        assertThat(cluster.partition("orders").leaderIncarnation())
                .isEqualTo(broker.member.self().incarnation());
        assertThat(cluster.network.messages()).isZero();
    }

    @Test
    void leadsAgainAtOnceAfterAKillWithOneWriteForEachShard() {
        cluster.create("orders", 0);
        String clusterId = broker.view().clusterId();
        long incarnation = broker.member.self().incarnation();
        long shardWrites = cluster.store.shardWrites();
        long leaseWrites = cluster.store.leaseWrites();

        broker.kill();
        broker.launch();

        assertThat(cluster.millisUntil(broker::isRunning)).isLessThan(30);
        assertThat(cluster.store.shardWrites() - shardWrites).isEqualTo(ShardState.COUNT);
        assertThat(cluster.store.leaseWrites() - leaseWrites).isEqualTo(2);
        assertThat(broker.view().clusterId()).isEqualTo(clusterId);
        PartitionState partition = cluster.partition("orders");
        assertThat(partition.leaderEpoch()).isEqualTo(1);
        assertThat(partition.leaderIncarnation())
                .isEqualTo(broker.member.self().incarnation())
                .isGreaterThan(incarnation);
        assertThat(broker.metric("weir_unclean_leader_elections_total")).isZero();
    }

    @Test
    void writesNoShardWhileIdle() {
        cluster.create("orders", 0);
        cluster.runFor(2_000);
        long writes = cluster.store.shardWrites();

        cluster.runFor(60_000);

        assertThat(cluster.store.shardWrites()).isEqualTo(writes);
    }

    @Test
    void leavesAtOnceAndGivesUpItsLease() {
        assertThat(cluster.millisUntil(broker.member.leave()::isComplete)).isLessThan(10);

        assertThat(broker.member.holdsLease()).isFalse();
        assertThat(cluster.store.contents().leases())
                .filteredOn(lease -> lease.name().equals("broker-0"))
                .singleElement()
                .satisfies(lease -> assertThat(lease.holder()).isEmpty());
    }

    @Test
    void createsTheOffsetsTopicCompactedAndWithOneCopy() {
        cluster.await(broker.client().ensureTopic(TopicState.CONSUMER_OFFSETS));

        TopicState offsets = broker.view().topic(TopicState.CONSUMER_OFFSETS);
        assertThat(offsets.partitions())
                .hasSize(50)
                .allMatch(partition -> partition.replicas().equals(List.of(0)));
        assertThat(offsets.config())
                .containsEntry("cleanup.policy", "compact")
                .containsEntry("segment.bytes", "104857600");
    }
}
