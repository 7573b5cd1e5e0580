package dev.weir.broker.simulation;

import dev.weir.broker.controller.Requests;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.replication.Partition;
import dev.weir.protocol.Request;
import dev.weir.protocol.message.AlterPartitionReassignmentsRequest;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableTopic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jboss.logging.Logger;

/** What users do to a simulated cluster: they write, and they create, move, trim and delete topics. */
final class Workload {
    private static final Logger LOG = Logger.getLogger(Workload.class);
    private static final List<String> TOPICS = List.of("topic-a", "topic-b");

    private final World world;
    private final int fewestCopies;
    private final List<Producer> producers = new ArrayList<>();
    private int producersMade;
    private boolean stopped;

    /** @param fewestCopies three where the faults may destroy a copy */
    Workload(World world, int fewestCopies) {
        this.world = world;
        this.fewestCopies = fewestCopies;
    }

    void createTopics() {
        TOPICS.forEach(name -> world.create(newTopic(name)));
    }

    /** Bursts and pauses, so that faults meet both busy and idle partitions. */
    void keepWriting(int meanPauseMs) {
        if (stopped) {
            return;
        }
        findPartitions();
        if (!producers.isEmpty()) {
            world.anyOf(producers).produce();
        }
        RandomGenerator random = world.random();
        long pauseNanos = random.nextLong(random.nextBoolean() ? 2_000_000 : meanPauseMs * 4_000_000L);
        world.simulation.at(world.simulation.nowNanos() + pauseNanos, () -> keepWriting(meanPauseMs));
    }

    void stop() {
        stopped = true;
    }

    /** One batch from each producer, now. */
    void writeEverywhere() {
        findPartitions();
        producers.forEach(Producer::produce);
    }

    boolean isDone() {
        return producers.stream().allMatch(Producer::isDone);
    }

    void changeSomething() {
        String name = world.anyOf(TOPICS);
        TopicState topic = world.storedTopic(name);
        if (topic == null) {
            ask(Requests.create(newTopic(name)));
            return;
        }
        int index = world.random().nextInt(topic.partitions().size());
        switch (world.random().nextInt(12)) {
            case 0 -> ask(Requests.delete(name));
            case 1, 2 -> ask(move(name, index, null));
            case 3, 4 -> ask(Requests.elect(Requests.PREFERRED, name, index));
            case 5 -> ask(Requests.set(Requests.TOPIC, name, "min.insync.replicas", minimumInSync()));
            case 6, 7 -> deleteRecords(topic, index);
            default -> ask(move(name, index, anyBrokers(copies())));
        }
    }

    private void ask(Request request) {
        LOG.debugf("An operator sends %s", request);
        world.administer(request);
    }

    private void deleteRecords(TopicState topic, int index) {
        PartitionState state = topic.partition(index);
        BrokerRun run = state.hasLeader() ? world.machine(state.leader()).run : null;
        Witness witness = run == null ? null : run.witness(topic, index);
        if (witness == null) {
            return;
        }
        Partition partition = witness.partition();
        partition.loop().execute(() -> {
            long limit = partition.highWatermark();
            for (Producer producer : producers) {
                if (producer.topic.id().equals(topic.id()) && producer.index == index) {
                    limit = Math.min(limit, producer.lowestUnansweredOffset());
                }
            }
            long offset = world.random().nextBoolean() ? limit : world.random().nextLong(limit + 1);
            LOG.debugf("An operator deletes %s before offset %d", partition.id(), offset);
            world.invariants.ledger(partition.id()).onDeletionAsked(offset);
            partition.deleteRecordsBefore(offset);
        });
    }

    private void findPartitions() {
        for (String name : TOPICS) {
            TopicState topic = world.storedTopic(name);
            producers.removeIf(producer -> producer.topic.name().equals(name)
                    && (topic == null || !topic.id().equals(producer.topic.id())));
            if (topic != null
                    && producers.stream()
                            .noneMatch(producer -> producer.topic.name().equals(name))) {
                for (int index = 0; index < topic.partitions().size(); index++) {
                    producers.add(new Producer(world, producersMade++, topic, index, true));
                    producers.add(new Producer(
                            world, producersMade++, topic, index, world.random().nextBoolean()));
                }
            }
        }
    }

    private CreatableTopic newTopic(String name) {
        CreatableTopic topic = Requests.topic(name, 1 + world.random().nextInt(2), copies());
        String segmentBytes = world.anyOf(List.of("1024", "8192", "1048576"));
        return Requests.with(topic, "internal.segment.bytes", segmentBytes);
    }

    private int copies() {
        return world.random().nextInt(3) > 0 ? 3 : world.random().nextInt(fewestCopies, world.machines.size() + 1);
    }

    private String minimumInSync() {
        return Integer.toString(world.random().nextInt(Math.min(fewestCopies, 2), 4));
    }

    private int[] anyBrokers(int count) {
        List<Machine> shuffled = new ArrayList<>(world.machines);
        Collections.shuffle(shuffled, world.random());
        return shuffled.stream().limit(count).mapToInt(machine -> machine.id).toArray();
    }

    /** With a null target, cancels. */
    private static Request move(String topic, int index, int[] target) {
        AlterPartitionReassignmentsRequest request = Requests.move(topic, target);
        request.topics.getFirst().partitions.getFirst().partitionIndex(index);
        return request;
    }
}
