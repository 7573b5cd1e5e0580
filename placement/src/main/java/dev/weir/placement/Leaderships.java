package dev.weir.placement;

/** Preferred leaderships as holdings. A plan grows by each partition whose leader changes. */
final class Leaderships implements Holdings {
    private final Layout layout;
    private final int[] counts;

    /** Each leader that still has its replica starts out as leader. Otherwise an open broker does, if there is one. */
    Leaderships(Layout layout) {
        this.layout = layout;
        counts = new int[layout.brokers()];
        for (int p = 0; p < layout.partitions(); p++) {
            layout.makeLeader(p, firstLeader(p));
            counts[layout.replicas(p)[0]]++;
        }
    }

    private int firstLeader(int p) {
        int best = layout.replicas(p)[0];
        for (int broker : layout.replicas(p)) {
            if (broker == layout.originalReplicas(p)[0]) {
                return broker;
            }
            if (layout.isOpen(broker) && !layout.isOpen(best)) {
                best = broker;
            }
        }
        return best;
    }

    @Override
    public int count(int broker) {
        return counts[broker];
    }

    @Override
    public int cost(int p, int from, int to) {
        if (layout.replicas(p)[0] != from || !layout.holds(p, to) || !layout.isOpen(from) || !layout.isOpen(to)) {
            return IMPOSSIBLE;
        }
        int original = layout.originalReplicas(p)[0];
        return (to == original ? 0 : 1) - (from == original ? 0 : 1);
    }

    @Override
    public void handOver(int p, int from, int to) {
        layout.makeLeader(p, to);
        counts[from]--;
        counts[to]++;
    }

    @Override
    public void offer(int p, Offers offers) {
        int[] replicas = layout.replicas(p);
        for (int i = 1; i < replicas.length; i++) {
            offers.toOne(p, replicas[0], replicas[i]);
        }
    }
}
