package dev.weir.placement;

import static dev.weir.placement.Choice.NONE;

import java.util.Arrays;

/**
 * Finds a partition that one broker can hand to another at a given cost. Each pair of brokers looks at each offer once,
 * so an offer that becomes possible later is missed until a new {@code Offers} is made. None that it gives is stale.
 */
final class Offers {
    static final int LOWEST_COST = -1;

    private static final double GOLDEN_RATIO = 0.618_033_988_75;
    private static final Row EMPTY = new Row();

    private static final class Row {
        int[] partitions = new int[0];
        int size;

        void add(int p) {
            if (size == partitions.length) {
                partitions = Arrays.copyOf(partitions, 4 + size * 2);
            }
            partitions[size++] = p;
        }
    }

    private final Holdings holdings;
    private final int brokers;
    private final int maxCost;

    // By cost, then by giver or by pair. A pair reads its own row first, then its giver's.
    private final Row[][] toAnyone;
    private final Row[][] toOne;
    private final int[][] passedOver;

    /** Offers come up in the order of {@code partitions}. */
    Offers(Holdings holdings, int brokers, int[] partitions, int maxCost) {
        this.holdings = holdings;
        this.brokers = brokers;
        this.maxCost = maxCost;
        int costs = maxCost - LOWEST_COST + 1;
        toAnyone = new Row[costs][brokers];
        toOne = new Row[costs][brokers * brokers];
        passedOver = new int[costs][brokers * brokers];
        for (int cost = 0; cost < costs; cost++) {
            Arrays.fill(toAnyone[cost], EMPTY);
            Arrays.fill(toOne[cost], EMPTY);
        }
        for (int p : partitions) {
            holdings.offer(p, this);
        }
    }

    void toAnyone(int p, int from, int cost) {
        add(toAnyone, cost, from, p);
    }

    void toOne(int p, int from, int to) {
        add(toOne, holdings.cost(p, from, to), from * brokers + to, p);
    }

    private void add(Row[][] rows, int cost, int place, int p) {
        if (cost <= maxCost) {
            Row[] ofCost = rows[cost - LOWEST_COST];
            if (ofCost[place].size == 0) {
                ofCost[place] = new Row();
            }
            ofCost[place].add(p);
        }
    }

    /** The lowest cost at which there is an offer, or {@link Holdings#IMPOSSIBLE}. */
    int lowestCost(int from, int to) {
        for (int cost = LOWEST_COST; cost <= maxCost && from != to; cost++) {
            if (find(from, to, cost) != NONE) {
                return cost;
            }
        }
        return Holdings.IMPOSSIBLE;
    }

    /** A partition, or {@link Choice#NONE}. */
    int find(int from, int to, int cost) {
        int pair = from * brokers + to;
        Row own = toOne[cost - LOWEST_COST][pair];
        Row shared = toAnyone[cost - LOWEST_COST][from];
        int[] passed = passedOver[cost - LOWEST_COST];
        // Each giver starts somewhere else, or all would give away the same partitions.
        int start = (int) (from * GOLDEN_RATIO % 1 * shared.size);
        for (; passed[pair] < own.size + shared.size; passed[pair]++) {
            int next = passed[pair];
            int p = next < own.size ? own.partitions[next] : shared.partitions[(start + next - own.size) % shared.size];
            if (holdings.cost(p, from, to) == cost) {
                return p;
            }
        }
        return NONE;
    }
}
