package dev.weir.broker.metadata;

import java.util.List;

/**
 * What the controller last committed about a partition.
 *
 * @param replicas broker ids, the preferred leader first; during a move, the old and the new together
 * @param generations each replica's {@link ReplicaId#generation()}, in the same order
 * @param eligible replicas outside the ISR that still hold every committed record (KIP-966)
 * @param leaderIncarnation the only run of the leader that may act on this epoch
 * @param version rises with every change, and is what a proposed change must name
 * @param minIsr the effective minimum, below which the high watermark stands still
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
        List<Integer> removing) {

    public static final int NO_LEADER = -1;
}
