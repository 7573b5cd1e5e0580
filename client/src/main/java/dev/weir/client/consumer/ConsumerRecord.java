package dev.weir.client.consumer;

import dev.weir.client.Header;
import dev.weir.protocol.TopicPartition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record that was read.
 *
 * @param timestamp in milliseconds since 1970
 */
public record ConsumerRecord<K, V>(
        TopicPartition topicPartition,
        long offset,
        long timestamp,
        @Nullable K key,
        @Nullable V value,
        List<Header> headers) {
    public String topic() {
        return topicPartition.topic();
    }

    public int partition() {
        return topicPartition.partition();
    }
}
