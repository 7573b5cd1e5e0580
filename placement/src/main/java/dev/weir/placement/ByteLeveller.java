package dev.weir.placement;

import static dev.weir.placement.Choice.NONE;
import static dev.weir.placement.Choice.lowest;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Evens out bytes without disturbing the counts: the fullest broker gives the emptiest a large replica, and takes a
 * small one back unless it has more replicas. Partitions are known here by their rank in size.
 */
final class ByteLeveller {
    /** Brokers that differ by less than this share of the mean are even enough. */
    private static final double TOLERANCE = 0.05;

    /** A trade must shift at least one byte for this many that it copies, counting no less than a mean partition. */
    private static final int MAX_COPIED_PER_BYTE_GAINED = 20;

    private final Layout layout;
    private final Choice choice;
    private final int maxCost;
    private final int[] partitionAt;
    private final long[] sizeAt;
    private final long meanBytes;
    private final long meanPartitionBytes;

    /** By broker, the replicas that it may give. */
    private final BitSet[] held;

    /** By broker, those of them that the plan has put there, which cost nothing to send elsewhere. */
    private final BitSet[] arrived;

    /** With a {@code maxCost} of 0 it only revises what the plan changes already. */
    ByteLeveller(Layout layout, int[] bySize, Choice choice, int maxCost) {
        this.layout = layout;
        this.choice = choice;
        this.maxCost = maxCost;
        partitionAt = bySize;
        sizeAt = Arrays.stream(partitionAt)
                .mapToLong(p -> layout.partition(p).bytes())
                .toArray();
        meanBytes = (long) IntStream.range(0, layout.brokers())
                .filter(layout::isOpen)
                .mapToLong(layout::bytes)
                .average()
                .orElse(0);
        meanPartitionBytes = (long) Arrays.stream(sizeAt).average().orElse(0);
        held = new BitSet[layout.brokers()];
        arrived = new BitSet[layout.brokers()];
        Arrays.setAll(held, broker -> new BitSet());
        Arrays.setAll(arrived, broker -> new BitSet());
        for (int rank = 0; rank < partitionAt.length; rank++) {
            for (int broker : layout.replicas(partitionAt[rank])) {
                mark(rank, broker, true);
            }
        }
    }

    void level() {
        boolean improved = true;
        while (improved) {
            improved = sweep();
        }
    }

    /** Trades until each pair of brokers is even enough or has failed once. */
    private boolean sweep() {
        boolean[] spent = new boolean[layout.brokers()];
        boolean[][] failed = new boolean[layout.brokers()][layout.brokers()];
        boolean improved = false;
        while (true) {
            int full = choice.first(b -> layout.isOpen(b) && !spent[b], lowest(b -> -layout.bytes(b)));
            if (full == NONE) {
                return improved;
            }
            int empty = choice.first(
                    b -> layout.isOpen(b)
                            && !failed[full][b]
                            && layout.bytes(full) - layout.bytes(b) > (long) (meanBytes * TOLERANCE),
                    lowest(layout::bytes));
            if (empty == NONE) {
                spent[full] = true;
            } else if (trade(full, empty)) {
                improved = true;
            } else {
                failed[full][empty] = true;
            }
        }
    }

    private boolean trade(int full, int empty) {
        Trade trade = new Trade(full, empty);
        return (layout.replicaCount(full) > layout.replicaCount(empty) && trade.makeFor(NONE))
                || trade.makeForOneOf(arrived[empty])
                || trade.makeForOneOf(held[empty]);
    }

    /** The search for one trade between two brokers. */
    private final class Trade {
        private final int full;
        private final int empty;
        private final long gap;

        /** The bytes to shift: as many as close the gap without taking either broker far past the mean. */
        private final long aim;

        /** Gifts that turn out to be impossible are struck off, so that each is tried once. */
        private final BitSet gifts;

        Trade(int full, int empty) {
            this.full = full;
            this.empty = empty;
            gap = layout.bytes(full) - layout.bytes(empty);
            long toMean = Math.min(layout.bytes(full) - meanBytes, meanBytes - layout.bytes(empty));
            aim = Math.max(toMean, Math.min(gap / 2, (long) (meanBytes * TOLERANCE)));
            gifts = (BitSet) held[full].clone();
        }

        boolean makeForOneOf(BitSet returns) {
            int small = returns.nextSetBit(0);
            while (small >= 0) {
                if (!canMove(small, empty, full)) {
                    small = returns.nextSetBit(small + 1);
                    continue;
                }
                if (makeFor(small)) {
                    return true;
                }
                // A larger return can only help with a gift that was too large for this one.
                int tooLarge = gift(firstLargerThan(sizeAt[small] + aim), 1);
                if (tooLarge == NONE) {
                    return false;
                }
                small = returns.nextSetBit(firstLargerThan(Math.max(sizeAt[small], sizeAt[tooLarge] - gap)));
            }
            return false;
        }

        boolean makeFor(int small) {
            long back = small == NONE ? 0 : sizeAt[small];
            int above = firstLargerThan(back + aim);
            int under = gift(above - 1, -1);
            int over = gift(above, 1);
            int large = gain(under, back) >= gain(over, back) ? under : over;
            if (gain(large, back) == 0) {
                return false;
            }
            move(large, full, empty);
            if (small != NONE) {
                move(small, empty, full);
            }
            return true;
        }

        /** Half of what the gap would shrink by, or 0 if that is not worth a move. */
        private long gain(int large, long back) {
            if (large == NONE) {
                return 0;
            }
            long shift = sizeAt[large] - back;
            long gain = Math.min(shift, gap - shift);
            return gain > Math.max(sizeAt[large] + back, meanPartitionBytes) / MAX_COPIED_PER_BYTE_GAINED ? gain : 0;
        }

        /** The nearest possible gift, upwards or downwards from a rank. */
        private int gift(int from, int direction) {
            int rank = from;
            while (true) {
                rank = direction > 0 ? gifts.nextSetBit(rank) : gifts.previousSetBit(rank);
                if (rank < 0 || canMove(rank, full, empty)) {
                    return rank < 0 ? NONE : rank;
                }
                gifts.clear(rank);
            }
        }
    }

    private int firstLargerThan(long size) {
        int low = 0;
        int high = sizeAt.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sizeAt[middle] > size) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private boolean canMove(int rank, int from, int to) {
        int p = partitionAt[rank];
        return layout.canMove(p, from, to) && layout.extraCopies(p, from, to) <= maxCost;
    }

    private void move(int rank, int from, int to) {
        layout.move(partitionAt[rank], from, to);
        mark(rank, from, false);
        mark(rank, to, true);
    }

    private void mark(int rank, int broker, boolean holds) {
        int p = partitionAt[rank];
        boolean isNew = !layout.held(p, broker);
        held[broker].set(rank, holds && (isNew || maxCost > 0));
        arrived[broker].set(rank, holds && isNew);
    }
}
