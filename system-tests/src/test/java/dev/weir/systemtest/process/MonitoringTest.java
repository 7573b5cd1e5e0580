package dev.weir.systemtest.process;

import static io.restassured.RestAssured.given;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.equalTo;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Metrics;
import dev.weir.systemtest.fixture.Ports;
import dev.weir.systemtest.fixture.Programs;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.WeirCluster;
import io.restassured.specification.RequestSpecification;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Metrics and health, from a broker that has stored five records, refused one, and seen a group commit two. */
class MonitoringTest {
    private static final String TOPIC = "measured";
    private static final String AS_PROMETHEUS_ASKS =
            "application/openmetrics-text;version=1.0.0;q=0.5,text/plain;version=0.0.4;q=0.3,*/*;q=0.2";
    private static final String GROUP = "a \"group\"\\\nweir_forged 1";

    private static WeirCluster cluster;
    private static WeirBroker broker;

    @BeforeAll
    static void useABroker() throws Exception {
        cluster = WeirCluster.start(1, Map.of());
        broker = cluster.broker(1);
        Topics.create(broker, TOPIC, 1, Map.of("max.message.bytes", 1000));
        try (var producer = broker.producer();
                var admin = broker.admin()) {
            for (int i = 0; i < 5; i++) {
                producer.send(new ProducerRecord<>(TOPIC, "record")).get();
            }
            assertThat(producer.send(new ProducerRecord<>(TOPIC, "x".repeat(20_000))))
                    .failsWithin(Await.PATIENCE)
                    .withThrowableThat()
                    .withCauseInstanceOf(RecordTooLargeException.class);
            admin.alterConsumerGroupOffsets(GROUP, Map.of(new TopicPartition(TOPIC, 0), new OffsetAndMetadata(2)))
                    .all()
                    .get();
        }
        Await.untilAsserted(() -> http(broker).get("/q/health/ready").then().statusCode(200));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void aServingBrokerIsLiveAndReady() {
        http(broker).get("/q/health").then().statusCode(200).body("status", equalTo("UP"));
        http(broker).get("/q/health/live").then().statusCode(200).body("checks.name", contains("process"));
        http(broker).get("/q/health/ready").then().statusCode(200).body("checks.name", contains("broker"));
    }

    @Test
    void aBrokerThatWaitsForOthersAfterARestoreIsLiveButNotReady() {
        try (var waiting = WeirCluster.start(2, Map.of())) {
            waiting.brokers().forEach(WeirBroker::kill);
            Folders.delete(waiting.metadataFolder());
            WeirBroker first = waiting.broker(1);
            Map<String, String> settings = Map.of(
                    "WEIR_LOG_DIRS", first.dataFolder().toString(),
                    "WEIR_METADATA_DIR", waiting.metadataFolder().toString());
            assertThat(Programs.weir("restore", settings, "restore").result()).contains("requested");
            var process = first.launch();

            Await.untilAsserted(() -> {
                process.requireAlive();
                http(first).get("/q/health/live").then().statusCode(200);
            });
            http(first).get("/q/health/ready").then().statusCode(503).body("status", equalTo("DOWN"));

            waiting.broker(2).start();
            Await.untilAsserted(() -> http(first).get("/q/health/ready").then().statusCode(200));
        }
    }

    @Test
    void metricsFollowTheTraffic() {
        Metrics metrics = broker.metrics();

        assertThat(metrics.sum("weir_topic_records_in_total", "topic=" + TOPIC)).isEqualTo(5);
        assertThat(metrics.sum("weir_topic_bytes_in_total", "topic=" + TOPIC))
                .isEqualTo(metrics.sum("weir_partition_size_bytes", "topic=" + TOPIC));
        assertThat(metrics.sum("weir_partition_high_watermark", "topic=" + TOPIC))
                .isEqualTo(5);
        assertThat(metrics.sum("weir_group_lag", "topic=" + TOPIC)).isEqualTo(3);
        assertThat(metrics.sum("weir_request_seconds_count", "api=Produce")).isEqualTo(6);
        assertThat(metrics.sum("weir_journal_sync_seconds_count")).isGreaterThanOrEqualTo(5);
        assertThat(metrics.sum("weir_metrics_failed_sources")).isZero();
        assertThat(metrics.sum("jvm_memory_used_bytes")).isPositive();
    }

    @Test
    void bothFormatsAreServedAndAGroupsNameStaysText() {
        String label = "group=\"a \\\"group\\\"\\\\\\nweir_forged 1\"";

        http(broker)
                .accept("text/plain")
                .get("/q/metrics")
                .then()
                .contentType(containsString("text/plain"))
                .body(containsString(label));
        http(broker)
                .accept(AS_PROMETHEUS_ASKS)
                .get("/q/metrics")
                .then()
                .body(containsString(label), endsWith("# EOF\n"));
    }

    @Test
    void aDeletedTopicLeavesNoSeries() throws Exception {
        String topic = Topics.create(broker, 2);
        assertThat(broker.metrics().values("weir_partition_leader", "topic=" + topic))
                .hasSize(2);

        try (var admin = broker.admin()) {
            admin.deleteTopics(List.of(topic)).all().get();
        }

        Await.until("its series are gone", () -> !broker.httpGet("/q/metrics").contains(topic));
    }

    @Test
    void theManualListsEveryMetric() throws Exception {
        Path manual = Folders.ROOT.resolve("docs/metrics.md");
        String scrape = http(broker).accept("text/plain").get("/q/metrics").asString();
        String table = Pattern.compile("# HELP (weir_\\S+) (.*)\n# TYPE \\S+ (\\w+)\n(.*)")
                .matcher(scrape)
                .results()
                .map(MonitoringTest::row)
                .sorted()
                .collect(joining("", "| Name | Type | Labels | Meaning |\n|---|---|---|---|\n", ""));
        String page = Files.readString(manual);
        String expected = page.substring(0, page.indexOf("<!-- generated")) + "<!-- generated: metrics -->\n" + table
                + "<!-- end -->\n";
        if (System.getProperty("weir.docs.update") != null) {
            Files.writeString(manual, expected);
        }

        assertThat(Files.readAllLines(manual))
                .as(
                        "docs/metrics.md; regenerate it with: mvn -pl system-tests -am verify -Dtest=MonitoringTest -Dweir.docs.update")
                .isEqualTo(expected.lines().toList());
    }

    private static String row(MatchResult family) {
        String labels = Pattern.compile("[{,](\\w+)=\"")
                .matcher(family.group(4))
                .results()
                .map(label -> "`" + label.group(1) + "`")
                .filter(label -> !label.equals("`le`"))
                .collect(joining(", "));
        return "| `%s` | %s | %s | %s |\n".formatted(family.group(1), family.group(3), labels, family.group(2));
    }

    private static RequestSpecification http(WeirBroker broker) {
        return given().baseUri("http://" + Ports.HOST).port(broker.httpPort());
    }
}
