package dev.weir.placement;

import dev.weir.placement.Broker.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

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
