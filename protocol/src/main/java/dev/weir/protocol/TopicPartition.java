package dev.weir.protocol;

import org.jspecify.annotations.Nullable;

/** A partition, by its topic's name. Ordered by topic, then by number. */
public record TopicPartition(String topic, int partition) implements Comparable<TopicPartition> {
    @Override
    public int compareTo(TopicPartition other) {
        int byTopic = topic.compareTo(other.topic);
        return byTopic != 0 ? byTopic : Integer.compare(partition, other.partition);
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof TopicPartition other && partition == other.partition && topic.equals(other.topic);
    }

    /** With the usual factor of 31, partition 31 of {@code t1} and partition 0 of {@code t2} would collide. */
    @Override
    public int hashCode() {
        return topic.hashCode() * 0x9E3779B9 + partition;
    }

    @Override
    public String toString() {
        return topic + "-" + partition;
    }
}
