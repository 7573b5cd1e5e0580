package dev.weir.broker.replication;

import org.jspecify.annotations.Nullable;

/**
 * What a leader knows of one other replica, during one epoch. It belongs to the partition's loop.
 *
 * <p>Lag is measured without a clock on the way of a record. Each tick sets a target, the leader's end offset, unless
 * the last is still to be reached. The lag is the age of the newest target that was reached.
 */
final class Follower {
    /** A follower that lags by no more than this is given the chance to reach the high watermark. */
    private static final int JOINING_TICKS = 4;

    final int brokerId;
    final int generation;

    /** In the committed ISR. */
    boolean member;

    /** Outside it, but named by a proposal that may be committed. */
    boolean proposed;

    /** Outside it and close behind. The watermark waits, or under steady load it would never be caught. */
    boolean joining;

    @Nullable
    Feed feed;

    long incarnation = -1;
    long startOffset = -1;
    long durableOffset = -1;

    private long targetOffset;
    private int targetAgeTicks;
    private int lagTicks;

    Follower(int brokerId, int generation) {
        this.brokerId = brokerId;
        this.generation = generation;
    }

    boolean holdsWatermark() {
        return member || proposed || joining;
    }

    int lagTicks() {
        return lagTicks;
    }

    void aimAt(long endOffset) {
        targetOffset = endOffset;
        targetAgeTicks = 0;
    }

    void caughtUp(long endOffset) {
        aimAt(endOffset);
        lagTicks = 0;
    }

    void tick(long endOffset, boolean mayJoin) {
        boolean reachedTarget = durableOffset >= targetOffset;
        if (durableOffset >= endOffset) {
            caughtUp(endOffset);
        } else if (reachedTarget) {
            lagTicks = targetAgeTicks + 1;
            aimAt(endOffset);
        } else {
            lagTicks++;
            targetAgeTicks++;
        }
        joining = !member && mayJoin && (joining || reachedTarget) && lagTicks <= JOINING_TICKS;
    }
}
