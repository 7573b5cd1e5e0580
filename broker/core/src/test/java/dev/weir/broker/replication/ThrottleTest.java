package dev.weir.broker.replication;

import static dev.weir.broker.replication.ScriptedBroker.batch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ViewBuilder;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThrottleTest {
    private static final String KILOBYTE = "x".repeat(930);

    private final ScriptedCluster cluster = new ScriptedCluster();
    private final ScriptedBroker leader = cluster.broker(0);

    @ParameterizedTest
    @CsvSource({"leader, 0:0", "follower, 0:3", "leader, *", "follower, *"})
    void holdsANewCopyToTheRate(String side, String replicas) {
        fill(500);
        throttle(side, replicas, 100_000);
        long startMs = cluster.simulation.nowMillis();
        cluster.setReplicas(0, 1, 2, 3);
        cluster.simulation.runUntil(() -> cluster.state().isr().contains(3));
        assertThat(cluster.simulation.nowMillis() - startMs).isBetween(4800L, 5500L);
    }

    @Test
    void aFollowersRateIsSharedAmongItsLeaders() {
        cluster.partitions.add(ViewBuilder.partition(1));
        cluster.publish();
        fill(200);
        for (int i = 0; i < 200; i++) {
            cluster.broker(1).append(1, batch(-1, 0, KILOBYTE), true);
        }
        throttle("follower", "*", 100_000);
        cluster.partitions.set(
                1,
                new PartitionState(
                        List.of(1, 3), List.of(0, 1), List.of(1), List.of(), 1, 1, 0, 1, 1, List.of(3), List.of()));
        cluster.setReplicas(0, 1, 2, 3);
        cluster.simulation.runFor(2000);
        ScriptedBroker follower = cluster.broker(3);
        assertThat(List.of(follower.endOffset(), follower.partition(1).log().endOffset()))
                .allMatch(offset -> offset >= 80 && offset <= 120);
    }

    @Test
    void sparesCopiesThatAreInSyncOrNotListed() {
        throttle("leader", "*", 1);
        fill(100);
        assertThat(leader.highWatermark()).isEqualTo(100);

        throttle("leader", "0:1,1:0", 1);
        cluster.setReplicas(0, 1, 2, 3);
        assertThat(cluster.broker(3).endOffset()).isEqualTo(100);
    }

    @Test
    void liftingItTakesEffectAtOnce() {
        fill(100);
        throttle("follower", "*", 1);
        cluster.setReplicas(0, 1, 2, 3);
        cluster.simulation.runFor(10_000);
        assertThat(cluster.broker(3).endOffset()).isEqualTo(1);

        throttle("follower", "*", Long.MAX_VALUE);
        cluster.simulation.runFor(1100);
        assertThat(cluster.broker(3).endOffset()).isEqualTo(100);
    }

    private void fill(int batches) {
        for (int i = 0; i < batches; i++) {
            leader.append(0, batch(-1, 0, KILOBYTE), true);
        }
        cluster.settle();
    }

    private void throttle(String side, String replicas, long rate) {
        cluster.topicConfig.put(side + ".replication.throttled.replicas", replicas);
        cluster.views.config(cluster.config.withDynamic(
                Map.of(), Map.of(side + ".replication.throttled.rate", Long.toString(rate))));
        cluster.publish();
    }
}
