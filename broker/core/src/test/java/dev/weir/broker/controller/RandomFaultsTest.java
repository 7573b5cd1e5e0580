package dev.weir.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardCodec;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.Request;
import dev.weir.protocol.message.CreateTopicsResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Faults and requests at random. Every write to the store is checked against the one before it, and once the faults end
 * the cluster must heal by itself. {@code -Dweir.seeds=N} runs more seeds.
 */
class RandomFaultsTest {
    private static final int BROKERS = 4;

    private final Map<Integer, ShardState> stored = new HashMap<>();
    private final Set<String> acknowledgedTopics = new TreeSet<>();
    private final List<Long> producerIds = new ArrayList<>();
    private TestCluster cluster;
    private RandomGenerator random;
    private int topicsAskedFor;

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("weir.seeds", 10));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void theClusterStaysSoundAndHeals(long seed) {
        cluster = new TestCluster(seed, Map.of());
        random = cluster.simulation.random();
        cluster.store.onShardWritten(
                (_, shard) -> check(shard.index(), ShardCodec.decode(shard.payload(), ShardState.UNWRITTEN)));
        cluster.launchTogether(IntStream.range(0, BROKERS).toArray());
        cluster.create(Requests.topic("moving", 1, 3));
        cluster.store.loseAnswers(0.01);
        cluster.store.delayPastTimeout(0.005);
        cluster.store.delayUpTo(1 + random.nextInt(50_000));

        for (int step = 0; step < 60; step++) {
            injectFault(cluster.broker(random.nextInt(BROKERS)));
            cluster.running().forEach(this::act);
            cluster.runFor(random.nextBoolean() ? random.nextInt(50) : random.nextInt(3_000));
        }
        endFaults();

        for (int second = 0; second < 40; second++) {
            IntStream.range(0, BROKERS)
                    .mapToObj(cluster::broker)
                    .filter(broker -> broker.platform.isDead())
                    .forEach(TestBroker::launch);
            cluster.running().forEach(broker -> proposeIsrs(broker, false));
            cluster.runFor(1_000);
        }
        assertThat(producerIds).isNotEmpty().doesNotHaveDuplicates();
        assertThat(cluster.running()).hasSize(BROKERS).allSatisfy(this::assertHealed);
    }

    private void injectFault(TestBroker broker) {
        int other = random.nextInt(BROKERS);
        switch (random.nextInt(16)) {
            case 0 -> broker.kill();
            case 1 -> broker.losePower();
            case 2 -> broker.loseDisk();
            case 3 -> broker.platform.freeze();
            case 4 -> cluster.store.cutOff(broker.id);
            case 5 -> cluster.store.stallWatch(broker.id);
            case 6 -> cluster.network.cut(broker.id, other);
            case 7 -> cluster.network.reset(broker.id);
            case 8 -> {
                if (broker.isRunning()) {
                    Runnable kill = broker.platform::kill;
                    broker.member.leave().onComplete(_ -> kill.run());
                }
            }
            case 9 -> cluster.network.healAll();
            default -> mend(broker);
        }
    }

    private void mend(TestBroker broker) {
        cluster.store.reconnect(broker.id);
        cluster.store.resumeWatch(broker.id);
        broker.platform.thaw();
        if (broker.platform.isDead()) {
            broker.launch();
        }
    }

    private void endFaults() {
        cluster.store.loseAnswers(0);
        cluster.store.delayPastTimeout(0);
        cluster.network.healAll();
        IntStream.range(0, BROKERS).mapToObj(cluster::broker).forEach(this::mend);
    }

    private void act(TestBroker broker) {
        proposeIsrs(broker, true);
        broker.client().nextProducerId().onSuccess(producerIds::add);
        switch (random.nextInt(10)) {
            case 0 -> {
                String name = "kept-" + topicsAskedFor++;
                broker.client()
                        .administer(Requests.create(Requests.topic(name, 2, 3)), (short) 7)
                        .onSuccess(response -> {
                            if (((CreateTopicsResponse) response).topics.getFirst().errorCode == 0) {
                                acknowledgedTopics.add(name);
                            }
                        });
            }
            case 1 -> ask(broker, Requests.create(Requests.topic("passing", 2, 2)));
            case 2 -> ask(broker, Requests.delete("passing"));
            case 3 ->
                ask(
                        broker,
                        Requests.move(
                                "moving",
                                random.ints(0, BROKERS)
                                        .distinct()
                                        .limit(1 + random.nextInt(3))
                                        .toArray()));
            case 4 -> ask(broker, Requests.move("moving", (int[]) null));
            case 5 ->
                ask(
                        broker,
                        Requests.set(Requests.TOPIC, "moving", "min.insync.replicas", "" + (1 + random.nextInt(3))));
            default -> {}
        }
    }

    private static void ask(TestBroker broker, Request request) {
        broker.client().administer(request, request.apiKey().highestVersion());
    }

    /** As a leader whose live followers have all caught up, but for one that lags now and then. */
    private void proposeIsrs(TestBroker broker, boolean mayLag) {
        ClusterView view = broker.view();
        for (TopicState topic : view.topics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                PartitionState partition = topic.partition(index);
                int laggard = mayLag ? random.nextInt(4 * BROKERS) : -1;
                List<Integer> isr = partition.replicas().stream()
                        .filter(id -> id == broker.id || (view.broker(id) != null && id != laggard))
                        .toList();
                boolean leads = partition.leader() == broker.id
                        && partition.leaderIncarnation() == broker.member.self().incarnation();
                if (leads && !isr.equals(partition.isr())) {
                    broker.client().changeIsr(TestCluster.proposal(view, topic, index, isr));
                }
            }
        }
    }

    private void check(int index, ShardState now) {
        ShardState before = stored.getOrDefault(index, ShardState.UNWRITTEN);
        stored.put(index, now);
        assertThat(now.follows(before)).isTrue();
        assertThat(now.history().termNumber())
                .isGreaterThanOrEqualTo(before.history().termNumber());
        for (TopicState topic : now.topics().values()) {
            TopicState earlier = before.topics().get(topic.name());
            for (int i = 0; i < topic.partitions().size(); i++) {
                PartitionState partition = topic.partition(i);
                if (earlier == null || !partition.equals(earlier.partition(i))) {
                    checkAlone(partition, now);
                }
                if (earlier != null && earlier.id().equals(topic.id()) && !partition.equals(earlier.partition(i))) {
                    checkStep(earlier.partition(i), before, partition, now);
                }
            }
        }
    }

    private static void checkAlone(PartitionState partition, ShardState shard) {
        assertThat(partition.isr()).allMatch(id -> shard.brokers().get(id).alive());
        assertThat(partition.hasLeader())
                .as("%s", partition)
                .isEqualTo(partition.isr().contains(partition.leader()))
                .isEqualTo(!partition.isr().isEmpty());
        assertThat(partition.minIsr()).isBetween(1, partition.copies());
        if (partition.isr().size() >= partition.minIsr()) {
            assertThat(partition.eligible()).isEmpty();
        }
        assertThat(whole(partition).size() + partition.lastKnown().size()).isPositive();
    }

    private static void checkStep(PartitionState was, ShardState before, PartitionState is, ShardState now) {
        assertThat(is.version()).isGreaterThan(was.version());
        boolean newLeader = is.leader() != was.leader() || is.leaderIncarnation() != was.leaderIncarnation();
        assertThat(is.leaderEpoch()).isGreaterThanOrEqualTo(was.leaderEpoch() + (newLeader ? 1 : 0));
        List<Integer> stillWhole = whole(was).stream()
                .filter(id -> before.brokers()
                        .get(id)
                        .info()
                        .diskId()
                        .equals(now.brokers().get(id).info().diskId()))
                .toList();
        // A working leader may vouch for more replicas in this very write. Without one, none becomes whole.
        boolean nobodyVouches = !was.hasLeader()
                || !before.brokers().get(was.leader()).equals(now.brokers().get(was.leader()));
        boolean recovery = is.isr().size() == 1
                && is.eligible().isEmpty()
                && is.lastKnown().isEmpty()
                && stillWhole.stream()
                        .allMatch(id -> before.brokers().get(id).info().incarnation()
                                < now.brokers().get(id).info().incarnation());
        if (nobodyVouches && !recovery && is.version() == was.version() + 1) {
            assertThat(stillWhole).as("%s after %s", is, was).containsAll(whole(is));
        }
    }

    private static List<Integer> whole(PartitionState partition) {
        List<Integer> whole = new ArrayList<>(partition.isr());
        whole.addAll(partition.eligible());
        return whole;
    }

    private void assertHealed(TestBroker broker) {
        ClusterView view = broker.view();
        assertThat(broker.member.holdsLease()).isTrue();
        assertThat(view.brokers()).hasSize(BROKERS);
        assertThat(view.controllerId()).isNotNegative().isEqualTo(cluster.view().controllerId());
        assertThat(view.deletionOrders(broker.id)).isEmpty();
        assertThat(view.topics().stream().map(TopicState::name)).containsAll(acknowledgedTopics);
        assertThat(view.topics().stream().flatMap(topic -> topic.partitions().stream()))
                .allMatch(partition -> partition.isr().equals(partition.replicas()) && !partition.isMoving());
    }
}
