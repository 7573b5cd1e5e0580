package dev.weir.systemtest.differential;

import static dev.weir.systemtest.fixture.Differential.versions;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Batches;
import dev.weir.systemtest.fixture.Differential;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Wire;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData.DescribableLogDirTopic;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData;
import org.apache.kafka.common.message.DescribeTopicPartitionsRequestData.TopicRequest;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MetadataDifferentialTest {
    /** Parts of the names of the APIs that Weir does not serve. */
    private static final Pattern NOT_SERVED = Pattern.compile(String.join(
            "|",
            "TXN",
            "TRANSACTIONS",
            "PRODUCERS",
            "CONSUMER_GROUP",
            "SHARE",
            "STREAMS",
            "ACLS",
            "SASL_AUTHENTICATE",
            "SCRAM",
            "DELEGATION_TOKEN",
            "QUOTAS",
            "TELEMETRY",
            "REPLICA_LOG_DIRS",
            "QUORUM",
            "RAFT",
            "FEATURES",
            "UNREGISTER"));

    @AutoClose
    private final Differential both = new Differential();

    @Test
    void servesEachApiOverTheWholeRangeThatKafkaDoes() {
        Map<ApiKeys, String> expected = ranges(both.kafka().wire());
        expected.keySet().removeIf(api -> NOT_SERVED.matcher(api.name()).find());

        assertThat(ranges(both.weir().wire())).containsExactlyInAnyOrderEntriesOf(expected);
    }

    @Test
    void apiVersions() {
        versions(ApiKeys.API_VERSIONS).forEach(version -> {
            Map<String, ApiVersionsRequestData> requests = Map.of(
                    "a client", software("client", "1.0"),
                    "a bad name", software("not a name", "1.0"),
                    "no version", software("client", ""),
                    "another cluster's",
                            software("client", "1").setClusterId("other").setNodeId(1),
                    "a node without its cluster", software("client", "1").setNodeId(1));
            requests.forEach((what, request) -> both.assertSameAnswer(what, version, side -> {
                // Kafka closes the connection after some refusals.
                try (Wire wire = side.broker().connect()) {
                    ApiVersionsResponseData answer = wire.call(request, version);
                    return new ApiVersionsResponseData().setErrorCode(answer.errorCode());
                }
            }));
        });
    }

    @Test
    void saslHandshakeOnAPlainListener() {
        versions(ApiKeys.SASL_HANDSHAKE)
                .forEach(version ->
                        both.assertSame("PLAIN", version, new SaslHandshakeRequestData().setMechanism("PLAIN")));
    }

    @Test
    void metadata() {
        String topic = both.createTopic(2, Map.of());
        versions(ApiKeys.METADATA).forEach(version -> {
            both.assertSame("a topic", version, Requests.metadata(topic));
            both.assertSame("a topic twice", version, Requests.metadata(topic, topic));
            both.assertSame("bad names", version, Requests.metadata("../x", "", "x".repeat(250), topic));
            both.assertSameAnswer("all topics", version, side -> {
                var all = new MetadataRequestData().setTopics(version == 0 ? List.of() : null);
                MetadataResponseData answer = side.wire().call(all, version);
                answer.topics().removeIf(other -> !other.name().equals(topic));
                return answer;
            });
            if (version >= 1) {
                both.assertSame("no topics", version, Requests.metadata());
            }
            if (version >= 4) {
                both.assertSame(
                        "a missing topic",
                        version,
                        Requests.metadata("missing", topic).setAllowAutoTopicCreation(false));
            }
            if (version >= 8) {
                both.assertSame(
                        "operations",
                        version,
                        Requests.metadata(topic, "missing")
                                .setAllowAutoTopicCreation(false)
                                .setIncludeTopicAuthorizedOperations(true)
                                .setIncludeClusterAuthorizedOperations(version <= 10));
            }
            if (version >= 10) {
                both.assertSame("by id", version, side -> byId(side.topicId(topic)));
                both.assertSame("a missing id", version, side -> byId(side.topicId("missing")));
            }
        });
    }

    @Test
    void createsATopicThatIsAskedFor() {
        versions(ApiKeys.METADATA).forEach(version -> {
            var request = Requests.metadata(Shared.uniqueName("auto"));
            // Kafka's first answers say to ask again.
            both.assertSameAnswer(
                    "a new topic",
                    version,
                    side -> Await.<MetadataResponseData>value(
                            "the topic exists",
                            () -> side.wire().call(request, version),
                            answer -> answer.topics().iterator().next().errorCode() == 0));
        });
    }

    @Test
    void describeCluster() {
        versions(ApiKeys.DESCRIBE_CLUSTER).forEach(version -> {
            both.assertSame("brokers", version, new DescribeClusterRequestData().setIncludeFencedBrokers(version >= 2));
            both.assertSame(
                    "operations",
                    version,
                    new DescribeClusterRequestData().setIncludeClusterAuthorizedOperations(true));
            if (version >= 1) {
                both.assertSame("controllers", version, new DescribeClusterRequestData().setEndpointType((byte) 2));
                both.assertSame("an unknown kind", version, new DescribeClusterRequestData().setEndpointType((byte) 9));
            }
        });
    }

    @Test
    void describeTopicPartitions() {
        List<String> sorted = Stream.generate(() -> both.createTopic(3, Map.of()))
                .limit(2)
                .sorted()
                .toList();
        String first = sorted.getFirst();
        String second = sorted.getLast();
        versions(ApiKeys.DESCRIBE_TOPIC_PARTITIONS).forEach(version -> {
            both.assertSame("two topics", version, page(2000, second, first));
            both.assertSame("missing and bad names", version, page(2000, "missing", "../x", first));
            for (int limit : new int[] {0, 1, 3, 4, 6}) {
                both.assertSame("a limit of " + limit, version, page(limit, first, second));
            }
            for (int index : new int[] {-1, 1, 3, 9}) {
                var cursor = new DescribeTopicPartitionsRequestData.Cursor()
                        .setTopicName(first)
                        .setPartitionIndex(index);
                both.assertSame(
                        "from partition " + index,
                        version,
                        page(3, first, second).setCursor(cursor));
            }
            var elsewhere = new DescribeTopicPartitionsRequestData.Cursor().setTopicName(second);
            both.assertSame(
                    "from the second topic", version, page(9, first, second).setCursor(elsewhere));
            both.assertSame(
                    "from a topic not asked for", version, page(9, first).setCursor(elsewhere));
        });
    }

    @Test
    void describeLogDirs() {
        String topic = both.createTopic(2, Map.of());
        both.assertSame("a record", Requests.BY_NAME, Requests.produce(topic, Uuid.ZERO_UUID, 0, Batches.of("a")));
        versions(ApiKeys.DESCRIBE_LOG_DIRS).forEach(version -> {
            both.assertSame("no topics", version, new DescribeLogDirsRequestData());
            both.assertSame("some partitions", version, logDirs(topic, 0, 1, 7));
            both.assertSame("no partitions", version, logDirs(topic));
            both.assertSame("a missing topic", version, logDirs("missing", 0));
            both.assertSameAnswer("all topics", version, side -> {
                DescribeLogDirsResponseData answer =
                        side.wire().call(new DescribeLogDirsRequestData().setTopics(null), version);
                answer.results()
                        .getFirst()
                        .topics()
                        .removeIf(other -> !other.name().equals(topic));
                return answer;
            });
        });
    }

    private static Map<ApiKeys, String> ranges(Wire wire) {
        ApiVersionsResponseData answer = wire.call(software("client", "1"));
        return new TreeMap<>(answer.apiKeys().stream()
                .collect(toMap(
                        api -> ApiKeys.forId(api.apiKey()), api -> api.minVersion() + " to " + api.maxVersion())));
    }

    private static ApiVersionsRequestData software(String name, String version) {
        return new ApiVersionsRequestData().setClientSoftwareName(name).setClientSoftwareVersion(version);
    }

    private static MetadataRequestData byId(Uuid id) {
        return new MetadataRequestData()
                .setTopics(List.of(new MetadataRequestTopic().setName(null).setTopicId(id)));
    }

    private static DescribeTopicPartitionsRequestData page(int limit, String... topics) {
        return new DescribeTopicPartitionsRequestData()
                .setResponsePartitionLimit(limit)
                .setTopics(Arrays.stream(topics)
                        .map(topic -> new TopicRequest().setName(topic))
                        .toList());
    }

    private static DescribeLogDirsRequestData logDirs(String topic, Integer... partitions) {
        var request = new DescribeLogDirsRequestData();
        request.topics().add(new DescribableLogDirTopic().setTopic(topic).setPartitions(List.of(partitions)));
        return request;
    }
}
