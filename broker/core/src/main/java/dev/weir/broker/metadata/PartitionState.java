package dev.weir.broker.metadata;

import java.util.List;

/**
 * What the controller last committed about a partition. Every list of brokers is in the order of {@code replicas}.
 *
 * @param replicas broker ids, the preferred leader first; during a move, the old and the new together
 * @param generations each replica's {@link ReplicaId#generation()}, in the same order
 * @param eligible replicas outside the ISR that still hold every committed record (KIP-966)
 * @param leaderIncarnation the only run of the leader that may act on this epoch; -1 if there is no leader
 * @param version rises with every change, and is what a proposed change must name
 * @param minIsr the effective minimum, below which the high watermark stands still
 * @param lastKnown replicas that were in sync or eligible until they came back without all their data
 */
public record PartitionState(
        List<Integer> replicas,
        List<Integer> generations,
        List<Integer> isr,
        List<Integer> eligible,
        int leader,
        long leaderIncarnation,
        int leaderEpoch,
        int version,
        int minIsr,
        List<Integer> adding,
        List<Integer> removing,
        List<Integer> lastKnown) {

    public static final int NO_LEADER = -1;

    /** A partition none of whose replicas has lost data. */
    public PartitionState(
            List<Integer> replicas,
            List<Integer> generations,
            List<Integer> isr,
            List<Integer> eligible,
            int leader,
            long leaderIncarnation,
            int leaderEpoch,
            int version,
            int minIsr,
            List<Integer> adding,
            List<Integer> removing) {
        this(
                replicas,
                generations,
                isr,
                eligible,
                leader,
                leaderIncarnation,
                leaderEpoch,
                version,
                minIsr,
                adding,
                removing,
                List.of());
    }

    public boolean hasLeader() {
        return leader != NO_LEADER;
    }

    public boolean isMoving() {
        return !adding.isEmpty() || !removing.isEmpty();
    }

    /** The replication factor. A move changes it only when it completes. */
    public int copies() {
        return replicas.size() - adding.size();
    }
}
