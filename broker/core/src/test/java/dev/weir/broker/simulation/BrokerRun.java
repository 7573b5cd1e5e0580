package dev.weir.broker.simulation;

import dev.weir.broker.controller.ClusterMember;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.log.JournaledLogStore;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.peer.PeerTransport;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.replication.ReplicaSet;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.broker.runtime.StartupException;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One process: the real membership, controller, replication and logs, wired and stopped in a real broker's order. */
final class BrokerRun {
    final int id;
    final SimulatedPlatform platform;
    ClusterMember member;
    LogStore logs;
    ReplicaSet replicas;

    private final World world;
    private final Machine machine;
    private final Map<Partition, Witness> witnesses = new HashMap<>();
    private DataFolder folder;
    private boolean joined;
    private boolean stopping;

    BrokerRun(World world, Machine machine) {
        this.world = world;
        this.machine = machine;
        this.id = machine.id;
        this.platform = world.simulation.platform(1 + world.random().nextInt(2));
        platform.onHalt((reason, cause) -> world.invariants.fail("Broker " + id + " halted: " + reason, cause));
    }

    Future<Void> start() {
        Disk disk = machine.disk.forProcess();
        folder = DataFolder.open(disk, Machine.FOLDER, id, platform.random());
        List<Endpoint> endpoints = List.of(new Endpoint("PLAINTEXT", "broker-" + id, 9092));
        return ClusterMember.identify(platform, disk, folder, world.store.open(id, platform), machine.config, endpoints)
                .compose(identified -> {
                    member = identified;
                    logs = openLogs(disk);
                    PeerTransport peers =
                            world.network.attach(platform, id, member.self().incarnation());
                    replicas = new ReplicaSet(platform, member, member.controller(), logs, peers);
                    replicas.start();
                    member.subscribe(view -> watchNewReplicas());
                    return member.join(peers, logs.recovered(), logs.damaged(), replicas);
                })
                .onSuccess(_ -> joined = true);
    }

    /** As on SIGTERM. */
    void stop() {
        if (!joined || stopping) {
            return;
        }
        stopping = true;
        member.leave()
                .compose(_ -> replicas.close())
                .compose(_ -> logs.close())
                .compose(_ -> platform.controlLoop().offload(platform.workers("main", 1), () -> {
                    folder.markCleanStop();
                    return true;
                }))
                .onFailure(cause -> world.invariants.fail("Broker " + id + " failed to stop", cause))
                .onSuccess(_ -> platform.kill());
    }

    boolean isServing() {
        return joined && !platform.isFrozen();
    }

    boolean isStopping() {
        return stopping;
    }

    boolean is(BrokerInfo run) {
        return member != null && member.self().incarnation() == run.incarnation();
    }

    /** Null unless the replica is here and open. */
    Witness witness(TopicState topic, int partition) {
        Witness witness = replicas == null ? null : witnesses.get(replicas.find(topic.id(), partition));
        return witness != null && witness.isOpen() ? witness : null;
    }

    /** Whatever a crash or one lost segment leaves behind, recovery must not refuse it. */
    private LogStore openLogs(Disk disk) {
        try {
            return JournaledLogStore.open(platform, disk, folder, machine.config);
        } catch (StartupException refusal) {
            throw new IllegalStateException(refusal);
        }
    }

    private void watchNewReplicas() {
        for (Partition partition : replicas.all()) {
            witnesses.computeIfAbsent(partition, _ -> new Witness(world, this, partition));
        }
    }
}
