package dev.weir.broker.controller;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardedView;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;

/** The whole cluster's figures, as one broker sees them. Every broker reports them, so take their maximum. */
final class ClusterMetrics {
    static final Metric CONTROLLER =
            Metric.gauge("weir_controller_active", "1 if this broker is the controller and can write.");
    static final Metric STORE_REACHABLE =
            Metric.gauge("weir_store_reachable", "1 if this broker can reach the metadata store.");
    static final Metric STORE_FOLLOWED =
            Metric.gauge("weir_store_followed", "0 if the metadata store has lost state and must be restored.");
    static final Metric LEASE_HELD = Metric.gauge("weir_lease_held", "1 if this broker's Lease is known to be valid.");

    private static final Metric BROKERS = Metric.gauge("weir_cluster_brokers", "Brokers that are alive.");
    private static final Metric TOPICS = Metric.gauge("weir_cluster_topics", "Topics.");
    private static final Metric PARTITIONS = Metric.gauge("weir_cluster_partitions", "Partitions.");
    private static final Metric OFFLINE =
            Metric.gauge("weir_cluster_offline_partitions", "Partitions that have no leader.");
    private static final Metric MOVING =
            Metric.gauge("weir_cluster_reassigning_partitions", "Partitions that are being moved.");
    private static final Metric NOT_PREFERRED = Metric.gauge(
            "weir_cluster_non_preferred_leaders", "Partitions that are led by another than their first replica.");
    private static final Metric DELETIONS =
            Metric.gauge("weir_cluster_pending_deletions", "Replicas that a broker has yet to confirm deleted.");
    private static final Metric SHARD_BYTES =
            Metric.gauge("weir_store_largest_shard_bytes", "The size of the fullest shard.");

    private ClusterMetrics() {}

    static void report(ShardedView view, MetricSink sink) {
        int partitions = 0;
        int offline = 0;
        int moving = 0;
        int notPreferred = 0;
        for (TopicState topic : view.topics()) {
            for (PartitionState partition : topic.partitions()) {
                partitions++;
                offline += partition.hasLeader() ? 0 : 1;
                moving += partition.isMoving() ? 1 : 0;
                notPreferred += partition.hasLeader()
                                && partition.leader() != partition.replicas().getFirst()
                        ? 1
                        : 0;
            }
        }
        int deletions = 0;
        int shardBytes = 0;
        for (ShardCopy shard : view.shards()) {
            deletions += shard.state().deletionOrders().size();
            shardBytes = Math.max(shardBytes, shard.payload().length);
        }
        sink.value(BROKERS, view.brokers().size());
        sink.value(TOPICS, view.topics().size());
        sink.value(PARTITIONS, partitions);
        sink.value(OFFLINE, offline);
        sink.value(MOVING, moving);
        sink.value(NOT_PREFERRED, notPreferred);
        sink.value(DELETIONS, deletions);
        sink.value(SHARD_BYTES, shardBytes);
    }
}
