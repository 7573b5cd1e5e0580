package dev.weir.placement;

import java.util.List;

/**
 * A partition as it is placed now.
 *
 * @param replicas broker ids, the preferred leader first
 * @param bytes the size of one copy
 */
public record Partition(String topic, int index, List<Integer> replicas, long bytes) {
    public Partition {
        replicas = List.copyOf(replicas);
    }

    /** As Kafka's tools write it: {@code orders-3}. */
    public String name() {
        return topic + "-" + index;
    }
}
