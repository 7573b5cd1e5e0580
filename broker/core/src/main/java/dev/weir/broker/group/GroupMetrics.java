package dev.weir.broker.group;

import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.replication.Replicas;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One scrape of the groups that this broker coordinates. Each shard is copied on its own loop. */
final class GroupMetrics {
    private static final Metric MEMBERS = Metric.gauge("weir_group_members", "The members of a group.", "group");
    private static final Metric REBALANCES = Metric.counter(
            "weir_group_rebalances_total", "The rebalances that a group has completed on this coordinator.", "group");
    private static final Metric COMMITTED_OFFSET = Metric.gauge(
            "weir_group_committed_offset", "The offset that a group last committed.", "group", "topic", "partition");
    private static final Metric LAG = Metric.gauge(
            "weir_group_lag",
            "How far a group's committed offset is below the high watermark.",
            "group",
            "topic",
            "partition");

    private record Sample(String groupId, int members, long rebalances, Map<TopicPartition, CommittedOffset> offsets) {}

    private GroupMetrics() {}

    static Future<?> collect(Collection<Shard> shards, ClusterView view, Replicas replicas, MetricSink sink) {
        List<Future<List<Sample>>> parts = shards.stream()
                .map(shard -> shard.loop().call(() -> Future.succeededFuture(sample(shard, view))))
                .toList();
        return Future.all(parts).compose(all -> {
            List<Sample> samples =
                    parts.stream().flatMap(part -> part.result().stream()).toList();
            Set<TopicPartition> partitions = new HashSet<>();
            samples.forEach(sample -> partitions.addAll(sample.offsets().keySet()));
            return replicas.highWatermarks(partitions)
                    .onSuccess(watermarks -> samples.forEach(sample -> report(sample, watermarks, sink)));
        });
    }

    private static List<Sample> sample(Shard shard, ClusterView view) {
        if (!shard.isServing()) {
            return List.of();
        }
        return shard.groups().all().stream()
                .map(group -> new Sample(
                        group.id(),
                        group.members().size(),
                        group.members().rebalances(),
                        shard.offsets().fetch(group.id(), null, view)))
                .toList();
    }

    private static void report(Sample sample, Map<TopicPartition, Long> watermarks, MetricSink sink) {
        sink.value(MEMBERS, sample.members(), sample.groupId());
        sink.value(REBALANCES, (double) sample.rebalances(), sample.groupId());
        sample.offsets().forEach((partition, committed) -> {
            String[] labels = {sample.groupId(), partition.topic(), Integer.toString(partition.partition())};
            sink.value(COMMITTED_OFFSET, (double) committed.offset(), labels);
            Long watermark = watermarks.get(partition);
            if (watermark != null && committed.offset() >= 0) {
                sink.value(LAG, (double) Math.max(0, watermark - committed.offset()), labels);
            }
        });
    }
}
