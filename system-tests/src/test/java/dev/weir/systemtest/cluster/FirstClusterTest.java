package dev.weir.systemtest.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Bootstrap;
import dev.weir.systemtest.fixture.KafkaTool;
import dev.weir.systemtest.fixture.WeirCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** What someone does on their first day with a cluster, with Apache Kafka's tools. */
class FirstClusterTest {
    private static final String TOPIC = "myFirstTopic";

    @Test
    void aTopicThatIsRaisedToThreeCopiesOutlivesItsLeader() throws IOException {
        try (var cluster = WeirCluster.start(3, Map.of())) {
            KafkaTool.TOPICS.run(cluster, "--create", "--topic", TOPIC, "--partitions", 4, "--replication-factor", 1);
            produce(cluster, "before");
            Path plan = Files.writeString(cluster.home().resolve("plan.json"), """
                    {"version": 1, "partitions": [
                      {"topic": "myFirstTopic", "partition": 0, "replicas": [1, 2, 3]},
                      {"topic": "myFirstTopic", "partition": 1, "replicas": [2, 3, 1]},
                      {"topic": "myFirstTopic", "partition": 2, "replicas": [3, 1, 2]},
                      {"topic": "myFirstTopic", "partition": 3, "replicas": [1, 3, 2]}]}
                    """);

            KafkaTool.REASSIGN_PARTITIONS.run(cluster, "--reassignment-json-file", plan, "--execute");
            Await.value(
                    "the move is done",
                    () -> KafkaTool.REASSIGN_PARTITIONS.run(cluster, "--reassignment-json-file", plan, "--verify"),
                    printed -> printed.lines()
                                    .filter(line -> line.endsWith("is completed."))
                                    .count()
                            == 4);
            var partitions = Site.partitions(cluster.broker(1), TOPIC);
            assertThat(partitions)
                    .allSatisfy(partition -> assertThat(partition.isrNodes()).containsExactlyInAnyOrder(1, 2, 3));

            cluster.broker(partitions.getFirst().leaderId()).kill();

            produce(cluster, "after");
            assertThat(KafkaTool.CONSOLE_CONSUMER
                            .run(cluster, "--topic", TOPIC, "--from-beginning", "--max-messages", 8)
                            .lines())
                    .contains(
                            "before 0", "before 1", "before 2", "before 3", "after 0", "after 1", "after 2", "after 3");
        }
    }

    private static void produce(Bootstrap brokers, String when) {
        try (var producer = brokers.producer()) {
            for (int partition = 0; partition < 4; partition++) {
                Await.result(producer.send(new ProducerRecord<>(TOPIC, partition, null, when + " " + partition)));
            }
        }
    }
}
