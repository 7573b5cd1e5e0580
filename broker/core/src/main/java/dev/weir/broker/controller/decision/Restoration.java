package dev.weir.broker.controller.decision;

import static dev.weir.broker.controller.decision.PartitionChange.without;

import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.History;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.broker.metadata.RetiredEpochs;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.TopicState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Rebuilds a shard from the copies that brokers saved. A broker saves a view before it acts on it, so the newest copy
 * among all of a partition's replicas is as good as the lost store. Where one is missing, the logs decide instead.
 */
public final class Restoration {
    /** Each is beyond what the lost part of a history can have used, yet leaves room for thousands of restores. */
    static final int EPOCH_JUMP = 100_000;

    static final long PRODUCER_ID_JUMP = 1L << 32;
    private static final long REVISION_JUMP = 1L << 32;

    private Restoration() {}

    /** The copies that no other copy follows, the highest revision first. More than one means a forked history. */
    public static List<ShardState> newest(Collection<ShardState> copies) {
        List<ShardState> newest = new ArrayList<>();
        copies.stream()
                .sorted(Comparator.comparingLong(copy -> -copy.history().revision()))
                .forEach(copy -> {
                    if (newest.stream().noneMatch(later -> later.follows(copy))) {
                        newest.add(copy);
                    }
                });
        return newest;
    }

    /** The brokers that may have saved and acted on something newer than this copy. */
    public static Set<Integer> witnesses(ShardState copy) {
        Set<Integer> witnesses = new TreeSet<>();
        copy.brokers().forEach((id, broker) -> {
            if (broker.alive()) {
                witnesses.add(id);
            }
        });
        for (TopicState topic : copy.topics().values()) {
            topic.partitions().forEach(partition -> witnesses.addAll(partition.replicas()));
        }
        return witnesses;
    }

    /**
     * The state to write. Its history begins afresh, above every copy's, so that every broker accepts it.
     *
     * @param copies as {@link #newest} gives them
     * @param leftOut the brokers that are not waited for
     * @param blank the brokers whose views are not among the copies: those left out, and those on a new disk
     */
    public static ShardState rebuild(
            String clusterId, List<ShardState> copies, Set<Integer> leftOut, Set<Integer> blank) {
        ShardState first = copies.getFirst();
        SortedMap<Integer, BrokerRecord> brokers = new TreeMap<>();
        Map<String, TopicState> topics = new HashMap<>();
        int epochFloor = 0;
        long nextProducerId = 0;
        for (ShardState copy : copies) {
            copy.brokers().forEach((id, broker) -> brokers.merge(id, broker, Restoration::laterRun));
            copy.topics().forEach((name, topic) -> topics.merge(name, topic, Restoration::mergeForks));
            epochFloor = Math.max(epochFloor, copy.retiredEpochs().aboveAll());
            nextProducerId = Math.max(nextProducerId, copy.nextProducerId());
        }
        brokers.replaceAll((id, broker) -> leftOut.contains(id) ? broker.withAlive(false) : broker);
        boolean forked = copies.size() > 1;
        topics.replaceAll((name, topic) -> new TopicState(
                name,
                topic.id(),
                topic.config(),
                topic.partitions().stream()
                        .map(partition -> forked || !Collections.disjoint(partition.replicas(), blank)
                                ? jump(inDoubt(partition, leftOut))
                                : jump(partition))
                        .toList()));
        List<PlacedReplica> orders = first.deletionOrders().stream()
                .filter(order -> !isInUse(order, topics))
                .toList();
        return new ShardState(
                clusterId,
                new History(first.history().revision() + REVISION_JUMP, List.of()),
                brokers,
                topics,
                orders,
                new RetiredEpochs(epochFloor + EPOCH_JUMP, List.of()),
                first.brokerSettings(),
                nextProducerId + PRODUCER_ID_JUMP);
    }

    private static BrokerRecord laterRun(BrokerRecord one, BrokerRecord other) {
        return other.info().incarnation() > one.info().incarnation() ? other : one;
    }

    /** Of two topics with one name, the first stays; brokers set the other's folders aside. */
    private static TopicState mergeForks(TopicState one, TopicState other) {
        if (!one.id().equals(other.id())) {
            return one;
        }
        List<PartitionState> partitions = new ArrayList<>(one.partitions());
        for (int index = 0; index < other.partitions().size(); index++) {
            PartitionState theirs = other.partitions().get(index);
            if (index == partitions.size()) {
                partitions.add(theirs);
            } else if (theirs.version() > partitions.get(index).version()) {
                partitions.set(index, theirs);
            }
        }
        return new TopicState(one.name(), one.id(), one.config(), partitions);
    }

    /** Nobody is known to be whole, so the longest log will be elected once every replica has reported. */
    private static PartitionState inDoubt(PartitionState partition, Set<Integer> leftOut) {
        List<Integer> reachable = without(partition.replicas(), leftOut);
        return new PartitionState(
                partition.replicas(),
                partition.generations(),
                List.of(),
                List.of(),
                PartitionState.NO_LEADER,
                -1,
                partition.leaderEpoch(),
                partition.version(),
                partition.minIsr(),
                partition.adding(),
                partition.removing(),
                reachable.isEmpty() ? partition.replicas() : reachable);
    }

    private static PartitionState jump(PartitionState partition) {
        return new PartitionState(
                partition.replicas(),
                partition.generations(),
                partition.isr(),
                partition.eligible(),
                partition.leader(),
                partition.leaderIncarnation(),
                partition.leaderEpoch() + EPOCH_JUMP,
                partition.version() + EPOCH_JUMP,
                partition.minIsr(),
                partition.adding(),
                partition.removing(),
                partition.lastKnown());
    }

    /** One fork may have ordered deleted what the other went on using. */
    private static boolean isInUse(PlacedReplica order, Map<String, TopicState> topics) {
        TopicState topic = topics.get(order.replica().topic());
        PartitionState partition =
                topic == null ? null : topic.partition(order.replica().partition());
        return topic != null
                && partition != null
                && partition.replicas().contains(order.brokerId())
                && PlacedReplica.of(topic, order.replica().partition(), order.brokerId())
                        .equals(order);
    }
}
