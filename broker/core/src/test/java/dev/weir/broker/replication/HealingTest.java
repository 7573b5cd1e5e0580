package dev.weir.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HealingTest {
    private static final List<String> VALUES = List.of("a", "b", "c", "d");

    private final ScriptedCluster cluster = new ScriptedCluster();
    private ScriptedBroker damaged;

    @BeforeEach
    void loseASegmentInTheMiddle() throws IOException {
        cluster.topicConfig.put("internal.segment.bytes", "100");
        cluster.publish();
        VALUES.forEach(cluster.broker(0)::write);
        ScriptedBroker broker = cluster.broker(2);
        cluster.simulation.await(broker.replicas.close());
        cluster.simulation.await(broker.logs.close());
        broker.disk.delete(ScriptedBroker.DATA.resolve("orders-0/00000000000000000001.log"));
        damaged = cluster.restart(2, broker.disk);
        assertThat(damaged.logs.damaged()).hasSize(1);
    }

    @Test
    void fetchesAgainFromTheHoleOnceItIsNoLongerCountedOn() {
        cluster.publish();
        assertThat(damaged.endOffset()).isEqualTo(4);
        assertThat(damaged.logs.damaged()).hasSize(1);

        cluster.setIsr(0, 1);
        cluster.simulation.runUntil(() -> damaged.logs.damaged().isEmpty());
        assertThat(cluster.state().isr()).contains(2);
        assertThat(damaged.values()).isEqualTo(VALUES);
    }

    @Test
    void doesNotRejoinWithItsHole() {
        cluster.publish();
        damaged.holdViews();
        cluster.setIsr(0, 1);
        cluster.simulation.runFor(2000);
        assertThat(cluster.state().isr()).containsExactly(0, 1);
    }

    @Test
    void keepsAllItHasWhenItIsTheBestCopyLeft() {
        cluster.broker(0).kill();
        cluster.broker(1).kill();
        cluster.elect(2, 2);
        assertThat(damaged.logs.damaged()).isEmpty();
        assertThat(damaged.values()).containsExactly("a", "c", "d");
    }
}
