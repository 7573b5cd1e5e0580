package dev.weir.broker.metadata;

import java.util.UUID;

/**
 * One copy of a partition on this broker.
 *
 * @param generation rises each time the partition is assigned to this broker anew, so that an order to delete an old
 *     copy cannot hit its successor
 */
public record ReplicaId(String topic, UUID topicId, int partition, int generation) {
    /** Which of a broker's loops owns this partition. Neighbouring partitions get different loops. */
    public int loopIndex(int loops) {
        return Math.floorMod((long) topicId.hashCode() + partition, loops);
    }

    @Override
    public String toString() {
        return topic + "-" + partition;
    }
}
