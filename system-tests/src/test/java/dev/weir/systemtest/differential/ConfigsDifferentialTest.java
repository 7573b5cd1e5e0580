package dev.weir.systemtest.differential;

import static dev.weir.systemtest.fixture.Differential.versions;
import static dev.weir.systemtest.fixture.Requests.alterConfig;
import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.APPEND;
import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.DELETE;
import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.SET;
import static org.apache.kafka.clients.admin.AlterConfigOp.OpType.SUBTRACT;

import dev.weir.systemtest.fixture.Configs;
import dev.weir.systemtest.fixture.Differential;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterConfigsRequestData.AlterConfigsResource;
import org.apache.kafka.common.message.AlterConfigsRequestData.AlterableConfig;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData.DescribeConfigsResource;
import org.apache.kafka.common.message.DescribeConfigsResponseData;
import org.apache.kafka.common.message.ListConfigResourcesRequestData;
import org.apache.kafka.common.message.ListConfigResourcesResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ConfigsDifferentialTest {
    private static final int DESCRIBE = ApiKeys.DESCRIBE_CONFIGS.latestVersion();

    @AutoClose
    private final Differential both = new Differential();

    private final ConfigResource topic = Configs.topic(both.createTopic(1, Map.of("retention.ms", 1234)));

    @Test
    void describeTopics() {
        versions(ApiKeys.DESCRIBE_CONFIGS).forEach(version -> {
            both.assertSame("every key", version, describing(topic, null));
            both.assertSame(
                    "in full",
                    version,
                    describing(topic, null).setIncludeSynonyms(true).setIncludeDocumentation(version >= 3));
            both.assertSame("some keys", version, describing(topic, List.of("retention.ms", "no.such.key")));
            both.assertSame("no keys", version, describing(topic, List.of()));
            both.assertSame("a missing topic", version, describing(Configs.topic("missing"), null));
            both.assertSame("a bad name", version, describing(Configs.topic("../x"), null));
        });
    }

    @Test
    void describeBrokers() {
        var keys = List.of(
                "broker.id",
                "delete.topic.enable",
                "num.partitions",
                "log.retention.hours",
                "message.max.bytes",
                "no.such.key");
        versions(ApiKeys.DESCRIBE_CONFIGS).forEach(version -> {
            for (String name : List.of("1", "2", "one", "")) {
                both.assertSame(
                        "broker " + name,
                        version,
                        describing(brokerNamed(name), keys).setIncludeSynonyms(true));
            }
        });
    }

    @Test
    void alterTopicsIncrementally() {
        versions(ApiKeys.INCREMENTAL_ALTER_CONFIGS).forEach(version -> {
            alter(version, alterConfig(topic, SET, "segment.ms", " 5000 "));
            alter(version, alterConfig(topic, SET, "segment.ms", "6000").setValidateOnly(true));
            alter(version, alterConfig(topic, APPEND, "cleanup.policy", "compact"));
            alter(version, alterConfig(topic, APPEND, "cleanup.policy", "compact"));
            alter(version, alterConfig(topic, SUBTRACT, "cleanup.policy", "delete"));
            alter(version, alterConfig(topic, DELETE, "cleanup.policy", null));
            alter(version, alterConfig(topic, DELETE, "segment.ms", null));
            alter(version, alterConfig(topic, DELETE, "no.such.key", null));
            alter(version, alterConfig(topic, APPEND, "retention.ms", "1"));
            alter(version, alterConfig(topic, SET, "retention.ms", null));
            alter(version, alterConfig(topic, SET, "no.such.key", "1"));
            alter(version, alterConfig(Configs.topic("missing"), SET, "retention.ms", "1"));
            alter(version, alterConfig(Configs.topic(""), SET, "retention.ms", "1"));

            var keyTwice = alterConfig(topic, SET, "retention.ms", "1");
            var resource = keyTwice.resources().iterator().next();
            resource.configs().add(resource.configs().iterator().next().duplicate());
            alter(version, keyTwice);
            var topicTwice = alterConfig(topic, SET, "retention.ms", "1");
            topicTwice.resources().add(topicTwice.resources().iterator().next().duplicate());
            alter(version, topicTwice);
        });
    }

    /** The limits of every key, found by trying values that lie on either side of most of them. */
    @Test
    void everyTopicKeyTakesTheSameValues() {
        DescribeConfigsResponseData all = both.kafka().wire().call(describing(topic, null));
        for (var entry : all.results().getFirst().configs()) {
            for (String value : List.of(
                    "",
                    "-3",
                    "-2",
                    "-1",
                    "0",
                    "1",
                    "0.5",
                    "10",
                    "23",
                    "2000000",
                    "3000000000",
                    "FALSE",
                    "text",
                    "*",
                    "0:1")) {
                both.assertSame(
                        entry.name() + "=" + value,
                        1,
                        alterConfig(topic, SET, entry.name(), value).setValidateOnly(true));
            }
        }
    }

    @Test
    void alterBrokersIncrementally() {
        versions(ApiKeys.INCREMENTAL_ALTER_CONFIGS).forEach(version -> {
            for (String name : List.of("", "1")) {
                alter(version, alterConfig(brokerNamed(name), SET, "log.roll.jitter.ms", "7" + name));
                alter(version, alterConfig(brokerNamed(name), SET, "log.roll.jitter.ms", "soon"));
                alter(version, alterConfig(brokerNamed(name), SET, "broker.id", "5"));
            }
            alter(version, alterConfig(brokerNamed("one"), SET, "log.roll.jitter.ms", "7"));
            both.assertSame(
                    "the broker's",
                    DESCRIBE,
                    describing(brokerNamed("1"), List.of("log.roll.jitter.ms")).setIncludeSynonyms(true));
            for (String name : List.of("1", "")) {
                alter(version, alterConfig(brokerNamed(name), DELETE, "log.roll.jitter.ms", null));
            }
        });
    }

    @Test
    void replaceATopicsSettings() {
        versions(ApiKeys.ALTER_CONFIGS).forEach(version -> {
            alter(version, replacing(topic, "segment.ms", "5000"));
            alter(version, replacing(topic, "retention.ms", "1").setValidateOnly(true));
            alter(version, replacing(topic, "retention.ms", "soon"));
            alter(version, replacing(topic, "no.such.key", "1"));
            alter(version, replacing(topic, "retention.ms", null));
            alter(version, replacing(Configs.topic("missing"), "retention.ms", "1"));
            alter(version, replacing(topic, "retention.ms", "99"));
        });
    }

    @Test
    void listConfigResources() {
        both.assertSame("client metrics", 0, new ListConfigResourcesRequestData());
        for (var type : List.of(ConfigResource.Type.TOPIC, ConfigResource.Type.BROKER, ConfigResource.Type.UNKNOWN)) {
            both.assertSameAnswer(type.name(), 1, side -> {
                ListConfigResourcesResponseData answer =
                        side.wire().call(new ListConfigResourcesRequestData().setResourceTypes(List.of(type.id())), 1);
                answer.configResources()
                        .removeIf(other -> !Set.of(topic.name(), "1").contains(other.resourceName()));
                return answer;
            });
        }
    }

    /** Compares the answers, and then the topic's settings. */
    private void alter(int version, ApiMessage request) {
        both.assertSame(request.toString(), version, request);
        // Kafka answers before its broker has heard of the change, but hears of changes in order.
        both.createTopic(1, Map.of());
        var keys = List.of("retention.ms", "segment.ms", "segment.jitter.ms", "cleanup.policy");
        both.assertSame("after " + request, DESCRIBE, describing(topic, keys).setIncludeSynonyms(true));
    }

    private static ConfigResource brokerNamed(String name) {
        return new ConfigResource(ConfigResource.Type.BROKER, name);
    }

    private static DescribeConfigsRequestData describing(ConfigResource resource, List<String> keys) {
        return new DescribeConfigsRequestData()
                .setResources(List.of(new DescribeConfigsResource()
                        .setResourceType(resource.type().id())
                        .setResourceName(resource.name())
                        .setConfigurationKeys(keys)));
    }

    private static AlterConfigsRequestData replacing(ConfigResource resource, String key, String value) {
        var altered =
                new AlterConfigsResource().setResourceType(resource.type().id()).setResourceName(resource.name());
        altered.configs().add(new AlterableConfig().setName(key).setValue(value));
        var request = new AlterConfigsRequestData();
        request.resources().add(altered);
        return request;
    }
}
