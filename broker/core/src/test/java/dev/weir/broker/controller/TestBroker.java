package dev.weir.broker.controller;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.ShardedView;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.runtime.SimulatedPlatform;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A real cluster member through its restarts, with a note of each replica's end in place of a log. */
final class TestBroker {
    static final Path FOLDER = Path.of("/data");

    final int id;
    final Map<String, String> settings;
    final Map<ReplicaId, EpochEnd> logs = new LinkedHashMap<>();
    final Set<ReplicaId> damaged = new LinkedHashSet<>();
    final List<ReplicaId> deleted = new ArrayList<>();
    SimulatedDisk disk = new SimulatedDisk();
    SimulatedPlatform platform;
    ClusterMember member;
    Future<Void> joined;
    String haltedBecause;
    boolean obeysDeletionOrders = true;

    private final TestCluster cluster;
    private DataFolder folder;
    private ClusterView applied;

    TestBroker(TestCluster cluster, int id, Map<String, String> settings) {
        this.cluster = cluster;
        this.id = id;
        this.settings = new HashMap<>(settings);
        this.settings.put("broker.id", Integer.toString(id));
        this.settings.put("log.dirs", FOLDER.toString());
    }

    /** Completes when it has joined. */
    Future<Void> launch() {
        platform = cluster.simulation.platform(1);
        platform.onKilled(disk::killProcess);
        member = null;
        applied = null;
        SimulatedDisk processDisk = disk.forProcess();
        folder = DataFolder.open(processDisk, FOLDER, id, platform.random());
        MetadataStore store = cluster.store.open(id, platform);
        List<Endpoint> endpoints = List.of(new Endpoint("PLAINTEXT", "broker-" + id, 9092));
        Set<ReplicaId> recovered = new LinkedHashSet<>(logs.keySet());
        joined = ClusterMember.identify(platform, processDisk, folder, store, BrokerConfig.of(settings), endpoints)
                .compose(identified -> {
                    member = identified;
                    member.subscribe(this::apply);
                    return member.join(
                            cluster.network.attach(platform, id, member.self().incarnation()),
                            recovered,
                            Set.copyOf(damaged),
                            replica -> Future.succeededFuture(logs.getOrDefault(replica, EpochEnd.UNKNOWN)));
                })
                .onFailure(_ -> kill());
        return joined;
    }

    void start() {
        cluster.simulation.await(launch());
    }

    /** As on SIGTERM. */
    void stop() {
        cluster.simulation.await(member.leave());
        kill();
    }

    void kill() {
        platform.kill();
    }

    void restart() {
        kill();
        start();
    }

    void losePower() {
        kill();
        disk.losePower(cluster.simulation.random().nextLong());
    }

    void loseDisk() {
        kill();
        disk = new SimulatedDisk();
        logs.clear();
        damaged.clear();
    }

    void expectHalt() {
        platform.onHalt((reason, _) -> haltedBecause = reason);
    }

    boolean isRunning() {
        return platform != null && !platform.isDead() && !platform.isFrozen() && joined.succeeded();
    }

    ClusterView view() {
        return member.view();
    }

    List<ShardState> shards() {
        return ((ShardedView) view()).shards().stream().map(ShardCopy::state).toList();
    }

    ControllerClient client() {
        return member.controller();
    }

    ReplicaId replica(String topic, int partition) {
        return PlacedReplica.of(view().topic(topic), partition, id).replica();
    }

    double metric(String name) {
        Map<String, Double> values = new HashMap<>();
        cluster.simulation.await(member.collect(new MetricSink() {
            @Override
            public void value(Metric metric, double value, String... labelValues) {
                values.put(metric.name(), value);
            }

            @Override
            public void histogram(Metric metric, LatencyHistogram latencies, String... labelValues) {
                values.put(metric.name(), (double) latencies.count());
            }
        }));
        return values.get(name);
    }

    private void apply(ClusterView view) {
        for (ClusterView.TopicChange change : view.changesSince(applied)) {
            TopicState topic = change.after();
            for (int index = 0; topic != null && index < topic.partitions().size(); index++) {
                if (topic.partition(index).replicas().contains(id)) {
                    logs.putIfAbsent(PlacedReplica.of(topic, index, id).replica(), new EpochEnd(-1, 0));
                }
            }
        }
        applied = view;
        for (ReplicaId replica : obeysDeletionOrders ? view.deletionOrders(id) : List.<ReplicaId>of()) {
            if (logs.remove(replica) != null) {
                deleted.add(replica);
            }
            member.controller().confirmDeleted(replica);
        }
    }
}
