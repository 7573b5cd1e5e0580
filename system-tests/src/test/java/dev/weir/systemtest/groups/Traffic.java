package dev.weir.systemtest.groups;

import dev.weir.systemtest.fixture.Bootstrap;
import dev.weir.systemtest.fixture.Shared;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** Records and offsets for the tests of groups. */
final class Traffic {
    private Traffic() {}

    /** Writes five distinct values to each partition, and returns them all. */
    static List<String> produce(Bootstrap brokers, String topic, int partitions) {
        String prefix = Shared.uniqueName("value");
        List<String> values = new ArrayList<>();
        try (var producer = brokers.producer()) {
            for (int i = 0; i < 5 * partitions; i++) {
                values.add(prefix + "." + i);
                var _ = producer.send(new ProducerRecord<>(topic, i % partitions, null, values.getLast()));
            }
        }
        return values;
    }

    static void commit(Admin admin, String group, String topic, long offset) throws Exception {
        admin.alterConsumerGroupOffsets(group, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset)))
                .all()
                .get();
    }

    static List<Long> committed(Admin admin, String group) throws Exception {
        return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().values().stream()
                .map(OffsetAndMetadata::offset)
                .toList();
    }

    static List<String> readBy(RunningConsumer... consumers) {
        return Stream.of(consumers)
                .flatMap(consumer -> consumer.values().stream())
                .toList();
    }
}
