package dev.weir.broker.replication;

import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.controller.LogEnds;
import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.peer.PeerTransport;
import dev.weir.broker.peer.PeerTransport.Service;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this broker's replicas in the roles that the cluster's views give them. Safe on any thread.
 *
 * <p>Construct it, register any {@link LeadershipListener}s, and then {@link #start()} it.
 */
public final class ReplicaSet implements Replicas, LogEnds, MetricSource {
    private final Loop controlLoop;
    private final Cluster cluster;
    private final PeerTransport transport;
    private final Throttle leaderThrottle;
    private final Throttle followerThrottle;
    private final WatermarkQueries watermarks;
    private final List<ReplicaLoop> loops;
    private final Assignments assignments;
    private final MetricSource metrics;

    public ReplicaSet(
            Platform platform, Cluster cluster, ControllerClient controller, LogStore logs, PeerTransport transport) {
        this.controlLoop = platform.controlLoop();
        this.cluster = cluster;
        this.transport = transport;
        this.leaderThrottle = new Throttle(platform.clock());
        this.followerThrottle = new Throttle(platform.clock());
        this.watermarks = new WatermarkQueries(platform, cluster, transport, this);
        this.loops = platform.loops().stream()
                .map(loop -> new ReplicaLoop(
                        loop,
                        platform.clock(),
                        cluster,
                        controller,
                        logs,
                        host -> new FollowerLinks(host, leaderThrottle, watermarks),
                        host -> new LeaderLinks(host, transport, followerThrottle)))
                .toList();
        this.assignments = new Assignments(cluster, loops);
        this.metrics = new ReplicationMetrics(loops, assignments, platform.workers("replica-metrics", 1));
    }

    /** Accepts followers, and follows the cluster's views. */
    public void start() {
        transport.serve(
                Service.REPLICATION, link -> loops.get(link.loop().index()).accept(link));
        loops.forEach(host -> host.loop().execute(host::watchForDamage));
        cluster.subscribe(view -> {
            leaderThrottle.setRate(view.config().get(BrokerSettings.LEADER_REPLICATION_THROTTLED_RATE));
            followerThrottle.setRate(view.config().get(BrokerSettings.FOLLOWER_REPLICATION_THROTTLED_RATE));
            assignments.apply(view);
        });
    }

    /** Gives up every role and link. When it completes, nothing more is appended and the logs can be closed. */
    public Future<Void> close() {
        return Future.all(loops.stream().map(ReplicaSet::close).toList()).mapEmpty();
    }

    @Override
    public @Nullable Partition find(String topic, int partition) {
        return assignments.find(topic, partition);
    }

    @Override
    public @Nullable Partition find(UUID topicId, int partition) {
        return assignments.find(topicId, partition);
    }

    @Override
    public Collection<Partition> all() {
        List<Partition> all = new ArrayList<>();
        for (HostedTopic topic : assignments.topics()) {
            for (Replica replica : topic.replicas()) {
                if (replica != null) {
                    all.add(replica);
                }
            }
        }
        return all;
    }

    @Override
    public void onLeadership(String topic, LeadershipListener listener) {
        assignments.onLeadership(topic, listener);
    }

    @Override
    public Future<Map<TopicPartition, Long>> highWatermarks(Collection<TopicPartition> partitions) {
        return watermarks.ask(partitions);
    }

    @Override
    public Future<EpochEnd> logEnd(ReplicaId id) {
        return controlLoop.call(() -> {
            if (!assignments.hasView()) {
                return Future.failedFuture(new ApiException(ErrorCode.BROKER_NOT_AVAILABLE, "Still starting."));
            }
            Replica replica = assignments.find(id.topicId(), id.partition());
            if (replica == null || !replica.id().equals(id)) {
                return Future.succeededFuture(EpochEnd.UNKNOWN);
            }
            return replica.loop()
                    .call(() -> Future.succeededFuture(replica.log().lastEpoch()));
        });
    }

    @Override
    public Future<?> collect(MetricSink sink) {
        return metrics.collect(sink);
    }

    private static Future<Void> close(ReplicaLoop host) {
        Promise<Void> closed = Promise.promise();
        host.loop().execute(() -> {
            host.close();
            closed.complete();
        });
        return closed.future();
    }
}
