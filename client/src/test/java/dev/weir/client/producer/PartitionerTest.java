package dev.weir.client.producer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

class PartitionerTest {
    @Test
    void agreesWithApacheKafkaOnKeysOfEveryLength() {
        var random = new Random(1);
        for (int i = 0; i < 10_000; i++) {
            byte[] key = new byte[i % 70];
            random.nextBytes(key);
            int partitions = 1 + random.nextInt(1000);

            assertThat(Partitioner.DEFAULT.partition("topic", key, null, partitions))
                    .isEqualTo(Utils.toPositive(Utils.murmur2(key)) % partitions);
        }
    }
}
