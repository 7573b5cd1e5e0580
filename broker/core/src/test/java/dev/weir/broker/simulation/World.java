package dev.weir.broker.simulation;

import dev.weir.broker.controller.Requests;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.ShardCodec;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.SimulatedStore;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.peer.SimulatedNetwork;
import dev.weir.broker.runtime.Simulation;
import dev.weir.protocol.Request;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableTopic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** The brokers of one simulated cluster, with the store and the network between them. */
final class World {
    final Simulation simulation;
    final SimulatedStore store;
    final SimulatedNetwork network;
    final Invariants invariants;
    final List<Machine> machines;

    private final ShardState[] stored = new ShardState[ShardState.COUNT];

    World(long seed, int brokers, Map<String, String> settings) {
        simulation = new Simulation(seed);
        store = new SimulatedStore(simulation);
        network = new SimulatedNetwork(simulation);
        invariants = new Invariants(this);
        machines = IntStream.range(0, brokers)
                .mapToObj(id -> new Machine(this, id, settings))
                .toList();
        Arrays.fill(stored, ShardState.UNWRITTEN);
        store.onShardWritten((writer, shard) -> {
            ShardState before = stored[shard.index()];
            stored[shard.index()] = ShardCodec.decode(shard.payload(), before);
            invariants.onShardWritten(writer, before, stored[shard.index()]);
        });
        simulation.afterEachStep(invariants::afterStep);
    }

    RandomGenerator random() {
        return simulation.random();
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random().nextInt(choices.size()));
    }

    Machine machine(int id) {
        return machines.get(id);
    }

    /** The brokers that a client could get an answer from. */
    List<BrokerRun> serving() {
        List<BrokerRun> serving = new ArrayList<>(machines.size());
        for (Machine machine : machines) {
            if (machine.run != null && machine.run.isServing()) {
                serving.add(machine.run);
            }
        }
        return serving;
    }

    /** The shard that holds a topic, as it was last written. */
    ShardState storedShard(String topic) {
        return stored[ShardState.indexOf(topic)];
    }

    TopicState storedTopic(String name) {
        return storedShard(name).topics().get(name);
    }

    List<TopicState> storedTopics() {
        return Arrays.stream(stored)
                .flatMap(shard -> shard.topics().values().stream())
                .sorted(Comparator.comparing(TopicState::name))
                .toList();
    }

    boolean hasDeletionOrders() {
        return Arrays.stream(stored).anyMatch(shard -> !shard.deletionOrders().isEmpty());
    }

    /** The broker's present run, if it is the one that the topic's shard knows. */
    BrokerRun registeredRun(String topic, int brokerId) {
        BrokerRun run = machine(brokerId).run;
        BrokerRecord record = storedShard(topic).brokers().get(brokerId);
        return run != null && record != null && run.is(record.info()) ? run : null;
    }

    /** Whether every copy of every partition is in sync, on a broker that runs now. */
    boolean isWhole() {
        return storedTopics().stream()
                .allMatch(topic -> topic.partitions().stream()
                        .allMatch(state -> state.hasLeader()
                                && state.isr().size() == state.replicas().size()
                                && state.replicas().stream().allMatch(id -> registeredRun(topic.name(), id) != null)));
    }

    /** Asks any broker. Nobody waits for the answer: under faults, any answer is possible. */
    void administer(Request request) {
        List<BrokerRun> serving = serving();
        if (!serving.isEmpty()) {
            anyOf(serving)
                    .member
                    .controller()
                    .administer(request, request.apiKey().highestVersion());
        }
    }

    /** Starts every broker, and waits until all have joined. */
    void start() {
        machines.forEach(Machine::start);
        simulation.runUntil(() -> serving().size() == machines.size());
        simulation.runFor(20);
    }

    void create(CreatableTopic topic) {
        administer(Requests.create(topic));
        simulation.runUntil(
                () -> serving().stream().allMatch(run -> run.member.view().topic(topic.name) != null));
    }
}
