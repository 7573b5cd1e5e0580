package dev.weir.client.producer;

import org.jspecify.annotations.Nullable;

/** Chooses the partition of a record that names none. It runs on the producer's event loop. */
@FunctionalInterface
public interface Partitioner {
    /** Leaves the choice to the producer, which fills one batch at a time and avoids partitions without a leader. */
    int ANY = -1;

    /** Puts a key where Apache Kafka's Java client puts it, and a record without a key anywhere. */
    Partitioner DEFAULT =
            (topic, key, value, partitions) -> key == null ? ANY : (Murmur2.hash(key) & Integer.MAX_VALUE) % partitions;

    /** Returns a number below {@code partitions}, or {@link #ANY}. */
    int partition(String topic, byte @Nullable [] key, byte @Nullable [] value, int partitions);
}
