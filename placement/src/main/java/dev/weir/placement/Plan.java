package dev.weir.placement;

import java.util.List;

/** What to change, in order of topic and partition. Partitions that stay as they are do not appear. */
public record Plan(List<Move> moves) {
    public Plan {
        moves = List.copyOf(moves);
    }

    /**
     * One partition's reassignment.
     *
     * @param target broker ids, the preferred leader first. It may be the same brokers in another order
     * @param crowded whether the target leaves out a rack that it should use, because no broker there can take a copy
     */
    public record Move(Partition partition, List<Integer> target, boolean crowded) {
        public Move {
            target = List.copyOf(target);
        }

        /** The brokers that must copy the partition. */
        public List<Integer> adding() {
            return target.stream()
                    .filter(broker -> !partition.replicas().contains(broker))
                    .toList();
        }
    }

    public long replicasToCopy() {
        return moves.stream().mapToLong(move -> move.adding().size()).sum();
    }

    public long bytesToCopy() {
        return moves.stream()
                .mapToLong(move -> move.adding().size() * move.partition().bytes())
                .sum();
    }
}
