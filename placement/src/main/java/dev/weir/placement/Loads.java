package dev.weir.placement;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How many replicas and preferred leaderships each broker has. Its owner keeps it up to date, on one thread. */
public final class Loads {
    private final Map<Integer, Integer> replicas = new HashMap<>();
    private final Map<Integer, Integer> leaders = new HashMap<>();

    /** Counts a partition, given its replicas with the preferred leader first. */
    public void add(List<Integer> assignment) {
        count(assignment, 1);
    }

    /** Adds totals that were counted elsewhere. */
    public void add(int brokerId, int replicaCount, int leaderCount) {
        replicas.merge(brokerId, replicaCount, Integer::sum);
        leaders.merge(brokerId, leaderCount, Integer::sum);
    }

    public void remove(List<Integer> assignment) {
        count(assignment, -1);
    }

    public int replicas(int brokerId) {
        return replicas.getOrDefault(brokerId, 0);
    }

    public int leaders(int brokerId) {
        return leaders.getOrDefault(brokerId, 0);
    }

    private void count(List<Integer> assignment, int change) {
        for (int i = 0; i < assignment.size(); i++) {
            add(assignment.get(i), change, i == 0 ? change : 0);
        }
    }
}
