package dev.weir.client.producer;

/**
 * Where a record was stored.
 *
 * @param offset -1 with {@code acks=0}
 * @param timestamp the broker's, if the topic uses that
 */
public record RecordMetadata(String topic, int partition, long offset, long timestamp) {}
