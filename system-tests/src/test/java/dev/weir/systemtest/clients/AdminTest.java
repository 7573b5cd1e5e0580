package dev.weir.systemtest.clients;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Configs;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WirePartition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.record.internal.CompressionType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Java admin client. */
class AdminTest {
    private final Broker broker = Shared.broker();

    @AutoClose
    private final Admin admin = broker.admin();

    @Test
    void createsGrowsAndDeletesATopic() {
        String topic = Shared.uniqueName("Mixed.Case_name");
        Await.result(
                admin.createTopics(List.of(new NewTopic(topic, 2, (short) 1))).all());
        Await.until("the topic is listed", () -> topics().contains(topic));

        Await.result(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(3)))
                .all());
        try (var added = new WirePartition(broker, topic, 2)) {
            Topics.awaitLed(added.wire(), topic, 3);
            added.append(Batches.of("a"));
        }
        assertThat(Await.result(admin.describeTopics(List.of(topic)).allTopicNames())
                        .get(topic)
                        .partitions())
                .hasSize(3)
                .allSatisfy(partition -> assertThat(partition.isr()).containsExactly(partition.leader()));
        Path folder = broker.dataFolder().resolve(topic + "-2");
        Await.until("the partition has a folder", () -> Files.exists(folder));

        Await.result(admin.deleteTopics(List.of(topic)).all());
        Await.until("the topic is gone", () -> !topics().contains(topic) && !Files.exists(folder));
    }

    @Test
    void answersADefaultedTopicWithItsRealValues() {
        String topic = Shared.uniqueName("defaults");

        var created = admin.createTopics(List.of(new NewTopic(topic, Optional.empty(), Optional.empty())));

        assertThat(Await.result(created.numPartitions(topic))).isEqualTo(1);
        assertThat(Await.result(created.replicationFactor(topic))).isEqualTo(1);
        assertThat(Await.result(created.config(topic)).get("cleanup.policy").value())
                .isEqualTo("delete");
    }

    @Test
    void createsATopicForAProducer() {
        String topic = Shared.uniqueName("auto");
        try (var producer = broker.producer()) {
            assertThat(Await.result(producer.send(new ProducerRecord<>(topic, "a")))
                            .offset())
                    .isZero();
        }
    }

    @Test
    void describesTheCluster() {
        var cluster = admin.describeCluster();

        assertThat(Await.result(cluster.nodes()))
                .extracting(Node::id, Node::port)
                .containsExactly(tuple(1, broker.port()));
        assertThat(Await.result(cluster.controller()).id()).isEqualTo(1);
        assertThat(Await.result(cluster.clusterId())).isNotBlank();
    }

    /** MirrorMaker copies what is not a default, and Connect checks {@code cleanup.policy}. */
    @Test
    void marksDefaultsAsSuch() {
        String topic = Topics.create(broker, 1, Map.of("retention.ms", 1234));

        Config config = Configs.describe(admin, Configs.topic(topic));

        assertThat(config.get("cleanup.policy").source()).isEqualTo(ConfigEntry.ConfigSource.DEFAULT_CONFIG);
        assertThat(config.get("retention.ms").source()).isEqualTo(ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG);
        assertThat(config.entries())
                .filteredOn(entry -> !entry.isDefault())
                .extracting(ConfigEntry::name)
                .containsOnly("retention.ms");
    }

    @Test
    void takesBackEverySettingThatItOrKafkaDescribes() {
        for (Broker source : List.of(broker, Shared.kafka())) {
            Map<String, String> described;
            try (Admin sourceAdmin = source.admin()) {
                described = values(Configs.describe(sourceAdmin, Configs.topic(Topics.create(source, 1))));
            }

            String copy = Topics.create(broker, 1, described);

            assertThat(values(Configs.describe(admin, Configs.topic(copy)))).containsAllEntriesOf(described);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"default.replication.factor", "delete.topic.enable", "inter.broker.protocol.version"})
    void reportsTheBrokerSettingsThatToolsRead(String key) {
        assertThat(values(Configs.describe(admin, Configs.broker(1)))).containsKey(key);
    }

    @Test
    void aTopicsValueBeatsOneBrokersWhichBeatsAllBrokers() {
        try (var log = WirePartition.create(broker, Map.of())) {
            Configs.set(admin, Configs.ALL_BROKERS, "compression.type", "gzip");
            try {
                awaitStoredAs(log, CompressionType.GZIP);
                Configs.set(admin, Configs.broker(1), "compression.type", "lz4");
                try {
                    awaitStoredAs(log, CompressionType.LZ4);
                    Configs.set(admin, Configs.topic(log.topic()), "compression.type", "zstd");
                    awaitStoredAs(log, CompressionType.ZSTD);
                    Configs.unset(admin, Configs.topic(log.topic()), "compression.type");
                } finally {
                    Configs.unset(admin, Configs.broker(1), "compression.type");
                }
            } finally {
                Configs.unset(admin, Configs.ALL_BROKERS, "compression.type");
            }
            awaitStoredAs(log, CompressionType.NONE);
        }
    }

    private static void awaitStoredAs(WirePartition log, CompressionType codec) {
        Await.value(
                "a batch is stored as " + codec,
                () -> log.read(log.append(Batches.of("a"))).firstBatch().compressionType(),
                codec::equals);
    }

    private Set<String> topics() {
        return Await.result(admin.listTopics().names());
    }

    private static Map<String, String> values(Config config) {
        return config.entries().stream()
                .filter(entry -> entry.value() != null)
                .collect(toMap(ConfigEntry::name, ConfigEntry::value));
    }
}
