package dev.weir.broker.group;

/**
 * Where a classic group is in its cycle.
 *
 * <pre>
 * EMPTY -> PREPARING_REBALANCE -> COMPLETING_REBALANCE -> STABLE
 *              ^-----------------------'--------------------'
 * </pre>
 *
 * From any state, the loss of the last member leads to EMPTY.
 */
enum ClassicState {
    EMPTY("Empty"),
    /** Waits for every member's JoinGroup. */
    PREPARING_REBALANCE("PreparingRebalance"),
    /** Waits for the leader's SyncGroup, and for its assignment to be committed. */
    COMPLETING_REBALANCE("CompletingRebalance"),
    STABLE("Stable");

    final String wireName;

    ClassicState(String wireName) {
        this.wireName = wireName;
    }
}
