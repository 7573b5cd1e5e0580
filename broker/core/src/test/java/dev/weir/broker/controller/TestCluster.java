package dev.weir.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.controller.ControllerClient.IsrChange;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardCodec;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.SimulatedStore;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.peer.SimulatedNetwork;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.broker.runtime.Simulation;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.AlterPartitionReassignmentsResponse;
import dev.weir.protocol.message.CreateTopicsRequest;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.weir.protocol.message.CreateTopicsResponse;
import dev.weir.protocol.message.DeleteTopicsResponse;
import dev.weir.protocol.message.IncrementalAlterConfigsResponse;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Real cluster members on a simulated platform, store and network. Tests play the part of replication. */
final class TestCluster {
    final Simulation simulation;
    final SimulatedStore store;
    final SimulatedNetwork network;

    private final Map<String, String> settings;
    private final Map<Integer, TestBroker> brokers = new TreeMap<>();

    TestCluster(long seed, Map<String, String> settings) {
        this.simulation = new Simulation(seed);
        this.store = new SimulatedStore(simulation);
        this.network = new SimulatedNetwork(simulation);
        this.settings = settings;
    }

    /** Brokers from 0, of which 0 is the controller. */
    static TestCluster of(int size) {
        return of(size, Map.of());
    }

    static TestCluster of(int size, Map<String, String> settings) {
        TestCluster cluster = new TestCluster(1, settings);
        IntStream.range(0, size).forEach(id -> cluster.broker(id).start());
        cluster.settle();
        return cluster;
    }

    TestBroker broker(int id) {
        return brokers.computeIfAbsent(id, _ -> new TestBroker(this, id, settings));
    }

    List<TestBroker> running() {
        return brokers.values().stream().filter(TestBroker::isRunning).toList();
    }

    /** As the first running broker has it. */
    ClusterView view() {
        return running().getFirst().view();
    }

    PartitionState partition(String topic) {
        return view().topic(topic).partition(0);
    }

    /** The shard that holds this topic, as the store has it. */
    ShardState stored(String topic) {
        return store.contents().shards().stream()
                .filter(shard -> shard.index() == ShardState.indexOf(topic))
                .map(shard -> ShardCodec.decode(shard.payload(), ShardState.UNWRITTEN))
                .findAny()
                .orElseThrow();
    }

    <T> T await(Future<T> future) {
        return simulation.await(future);
    }

    /** Long enough for all that needs no timer. */
    void settle() {
        simulation.runFor(200);
    }

    void runFor(long millis) {
        simulation.runFor(millis);
    }

    /** Runs until every running broker's view passes the test, and gives the simulated time that it took. */
    long millisUntilAllSee(Predicate<ClusterView> test) {
        return millisUntil(() -> running().stream().allMatch(broker -> test.test(broker.view())));
    }

    long millisUntil(BooleanSupplier condition) {
        long startMs = simulation.nowMillis();
        simulation.runUntil(condition);
        return simulation.nowMillis() - startMs;
    }

    void launchTogether(int... ids) {
        await(Future.all(IntStream.of(ids).mapToObj(id -> broker(id).launch()).toList()));
        settle();
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each request has one type of answer.
    <R extends Response> R administer(Request request) {
        R response = (R) await(running()
                .getLast()
                .client()
                .administer(request, request.apiKey().highestVersion()));
        simulation.runFor(20);
        return response;
    }

    /** A topic of one partition. */
    void create(String name, int... replicas) {
        create(Requests.assigned(name, replicas));
    }

    void create(CreatableTopic topic) {
        CreateTopicsResponse response = administer(new CreateTopicsRequest().topics(List.of(topic)));
        assertThat(response.topics.getFirst().errorMessage).isNull();
    }

    void delete(String topic) {
        DeleteTopicsResponse response = administer(Requests.delete(topic));
        assertThat(response.responses.getFirst().errorMessage).isNull();
    }

    void set(byte type, String name, String key, String value) {
        IncrementalAlterConfigsResponse response = administer(Requests.set(type, name, key, value));
        assertThat(response.responses.getFirst().errorMessage).isNull();
    }

    /** With a null target, cancels. */
    ErrorCode move(String topic, int... target) {
        AlterPartitionReassignmentsResponse response = administer(Requests.move(topic, target));
        return ErrorCode.forCode(response.responses.getFirst().partitions.getFirst().errorCode);
    }

    /** What the leader of partition 0 would propose now. */
    IsrChange proposal(String name, Integer... isr) {
        return proposal(view(), view().topic(name), 0, List.of(isr));
    }

    static IsrChange proposal(ClusterView view, TopicState topic, int index, List<Integer> isr) {
        PartitionState partition = topic.partition(index);
        Map<Integer, Long> incarnations = new HashMap<>();
        view.brokers().forEach(broker -> incarnations.put(broker.id(), broker.incarnation()));
        return new IsrChange(topic.id(), index, partition.leaderEpoch(), partition.version(), isr, incarnations);
    }

    void changeIsr(String topic, Integer... isr) {
        ErrorCode result = await(broker(partition(topic).leader()).client().changeIsr(proposal(topic, isr)));
        assertThat(result).isEqualTo(ErrorCode.NONE);
        simulation.runFor(20);
    }

    /** Runs the restore command beside this broker. */
    StoreRestore.Outcome restoreFrom(int id, Integer... without) {
        SimulatedPlatform command = simulation.platform(1);
        BrokerConfig config = BrokerConfig.of(broker(id).settings);
        return await(new StoreRestore(command, broker(id).disk, store.open(-1, command), config).run(Set.of(without)));
    }

    static List<Integer> aliveIn(ClusterView view) {
        return view.brokers().stream().map(broker -> broker.id()).toList();
    }
}
