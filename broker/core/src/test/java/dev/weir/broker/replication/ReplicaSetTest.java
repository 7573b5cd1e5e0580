package dev.weir.broker.replication;

import static dev.weir.broker.replication.ScriptedBroker.batch;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.NOT_LEADER_OR_FOLLOWER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.replication.Replicas.LeadershipListener;
import dev.weir.broker.replication.ScriptedBroker.Write;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReplicaSetTest {
    private final ScriptedCluster cluster = new ScriptedCluster();
    private final ScriptedBroker leader = cluster.broker(0);

    @Test
    void findsOnlyWhatIsHostedHere() {
        assertThat(leader.replicas.find(cluster.topicId, 0)).isSameAs(leader.partition());
        assertThat(leader.replicas.all()).containsExactly(leader.partition());
        assertThat(leader.partition(1)).isNull();
        assertThat(leader.partition(-1)).isNull();
        assertThat(leader.replicas.find("other", 0)).isNull();
        assertThat(cluster.broker(3).partition()).isNull();
    }

    @Test
    void aNewPartitionIsUsableAsSoonAsItsViewHasBeenGiven() {
        leader.receive(cluster.views.topic("new", ViewBuilder.partition(0)).build());
        cluster.simulation.runUntil(() -> leader.view().topic("new") != null);
        Partition partition = leader.replicas.find("new", 0);
        assertThat(leader.platform.on(partition.loop(), () -> partition.checkLeader(0)))
                .isEqualTo(NONE);
    }

    @Test
    void appliesTheSettingsOfTheTopicAndOfTheBroker() {
        cluster.views.config(cluster.config.withDynamic(Map.of("message.max.bytes", "1000"), Map.of()));
        cluster.publish();
        assertThat(leader.partition().config().maxMessageBytes()).isEqualTo(1000);

        cluster.topicConfig.put("max.message.bytes", "2000");
        cluster.publish();
        assertThat(leader.partition().config().maxMessageBytes()).isEqualTo(2000);
    }

    @Test
    void keepsItsSettingsObjectThroughAChangeOfState() {
        cluster.topicConfig.put("leader.replication.throttled.replicas", "0:0,0:1,0:2");
        cluster.publish();
        TopicConfig before = leader.partition().config();

        cluster.elect(1, 0, 1, 2);

        assertThat(leader.partition().config()).isSameAs(before);
    }

    @Test
    void tellsListenersOfEachTermInTurn() {
        ScriptedBroker broker = cluster.broker(3);
        List<String> events = new ArrayList<>();
        broker.replicas.onLeadership(ScriptedCluster.TOPIC, new LeadershipListener() {
            @Override
            public void onElected(Partition partition) {
                events.add("elected " + partition.leaderEpoch());
            }

            @Override
            public void onResigned(Partition partition) {
                events.add("resigned");
            }
        });
        cluster.setReplicas(0, 1, 2, 3);
        cluster.elect(3, 0, 1, 2, 3);
        cluster.setIsr(0, 1, 2, 3);
        cluster.elect(3, 0, 1, 2, 3);
        cluster.setReplicas(0, 1, 2);
        assertThat(events).containsExactly("elected 1", "resigned", "elected 2", "resigned");
    }

    @Test
    void deletesOnlyOnAnOrderThatNamesTheCopy() {
        leader.write("a");
        ReplicaId copy = cluster.broker(2).partition().id();
        cluster.setReplicas(0, 1);
        assertThat(cluster.broker(2).partition()).isNull();
        assertThat(cluster.restart(2, cluster.broker(2).disk).logs.recovered()).containsExactly(copy);

        ReplicaId otherGeneration = new ReplicaId(copy.topic(), copy.topicId(), 0, 9);
        cluster.views.deletionOrders(2, otherGeneration);
        cluster.publish();
        assertThat(cluster.restart(2, cluster.broker(2).disk).logs.recovered()).containsExactly(copy);

        cluster.views.deletionOrders(2, copy);
        cluster.publish();
        cluster.publish();
        assertThat(cluster.confirmedDeletions).containsExactly(otherGeneration, copy);
        assertThat(cluster.restart(2, cluster.broker(2).disk).logs.recovered()).isEmpty();
    }

    @Test
    void aRecreatedTopicStartsEmpty() {
        Partition old = leader.partition();
        leader.write("a");
        cluster.topicId = new UUID(7, 7);
        cluster.views.deletionOrders(0, old.id());
        cluster.publish();
        assertThat(old.checkLeader(Partition.ANY_EPOCH)).isEqualTo(NOT_LEADER_OR_FOLLOWER);
        assertThat(leader.replicas.find(old.id().topicId(), 0)).isNull();
        assertThat(leader.write("b").outcome).isEqualTo(NONE);
        assertThat(cluster.broker(1).values()).containsExactly("b");
    }

    @Test
    void gathersWatermarksFromEachLeaderAndLeavesOutASilentOne() {
        cluster.partitions.addAll(List.of(ViewBuilder.partition(1), ViewBuilder.partition(2)));
        cluster.publish();
        leader.write("a");
        cluster.broker(1).append(1, batch(-1, 0, "a", "b"), true);
        cluster.settle();
        cluster.broker(2).platform.freeze();
        List<TopicPartition> asked = IntStream.range(0, 4)
                .mapToObj(index -> new TopicPartition(ScriptedCluster.TOPIC, index))
                .toList();
        Future<Map<TopicPartition, Long>> found = leader.replicas.highWatermarks(asked);
        cluster.simulation.runFor(1010);
        assertThat(found.result()).isEqualTo(Map.of(asked.get(0), 1L, asked.get(1), 2L));
    }

    @Test
    void reportsOffsetsTrafficAndReplicasOutOfSync() {
        leader.write("a", "b");
        cluster.broker(2).kill();
        cluster.setIsr(0, 1);
        cluster.broker(1).stallDisk();
        leader.write("c");
        double bytes = (double) leader.partition().log().sizeInBytes();
        assertThat(scrape(leader))
                .containsEntry("weir_partition_log_start_offset[orders, 0]", 0.0)
                .containsEntry("weir_partition_log_end_offset[orders, 0]", 3.0)
                .containsEntry("weir_partition_high_watermark[orders, 0]", 2.0)
                .containsEntry("weir_partition_size_bytes[orders, 0]", bytes)
                .containsEntry("weir_partition_leader[orders, 0]", 1.0)
                .containsEntry("weir_partition_in_sync_replicas[orders, 0]", 2.0)
                .containsEntry("weir_partition_out_of_sync_replicas[orders, 0]", 1.0)
                .containsEntry("weir_topic_bytes_in_total[orders]", bytes)
                .containsEntry("weir_topic_records_in_total[orders]", 3.0)
                .containsEntry("weir_under_replicated_partitions[]", 1.0)
                .containsEntry("weir_under_min_isr_partitions[]", 0.0)
                .containsEntry("weir_isr_shrinks_total[]", 1.0)
                .containsEntry("weir_isr_expands_total[]", 0.0);
        assertThat(scrape(cluster.broker(1)))
                .containsEntry("weir_partition_leader[orders, 0]", 0.0)
                .containsEntry("weir_replication_bytes_in_total[]", bytes);
    }

    @Test
    void closingSettlesEveryAppendAndEndsEveryRole() {
        cluster.broker(2).platform.freeze();
        Write pending = leader.write("a");
        cluster.simulation.await(leader.replicas.close());
        assertThat(pending.outcome).isEqualTo(NOT_LEADER_OR_FOLLOWER);

        cluster.simulation.await(leader.logs.close());
        cluster.elect(0, 0, 1, 2);
        assertThat(leader.partition().isLeader()).isFalse();
    }

    private Map<String, Double> scrape(ScriptedBroker broker) {
        Map<String, Double> samples = new HashMap<>();
        cluster.simulation.await(broker.replicas.collect(new MetricSink() {
            @Override
            public void value(Metric metric, double value, String... labelValues) {
                samples.put(metric.name() + Arrays.toString(labelValues), value);
            }

            @Override
            public void histogram(Metric metric, LatencyHistogram latencies, String... labelValues) {
                throw new UnsupportedOperationException();
            }
        }));
        return samples;
    }
}
