package dev.weir.client.admin;

import java.util.List;

/** A partition's move in progress. Its replicas include those that come and those that go. */
public record Reassignment(List<Integer> replicas, List<Integer> adding, List<Integer> removing) {
    /** The replicas that it will have in the end. */
    public List<Integer> target() {
        return replicas.stream().filter(broker -> !removing.contains(broker)).toList();
    }
}
