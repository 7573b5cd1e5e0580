package dev.weir.client;

import dev.weir.protocol.ApiKey;
import dev.weir.protocol.TopicPartition;

/** Hears what a client does, on that client's event loop: once for a request or a batch, never for a record. */
public interface ClientMetrics {
    ClientMetrics NONE = new ClientMetrics() {};

    default void connectionOpened() {}

    /** Follows {@link #connectionOpened}. */
    default void connectionClosed() {}

    default void requestAnswered(ApiKey api, long nanos) {}

    /** Records were acknowledged. The bytes are those of their batch, as sent. */
    default void produced(String topic, int records, int bytes) {}

    default void produceRetried(String topic, int records) {}

    default void produceFailed(String topic, int records) {}

    /** The bytes that a producer holds have changed by this much. */
    default void bufferChanged(long bytes) {}

    default void fetched(String topic, int bytes) {}

    /** Records were given to a handler. */
    default void consumed(String topic, int records) {}

    /** How far a consumer is behind the end of a partition. */
    default void lag(String group, TopicPartition partition, long records) {}

    /** The consumer no longer reads the partition. */
    default void unassigned(String group, TopicPartition partition) {}

    default void rebalanced(String group) {}
}
