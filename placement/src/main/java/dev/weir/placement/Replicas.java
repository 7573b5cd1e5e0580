package dev.weir.placement;

/** Replicas as holdings. A plan grows by each one that must be copied. */
final class Replicas implements Holdings {
    private final Layout layout;

    Replicas(Layout layout) {
        this.layout = layout;
    }

    @Override
    public int count(int broker) {
        return layout.replicaCount(broker);
    }

    @Override
    public int cost(int p, int from, int to) {
        return layout.canMove(p, from, to) ? layout.extraCopies(p, from, to) : IMPOSSIBLE;
    }

    @Override
    public void handOver(int p, int from, int to) {
        layout.move(p, from, to);
    }

    @Override
    public void offer(int p, Offers offers) {
        for (int from : layout.replicas(p)) {
            offers.toAnyone(p, from, layout.held(p, from) ? 1 : 0);
            for (int former : layout.originalReplicas(p)) {
                if (!layout.holds(p, former)) {
                    offers.toOne(p, from, former);
                }
            }
        }
    }
}
