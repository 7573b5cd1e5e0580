package dev.weir.client.admin;

import java.util.Map;

/**
 * A topic to create.
 *
 * @param partitions or {@link #DEFAULT}
 * @param replicationFactor or {@link #DEFAULT}
 */
public record NewTopic(String name, int partitions, int replicationFactor, Map<String, String> config) {
    /** Leaves the choice to the cluster. */
    public static final int DEFAULT = -1;

    public NewTopic {
        if (replicationFactor != (short) replicationFactor) {
            throw new IllegalArgumentException("No cluster can keep " + replicationFactor + " copies");
        }
        config = Map.copyOf(config);
    }

    public NewTopic(String name, int partitions) {
        this(name, partitions, DEFAULT, Map.of());
    }
}
