package dev.weir.broker.replication;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Copies each loop's figures on that loop, and names and reports them on a worker. */
final class ReplicationMetrics implements MetricSource {
    private static final List<Metric> PER_PARTITION = List.of(
            partitionGauge("log_start_offset", "The first offset that this copy holds."),
            partitionGauge("log_end_offset", "The offset after this copy's last record."),
            partitionGauge("high_watermark", "The offset below which records are committed."),
            partitionGauge("size_bytes", "The size of this copy's log."),
            partitionGauge("leader", "1 if this broker leads the partition, and otherwise 0."),
            partitionGauge("in_sync_replicas", "The partition's copies that are in sync."),
            partitionGauge("out_of_sync_replicas", "The partition's copies that are not in sync."));
    private static final Metric TOPIC_BYTES =
            Metric.counter("weir_topic_bytes_in_total", "Bytes appended as leader.", "topic");
    private static final Metric TOPIC_RECORDS =
            Metric.counter("weir_topic_records_in_total", "Records appended as leader.", "topic");
    private static final Metric TOPIC_FETCHED =
            Metric.counter("weir_topic_bytes_out_total", "Bytes of records read for consumers.", "topic");
    private static final List<Metric> PER_BROKER = List.of(
            Metric.gauge("weir_under_replicated_partitions", "Partitions led here with too few copies in sync."),
            Metric.gauge("weir_under_min_isr_partitions", "Partitions led here that refuse acks=all."),
            Metric.counter("weir_isr_shrinks_total", "Times that a partition led here lost an in-sync copy."),
            Metric.counter("weir_isr_expands_total", "Times that a partition led here gained an in-sync copy."),
            Metric.counter("weir_replication_bytes_in_total", "Bytes of records received from leaders."),
            Metric.counter("weir_replication_bytes_out_total", "Bytes of records sent to followers."));

    private final List<ReplicaLoop> loops;
    private final Assignments assignments;
    private final Executor worker;

    ReplicationMetrics(List<ReplicaLoop> loops, Assignments assignments, Executor worker) {
        this.loops = loops;
        this.assignments = assignments;
        this.worker = worker;
    }

    @Override
    public Future<?> collect(MetricSink sink) {
        List<HostedTopic> topics = List.copyOf(assignments.topics());
        List<Future<Figures>> copies = loops.stream()
                .map(host -> host.loop().call(() -> Future.succeededFuture(new Figures(host, topics))))
                .toList();
        return Future.all(copies)
                .compose(all -> loops.getFirst().loop().offload(worker, () -> {
                    report(topics, all.list(), sink);
                    return true;
                }));
    }

    private static void report(List<HostedTopic> topics, List<Figures> copies, MetricSink sink) {
        copies.forEach(figures -> figures.reportPartitions(sink));
        for (int i = 0; i < topics.size(); i++) {
            String name = topics.get(i).name();
            sink.value(TOPIC_BYTES, sum(copies, figures -> figures.topicBytes, i), name);
            sink.value(TOPIC_RECORDS, sum(copies, figures -> figures.topicRecords, i), name);
            sink.value(TOPIC_FETCHED, sum(copies, figures -> figures.topicFetched, i), name);
        }
        for (int i = 0; i < PER_BROKER.size(); i++) {
            sink.value(PER_BROKER.get(i), sum(copies, figures -> figures.perBroker, i));
        }
    }

    private static double sum(List<Figures> copies, Function<Figures, long[]> column, int index) {
        return (double) copies.stream()
                .mapToLong(figures -> column.apply(figures)[index])
                .sum();
    }

    private static Metric partitionGauge(String name, String help) {
        return Metric.gauge("weir_partition_" + name, help, "topic", "partition");
    }

    /** One loop's figures at one moment, in the order of the lists above. */
    private static final class Figures {
        private final Replica[] replicas;
        private final long[] perPartition;
        private final long[] topicBytes;
        private final long[] topicRecords;
        private final long[] topicFetched;
        private final long[] perBroker;

        Figures(ReplicaLoop host, List<HostedTopic> topics) {
            replicas = host.replicas().toArray(Replica[]::new);
            perPartition = new long[replicas.length * PER_PARTITION.size()];
            int underReplicated = 0;
            int underMinimum = 0;
            int next = 0;
            for (Replica replica : replicas) {
                PartitionState state = replica.state();
                int inSync = state.isr().size();
                perPartition[next++] = replica.log().startOffset();
                perPartition[next++] = replica.log().endOffset();
                perPartition[next++] = replica.highWatermark();
                perPartition[next++] = replica.log().sizeInBytes();
                perPartition[next++] = replica.isLeader() ? 1 : 0;
                perPartition[next++] = inSync;
                perPartition[next++] = (long) state.replicas().size() - inSync;
                if (replica.isLeader()) {
                    underReplicated +=
                            inSync < state.replicas().size() - state.adding().size() ? 1 : 0;
                    underMinimum += inSync < state.minIsr() ? 1 : 0;
                }
            }
            topicBytes = new long[topics.size()];
            topicRecords = new long[topics.size()];
            topicFetched = new long[topics.size()];
            for (int i = 0; i < topics.size(); i++) {
                Traffic traffic = topics.get(i).traffic().get(host.loop().index());
                topicBytes[i] = traffic.bytes;
                topicRecords[i] = traffic.records;
                topicFetched[i] = traffic.fetchedBytes;
            }
            Counters totals = host.counters();
            perBroker = new long[] {
                underReplicated, underMinimum, totals.isrShrinks, totals.isrExpands, totals.bytesIn, totals.bytesOut
            };
        }

        void reportPartitions(MetricSink sink) {
            int next = 0;
            for (Replica replica : replicas) {
                String[] labels = {
                    replica.id().topic(), Integer.toString(replica.id().partition())
                };
                for (Metric metric : PER_PARTITION) {
                    sink.value(metric, (double) perPartition[next++], labels);
                }
            }
        }
    }
}
