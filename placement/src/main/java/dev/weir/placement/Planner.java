package dev.weir.placement;

import dev.weir.placement.Broker.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Decides where replicas go, among one set of brokers. An assignment is a list of broker ids, the preferred leader
 * first. Immutable, so any thread may use it.
 */
public final class Planner {
    private final List<Broker> brokers;

    public Planner(Collection<Broker> brokers) {
        this.brokers =
                brokers.stream().sorted(Comparator.comparingInt(Broker::id)).toList();
        Set<Integer> ids = new HashSet<>();
        for (Broker broker : this.brokers) {
            if (!ids.add(broker.id())) {
                throw new IllegalArgumentException("Broker " + broker.id() + " is listed twice");
            }
        }
    }

    /**
     * Assigns new partitions of a topic, keeping racks apart and evening out first the topic's own leaders and replicas,
     * then the cluster's. The cost depends on the topic and the brokers, not on how many partitions the cluster has.
     *
     * @param existing the assignments that the topic has already; empty for a new topic
     * @param cluster the totals of all topics. It is only read: add the result to it before placing another topic
     * @return one assignment for each new partition
     * @throws PlacementException if too few brokers can take a replica
     */
    public List<List<Integer>> place(
            String topic, List<List<Integer>> existing, int newPartitions, int replicationFactor, Loads cluster) {
        if (newPartitions < 1 || replicationFactor < 1) {
            throw new PlacementException("Partitions and replication factor must be at least 1, but are "
                    + newPartitions + " and " + replicationFactor);
        }
        List<Broker> candidates = new ArrayList<>();
        List<Broker> lastResort = new ArrayList<>();
        for (Broker broker : brokers) {
            if (broker.state() == State.OPEN && broker.freeBytes() > 0) {
                candidates.add(broker);
            } else if (broker.state() == State.OPEN || broker.state() == State.DOWN) {
                lastResort.add(broker);
            }
        }
        int leaderCandidates = candidates.size();
        if (leaderCandidates + lastResort.size() < replicationFactor) {
            throw new PlacementException("Replication factor " + replicationFactor
                    + " is more than the number of brokers that take replicas, "
                    + (leaderCandidates + lastResort.size()));
        }
        if (leaderCandidates == 0) {
            throw new PlacementException("No broker can lead a new partition: each is down, cordoned or full");
        }
        while (candidates.size() < replicationFactor) {
            candidates.add(takeLeastCrowded(lastResort, candidates, cluster));
        }

        Loads topicLoads = new Loads();
        existing.forEach(topicLoads::add);
        long seed = (long) topic.hashCode() << 32 | existing.size();
        return new NewPartitions(candidates, leaderCandidates, newPartitions, replicationFactor, seed)
                .place(topicLoads, cluster);
    }

    /**
     * Moves the replicas of draining brokers, and nothing else, to where they best even out the cluster.
     *
     * @param partitions all of the cluster's
     * @throws PlacementException if a replica has nowhere to go
     */
    public Plan drain(Collection<Partition> partitions) {
        return plan(partitions, partition -> OptionalInt.of(partition.replicas().size()), false);
    }

    /**
     * Gives some topics a new replication factor, copying no more than that takes and changing no other topic.
     *
     * @param partitions all of the cluster's
     * @throws PlacementException if a topic is unknown, or a replica has nowhere to go
     */
    public Plan changeReplicationFactor(Collection<Partition> partitions, Map<String, Integer> factorByTopic) {
        Set<String> topics = partitions.stream().map(Partition::topic).collect(Collectors.toSet());
        factorByTopic.forEach((topic, factor) -> {
            if (!topics.contains(topic)) {
                throw new PlacementException("There is no topic " + topic);
            }
            if (factor < 1) {
                throw new PlacementException(
                        "The replication factor of " + topic + " must be at least 1, not " + factor);
            }
        });
        return plan(
                partitions,
                partition -> {
                    Integer factor = factorByTopic.get(partition.topic());
                    return factor == null ? OptionalInt.empty() : OptionalInt.of(factor);
                },
                false);
    }

    /**
     * Drains, moves replicas that share a rack apart, and evens out the open brokers' replicas, bytes and leaders.
     *
     * @param partitions all of the cluster's
     * @throws PlacementException if a draining broker's replica has nowhere to go
     */
    public Plan rebalance(Collection<Partition> partitions) {
        return plan(partitions, partition -> OptionalInt.of(partition.replicas().size()), true);
    }

    /** A partition without a wanted factor is left alone. */
    private Plan plan(
            Collection<Partition> partitions, Function<Partition, OptionalInt> wantedFactor, boolean rebalance) {
        Layout layout = new Layout(brokers, partitions);
        Choice choice = new Choice(brokers.size(), partitions.size());
        Repairs repairs = new Repairs(layout, choice);
        int[] bySize = layout.bySize();
        // The largest go first, while there is still room for them.
        for (int i = bySize.length - 1; i >= 0; i--) {
            int p = bySize[i];
            wantedFactor.apply(layout.partition(p)).ifPresent(factor -> repairs.resize(p, factor));
        }
        for (int i = bySize.length - 1; i >= 0 && rebalance; i--) {
            repairs.spreadOverRacks(bySize[i]);
        }

        int maxCost = rebalance ? 1 : 0;
        int[] interleaved = layout.interleaved();
        new CountLeveller(new Replicas(layout), brokers.size(), choice).level(interleaved, maxCost);
        new ByteLeveller(layout, bySize, choice, maxCost).level();
        new CountLeveller(new Leaderships(layout), brokers.size(), choice).level(interleaved, maxCost);
        return layout.toPlan(choice);
    }

    private static Broker takeLeastCrowded(List<Broker> spare, List<Broker> taken, Loads cluster) {
        Broker best = spare.stream()
                .min(Comparator.<Broker>comparingLong(broker -> taken.stream()
                                .filter(other ->
                                        other.rack() != null && other.rack().equals(broker.rack()))
                                .count())
                        .thenComparingInt(broker -> cluster.replicas(broker.id())))
                .orElseThrow();
        spare.remove(best);
        return best;
    }
}
