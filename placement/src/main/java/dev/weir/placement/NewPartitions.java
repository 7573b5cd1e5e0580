package dev.weir.placement;

import static dev.weir.placement.Choice.lowest;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.ToIntFunction;

/**
 * Places one topic's new partitions in two steps: it settles how many leaderships and replicas each broker gets, then
 * deals them out in random company. Taking the emptiest brokers partition by partition would put the same ones together
 * every time, and a dead broker's work would fall on one neighbour.
 */
final class NewPartitions {
    private final List<Broker> brokers;
    private final int leaderCandidates;
    private final int partitions;
    private final int replicationFactor;
    private final Racks racks;
    private final Choice choice;

    // What is still to be dealt out. Leaderships count as replicas too.
    private final int[] leadersDue;
    private final int[] replicasDue;
    private final long[] rackReplicasDue;

    /** Only the first {@code leaderCandidates} brokers may lead. */
    NewPartitions(List<Broker> brokers, int leaderCandidates, int partitions, int replicationFactor, long seed) {
        this.brokers = brokers;
        this.leaderCandidates = leaderCandidates;
        this.partitions = partitions;
        this.replicationFactor = replicationFactor;
        racks = new Racks(brokers);
        choice = new Choice(brokers.size(), seed);
        leadersDue = new int[brokers.size()];
        replicasDue = new int[brokers.size()];
        rackReplicasDue = new long[racks.count()];
    }

    List<List<Integer>> place(Loads topic, Loads cluster) {
        share(perBroker(topic::leaders), perBroker(topic::replicas), cluster);
        Successors successors = new Successors(brokers.size(), choice);
        List<List<Integer>> assignments = new ArrayList<>(partitions);
        for (int i = 0; i < partitions; i++) {
            int[] replicas = deal();
            successors.arrange(replicas);
            assignments.add(Broker.ids(brokers, replicas));
        }
        return assignments;
    }

    private void share(int[] topicLeaders, int[] topicReplicas, Loads cluster) {
        int[] leaders = perBroker(cluster::leaders);
        int[] replicas = perBroker(cluster::replicas);
        IntBinaryOperator forLeader =
                lowest(b -> topicLeaders[b] + leadersDue[b], b -> topicReplicas[b], b -> leaders[b], b -> replicas[b]);
        for (int i = 0; i < partitions; i++) {
            int leader = choice.first(b -> b < leaderCandidates, forLeader);
            leadersDue[leader]++;
            owe(leader, 1);
        }

        // Racks fill layer by layer: none gets a second copy of every partition while another lacks its first.
        // The last key keeps room on the brokers that are next in line to lead.
        IntBinaryOperator forFollower = lowest(
                b -> rackReplicasDue[racks.of(b)] / partitions,
                b -> topicReplicas[b] + replicasDue[b],
                b -> replicas[b] + replicasDue[b],
                b -> -(leaders[b] + leadersDue[b]));
        for (long i = 0; i < (long) partitions * (replicationFactor - 1); i++) {
            owe(choice.first(b -> replicasDue[b] < partitions, forFollower), 1);
        }
    }

    /** Always serving whoever is owed most leaves nobody owed two copies of the last partition. */
    private int[] deal() {
        int[] replicas = new int[replicationFactor];
        replicas[0] = choice.first(b -> leadersDue[b] > 0, lowest(b -> -leadersDue[b], b -> -replicasDue[b]));
        leadersDue[replicas[0]]--;
        owe(replicas[0], -1);
        for (int i = 1; i < replicationFactor; i++) {
            int chosen = i;
            replicas[i] = choice.first(
                    b -> !Choice.contains(replicas, chosen, b),
                    lowest(
                            b -> racks.sharing(b, replicas, chosen),
                            b -> replicasDue[b] > leadersDue[b] ? 0 : 1,
                            b -> -rackReplicasDue[racks.of(b)],
                            b -> -replicasDue[b]));
            owe(replicas[i], -1);
        }
        return replicas;
    }

    private void owe(int broker, int replicas) {
        replicasDue[broker] += replicas;
        rackReplicasDue[racks.of(broker)] += replicas;
    }

    private int[] perBroker(ToIntFunction<Integer> countById) {
        return brokers.stream().map(Broker::id).mapToInt(countById).toArray();
    }
}
