package dev.weir.placement;

import static dev.weir.placement.Choice.NONE;
import static dev.weir.placement.Choice.lowest;
import static dev.weir.placement.Holdings.IMPOSSIBLE;

import java.util.Arrays;

/**
 * Makes the brokers' counts as even as they can be, with the smallest plan that does so.
 *
 * <p>This is a minimum-cost flow. Handing over from the fullest broker to the emptiest does nearly all the work. What is
 * left, a chain through other brokers or a cheaper way to the same counts, shows as a negative cycle in a graph of the
 * brokers and one hub. Edges between brokers cost what their cheapest offer does. Edges from and to the hub cost the
 * change in the square of a broker's count, weighted to outweigh any chain of offers. With no such cycle, no better plan
 * exists.
 */
final class CountLeveller {
    private final Holdings holdings;
    private final int brokers;
    private final int hub;
    private final Choice choice;

    CountLeveller(Holdings holdings, int brokers, Choice choice) {
        this.holdings = holdings;
        this.brokers = brokers;
        this.hub = brokers;
        this.choice = choice;
    }

    /** With a {@code maxCost} of 0 it only revises what the plan changes already. */
    void level(int[] partitions, int maxCost) {
        handOverDirectly(new Offers(holdings, brokers, partitions, maxCost));
        boolean improved = true;
        while (improved) {
            Offers offers = new Offers(holdings, brokers, partitions, maxCost);
            improved = handOverDirectly(offers);
            for (int[] cycle = negativeCycle(offers); cycle.length > 0; cycle = negativeCycle(offers)) {
                while (follow(cycle, offers)) {
                    improved = true;
                }
            }
        }
    }

    private boolean handOverDirectly(Offers offers) {
        boolean[] spent = new boolean[brokers];
        boolean improved = false;
        while (true) {
            int from = choice.first(b -> !spent[b], lowest(b -> -holdings.count(b)));
            if (from == NONE) {
                return improved;
            }
            int to = choice.first(
                    b -> holdings.count(b) + 2 <= holdings.count(from),
                    lowest(holdings::count),
                    b -> offers.lowestCost(from, b) != IMPOSSIBLE);
            if (to == NONE) {
                spent[from] = true;
            } else {
                holdings.handOver(offers.find(from, to, offers.lowestCost(from, to)), from, to);
                improved = true;
            }
        }
    }

    private long edgeCost(int from, int to, Offers offers) {
        long weight = brokers + 1L;
        if (from == hub) {
            return to == hub ? Long.MAX_VALUE : weight * (1 - 2L * holdings.count(to));
        }
        if (to == hub) {
            return weight * (1 + 2L * holdings.count(from));
        }
        int cost = offers.lowestCost(from, to);
        return cost == IMPOSSIBLE ? Long.MAX_VALUE : cost;
    }

    /** Bellman-Ford, which stops as soon as its tree of best predecessors closes on itself. Empty if it never does. */
    private int[] negativeCycle(Offers offers) {
        long[] distance = new long[brokers + 1];
        int[] predecessor = new int[brokers + 1];
        boolean[] settled = new boolean[brokers + 1];
        Arrays.fill(predecessor, NONE);
        boolean shortened = true;
        while (shortened) {
            shortened = false;
            for (int from = hub; from >= 0; from--) {
                if (settled[from]) {
                    continue;
                }
                settled[from] = true;
                for (int to = 0; to <= hub; to++) {
                    long cost = edgeCost(from, to, offers);
                    if (cost != Long.MAX_VALUE && distance[from] + cost < distance[to]) {
                        distance[to] = distance[from] + cost;
                        predecessor[to] = from;
                        settled[to] = false;
                        shortened = true;
                    }
                }
            }
            int[] cycle = cycleIn(predecessor);
            if (cycle.length > 0) {
                return cycle;
            }
        }
        return new int[0];
    }

    /** Its nodes, each before its predecessor. */
    private static int[] cycleIn(int[] predecessor) {
        int[] reachedFrom = new int[predecessor.length];
        Arrays.fill(reachedFrom, NONE);
        for (int start = 0; start < predecessor.length; start++) {
            int node = start;
            while (node != NONE && reachedFrom[node] == NONE) {
                reachedFrom[node] = start;
                node = predecessor[node];
            }
            if (node != NONE && reachedFrom[node] == start) {
                int[] cycle = new int[predecessor.length];
                int length = 0;
                do {
                    cycle[length++] = node;
                    node = predecessor[node];
                } while (node != cycle[0]);
                return Arrays.copyOf(cycle, length);
            }
        }
        return new int[0];
    }

    /** Hands over once around the cycle, if that still gains something. */
    private boolean follow(int[] cycle, Offers offers) {
        long[] costs = new long[cycle.length];
        long total = 0;
        for (int i = 0; i < cycle.length; i++) {
            costs[i] = edgeCost(giver(cycle, i), cycle[i], offers);
            if (costs[i] == Long.MAX_VALUE) {
                return false;
            }
            total += costs[i];
        }
        if (total >= 0) {
            return false;
        }
        int[] handed = new int[cycle.length];
        Arrays.fill(handed, NONE);
        for (int i = 0; i < cycle.length; i++) {
            if (cycle[i] == hub || giver(cycle, i) == hub) {
                continue;
            }
            handed[i] = offers.find(giver(cycle, i), cycle[i], (int) costs[i]);
            if (handed[i] == NONE) {
                // An earlier step took the rack or the room that this one needed. The offer is now used up.
                takeBack(cycle, handed);
                return false;
            }
            holdings.handOver(handed[i], giver(cycle, i), cycle[i]);
        }
        return true;
    }

    private void takeBack(int[] cycle, int[] handed) {
        for (int i = cycle.length - 1; i >= 0; i--) {
            if (handed[i] != NONE) {
                holdings.handOver(handed[i], cycle[i], giver(cycle, i));
            }
        }
    }

    private static int giver(int[] cycle, int step) {
        return cycle[(step + 1) % cycle.length];
    }
}
