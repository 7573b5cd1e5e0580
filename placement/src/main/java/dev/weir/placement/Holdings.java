package dev.weir.placement;

/** Something that brokers hold one of for each of some partitions, and can hand to each other. */
interface Holdings {
    int IMPOSSIBLE = Integer.MAX_VALUE;

    int count(int broker);

    /** By how much this hand-over would grow the plan: -1, 0 or 1. Or {@link #IMPOSSIBLE}. */
    int cost(int p, int from, int to);

    void handOver(int p, int from, int to);

    /** Lists at least every hand-over of this partition that is possible now. */
    void offer(int p, Offers offers);
}
