package dev.weir.bench;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Apache Kafka's Java client. */
final class ApacheContender implements Contender {
    private final Map<String, Object> settings;
    /** Counted by the producer's own thread, and read after that has ended. */
    private int acknowledged;

    ApacheContender(String servers, Map<String, Object> tuning) {
        settings = new HashMap<>(tuning);
        settings.put("bootstrap.servers", servers);
        settings.put("auto.offset.reset", "earliest");
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback counts.
    public void produce(String topic, int records, byte[] value) {
        acknowledged = 0;
        Callback count = (stored, failure) -> acknowledged += failure == null ? 1 : 0;
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (int i = 0; i < records; i++) {
                producer.send(new ProducerRecord<>(topic, value), count);
            }
        }
        if (acknowledged != records) {
            throw new IllegalStateException("Only " + acknowledged + " of " + records + " records were acknowledged");
        }
    }

    @Override
    public long consume(String topic, int records) {
        long bytes = 0;
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(IntStream.range(0, PARTITIONS)
                    .mapToObj(index -> new TopicPartition(topic, index))
                    .toList());
            for (int left = records; left > 0; ) {
                var polled = consumer.poll(Duration.ofMinutes(1));
                if (polled.isEmpty()) {
                    throw new IllegalStateException(left + " records never came");
                }
                for (var record : polled) {
                    bytes += record.value().length;
                }
                left -= polled.count();
            }
        }
        return bytes;
    }

    @Override
    public void close() {}
}
