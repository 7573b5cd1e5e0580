package dev.weir.placement;

import java.util.SplittableRandom;
import java.util.function.IntBinaryOperator;
import java.util.function.IntPredicate;

/** Picks the best of some brokers. Ties fall at random, which keeps brokers from forming fixed groups. */
final class Choice {
    static final int NONE = -1;

    private final int brokers;
    private final SplittableRandom random;

    Choice(int brokers, long seed) {
        this.brokers = brokers;
        this.random = new SplittableRandom(seed);
    }

    /** The allowed broker that the order puts first, or {@link #NONE}. */
    int first(IntPredicate allowed, IntBinaryOperator order) {
        return first(allowed, order, broker -> true);
    }

    /** The same, with a costly test that is put only to brokers that would otherwise be in the lead. */
    int first(IntPredicate allowed, IntBinaryOperator order, IntPredicate confirmed) {
        int best = NONE;
        int ties = 0;
        for (int broker = 0; broker < brokers; broker++) {
            if (!allowed.test(broker)) {
                continue;
            }
            int comparison = best == NONE ? -1 : order.applyAsInt(broker, best);
            if (comparison > 0 || !confirmed.test(broker)) {
                continue;
            }
            if (comparison < 0) {
                best = broker;
                ties = 1;
            } else if (random.nextInt(++ties) == 0) {
                best = broker;
            }
        }
        return best;
    }

    /** An order that prefers the lowest first key, then the lowest second key, and so on. */
    static IntBinaryOperator lowest(Key... keys) {
        return (one, other) -> {
            for (Key key : keys) {
                int comparison = Long.compare(key.of(one), key.of(other));
                if (comparison != 0) {
                    return comparison;
                }
            }
            return 0;
        };
    }

    static boolean contains(int[] replicas, int length, int broker) {
        for (int i = 0; i < length; i++) {
            if (replicas[i] == broker) {
                return true;
            }
        }
        return false;
    }

    interface Key {
        long of(int broker);
    }
}
