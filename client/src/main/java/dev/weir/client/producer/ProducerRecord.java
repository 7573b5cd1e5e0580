package dev.weir.client.producer;

import static java.util.Objects.requireNonNull;

import dev.weir.client.Header;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record to send.
 *
 * @param partition or {@link Partitioner#ANY}, to leave it to the partitioner
 * @param timestamp in milliseconds since 1970, or {@link #NOW}
 * @param value null deletes the key from a compacted topic
 */
public record ProducerRecord<K, V>(
        String topic,
        int partition,
        long timestamp,
        @Nullable K key,
        @Nullable V value,
        List<Header> headers) {
    public static final long NOW = -1;

    public ProducerRecord {
        requireNonNull(topic, "topic");
        if (partition < Partitioner.ANY || timestamp < NOW) {
            throw new IllegalArgumentException(
                    "Partition " + partition + " or timestamp " + timestamp + " is negative");
        }
        headers = List.copyOf(headers);
    }

    public static <K, V> ProducerRecord<K, V> of(String topic, @Nullable V value) {
        return of(topic, null, value);
    }

    public static <K, V> ProducerRecord<K, V> of(String topic, @Nullable K key, @Nullable V value) {
        return new ProducerRecord<>(topic, Partitioner.ANY, NOW, key, value, List.of());
    }

    public ProducerRecord<K, V> withPartition(int index) {
        return new ProducerRecord<>(topic, index, timestamp, key, value, headers);
    }

    public ProducerRecord<K, V> withTimestamp(Instant time) {
        return new ProducerRecord<>(topic, partition, time.toEpochMilli(), key, value, headers);
    }

    public ProducerRecord<K, V> withHeader(Header header) {
        List<Header> more = new ArrayList<>(headers);
        more.add(header);
        return new ProducerRecord<>(topic, partition, timestamp, key, value, more);
    }
}
