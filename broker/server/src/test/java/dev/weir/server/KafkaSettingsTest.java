package dev.weir.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.ConfigEntries;
import dev.weir.broker.config.ConfigLoader;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.server.config.AbstractKafkaConfig;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.junit.jupiter.api.Test;

/** Holds the registry to Apache Kafka's own definitions. */
class KafkaSettingsTest {
    @Test
    void noBrokerKeyOfKafkasIsTakenForAMisspelling() {
        assertThat(AbstractKafkaConfig.CONFIG_DEF.names())
                .hasSizeGreaterThan(300)
                .allSatisfy(key -> {
                    Throwable refusal = catchThrowable(() -> ConfigLoader.load(Map.of(key, "1"), Map.of()));
                    assertThat(String.valueOf(refusal)).doesNotContain("is not a setting", "is a topic's setting");
                });
    }

    @Test
    void topicsHaveKafkasKeysTypesAndDefaults() {
        Map<String, String> kafka = new TreeMap<>();
        LogConfig.configKeys().values().stream()
                .filter(key -> !key.internalConfig)
                .forEach(key ->
                        kafka.put(key.name, key.type + " " + ConfigDef.convertToString(key.defaultValue, key.type)));
        Map<String, String> weir = new TreeMap<>();
        ConfigEntries.ofTopic(BrokerConfig.of(Map.of()), Map.of(), 1)
                .forEach(entry -> weir.put(entry.name(), entry.type() + " " + entry.value()));

        assertThat(weir).isEqualTo(kafka);
    }
}
