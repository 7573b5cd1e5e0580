package dev.weir.placement;

import static dev.weir.placement.Choice.lowest;

/** Chooses who stands second in line, so that a dead broker's leaderships scatter over the others. */
final class Successors {
    private final int brokers;
    private final Choice choice;

    /** By leader, then by successor. A row appears when its leader does. */
    private final int[][] counts;

    Successors(int brokers, Choice choice) {
        this.brokers = brokers;
        this.choice = choice;
        counts = new int[brokers][0];
    }

    /** Moves into second place the follower that has stood behind this leader least often. */
    void arrange(int[] replicas) {
        if (replicas.length > 2) {
            int[] behindLeader = behind(replicas[0]);
            int successor = choice.first(
                    b -> b != replicas[0] && Choice.contains(replicas, replicas.length, b),
                    lowest(b -> behindLeader[b]));
            for (int i = 2; i < replicas.length; i++) {
                if (replicas[i] == successor) {
                    replicas[i] = replicas[1];
                    replicas[1] = successor;
                }
            }
        }
        count(replicas);
    }

    void count(int[] replicas) {
        if (replicas.length > 1) {
            behind(replicas[0])[replicas[1]]++;
        }
    }

    private int[] behind(int leader) {
        if (counts[leader].length == 0) {
            counts[leader] = new int[brokers];
        }
        return counts[leader];
    }
}
