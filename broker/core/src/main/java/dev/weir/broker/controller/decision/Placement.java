package dev.weir.broker.controller.decision;

import java.util.List;

/** How many partitions to add, and where they go. */
public sealed interface Placement {
    int partitions();

    int copies();

    /** Left to the planner. */
    record Planned(int partitions, int copies) implements Placement {}

    /** Named by the user, for each partition in turn. */
    record Manual(List<List<Integer>> assignments, int copies) implements Placement {
        @Override
        public int partitions() {
            return assignments.size();
        }
    }
}
