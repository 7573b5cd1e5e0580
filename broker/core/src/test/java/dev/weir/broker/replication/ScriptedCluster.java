package dev.weir.broker.replication;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.controller.ControllerClient.IsrChange;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.peer.SimulatedNetwork;
import dev.weir.broker.runtime.Simulation;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Real replicas and logs on simulated machines, with the test as their controller, so that it decides what each broker
 * is told and when. Brokers 0 to 3 run, and the topic starts with one partition on 0, 1 and 2.
 */
final class ScriptedCluster {
    static final String TOPIC = "orders";

    /** Long enough for everything that needs no timer. */
    private static final long MOMENT_MS = 50;

    record Proposal(IsrChange change, Promise<ErrorCode> answer) {}

    final Simulation simulation = new Simulation(1);
    final SimulatedNetwork network = new SimulatedNetwork(simulation);
    final ViewBuilder views = new ViewBuilder();
    final List<Proposal> proposals = new ArrayList<>();
    final List<ReplicaId> confirmedDeletions = new ArrayList<>();
    final List<PartitionState> partitions = new ArrayList<>(List.of(ViewBuilder.partition(0, 1, 2)));
    final Map<String, String> topicConfig = new HashMap<>();
    final BrokerConfig config;
    boolean commitsProposals = true;
    UUID topicId = ViewBuilder.topicId(TOPIC);

    private final Map<Integer, ScriptedBroker> brokers = new TreeMap<>();
    private boolean proposing;

    ScriptedCluster() {
        this(Map.of());
    }

    ScriptedCluster(Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.putIfAbsent("storage.journal.bytes", "16777216");
        all.putIfAbsent("storage.memory.bytes", "16777216");
        config = BrokerConfig.of(all);
        views.config(config);
        for (int id = 0; id < 4; id++) {
            start(id, 1, new SimulatedDisk());
        }
        publish();
    }

    ScriptedBroker broker(int id) {
        return brokers.get(id);
    }

    /** Starts the broker's next run, of which nobody learns until the next view. */
    ScriptedBroker restart(int id, SimulatedDisk disk) {
        broker(id).kill();
        return start(id, broker(id).self().incarnation() + 1, disk);
    }

    PartitionState state() {
        return partitions.getFirst();
    }

    /** Gives the first partition a new epoch under the broker's present run. */
    void elect(int leader, Integer... isr) {
        PartitionState now = state();
        long incarnation = leader < 0 ? -1 : broker(leader).self().incarnation();
        partitions.set(0, next(now, now.replicas(), List.of(isr), leader, incarnation, now.leaderEpoch() + 1));
        publish();
    }

    void setIsr(Integer... isr) {
        setIsr(0, List.of(isr));
    }

    void setReplicas(Integer... replicas) {
        PartitionState now = state();
        List<Integer> isr =
                now.isr().stream().filter(List.of(replicas)::contains).toList();
        int leader = isr.contains(now.leader()) ? now.leader() : isr.getFirst();
        int epoch = now.leaderEpoch() + (leader == now.leader() ? 0 : 1);
        partitions.set(
                0,
                next(now, List.of(replicas), isr, leader, broker(leader).self().incarnation(), epoch));
        publish();
    }

    void publish() {
        views.topic(new TopicState(TOPIC, topicId, Map.copyOf(topicConfig), List.copyOf(partitions)));
        ClusterView view = views.build();
        brokers.values().forEach(broker -> broker.receive(view));
        if (!proposing) {
            settle();
        }
    }

    void settle() {
        simulation.runFor(MOMENT_MS);
    }

    Future<ErrorCode> propose(IsrChange change) {
        Proposal proposal = new Proposal(change, Promise.promise());
        proposals.add(proposal);
        if (commitsProposals) {
            simulation.after(1, () -> {
                proposing = true;
                commit(proposal);
                proposing = false;
            });
        }
        return proposal.answer().future();
    }

    void commit(Proposal proposal) {
        IsrChange change = proposal.change();
        boolean current = partitions.get(change.partition()).version() == change.basedOnVersion();
        if (current) {
            setIsr(change.partition(), change.isr());
        }
        proposal.answer().tryComplete(current ? ErrorCode.NONE : ErrorCode.INVALID_UPDATE_VERSION);
    }

    private void setIsr(int partition, List<Integer> isr) {
        PartitionState now = partitions.get(partition);
        partitions.set(
                partition, next(now, now.replicas(), isr, now.leader(), now.leaderIncarnation(), now.leaderEpoch()));
        publish();
    }

    private ScriptedBroker start(int id, long incarnation, SimulatedDisk disk) {
        ScriptedBroker broker = new ScriptedBroker(this, id, incarnation, disk);
        brokers.put(id, broker);
        views.broker(broker.self());
        return broker;
    }

    private static PartitionState next(
            PartitionState now, List<Integer> replicas, List<Integer> isr, int leader, long incarnation, int epoch) {
        int version = now.version() + 1;
        List<Integer> generations = replicas.stream()
                .map(now.replicas()::indexOf)
                .map(index ->
                        index < 0 ? Integer.valueOf(version) : now.generations().get(index))
                .toList();
        List<Integer> eligible = Stream.concat(now.isr().stream(), now.eligible().stream())
                .filter(id -> isr.size() < now.minIsr() && !isr.contains(id))
                .toList();
        return new PartitionState(
                replicas,
                generations,
                isr,
                eligible,
                leader,
                incarnation,
                epoch,
                version,
                now.minIsr(),
                List.of(),
                List.of());
    }
}
