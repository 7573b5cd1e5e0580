package dev.weir.broker.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.config.ConfigEntry.Source;
import dev.weir.broker.config.ConfigEntry.Synonym;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConfigEntriesTest {
    private static final BrokerConfig DEFAULTS = BrokerConfig.of(Map.of());

    @Test
    void anUntouchedTopicHasOnlyDefaultsAndTheyCanBeWrittenBack() {
        List<ConfigEntry> entries = ConfigEntries.ofTopic(DEFAULTS, Map.of(), 3);

        assertThat(entries).extracting(ConfigEntry::source).containsOnly(Source.DEFAULT);
        assertThat(ConfigEdits.TOPIC.validate(writable(entries)))
                .containsEntry("cleanup.policy", "delete")
                .containsEntry("min.insync.replicas", "2");
    }

    @Test
    void aBrokersAlterableSettingsCanBeWrittenBack() {
        BrokerConfig broker = BrokerConfig.of(Map.of("log.retention.hours", "1"));

        assertThat(ConfigEdits.BROKER.validate(writable(ConfigEntries.ofBroker(broker, 1))))
                .containsEntry("log.retention.ms", "3600000");
    }

    @Test
    void synonymsRunFromTheTopicDownToTheDefault() {
        BrokerConfig broker = BrokerConfig.of(Map.of("log.retention.hours", "4"))
                .withDynamic(Map.of("log.retention.ms", "3"), Map.of("log.retention.ms", "2"));

        ConfigEntry entry = find(ConfigEntries.ofTopic(broker, Map.of("retention.ms", "1"), 1), "retention.ms");

        assertThat(entry).returns("1", ConfigEntry::value).returns(Source.TOPIC, ConfigEntry::source);
        assertThat(entry.synonyms())
                .containsExactly(
                        new Synonym("retention.ms", "1", Source.TOPIC),
                        new Synonym("log.retention.ms", "2", Source.DYNAMIC_BROKER),
                        new Synonym("log.retention.ms", "3", Source.DYNAMIC_DEFAULT_BROKER),
                        new Synonym("log.retention.hours", "4", Source.STATIC_BROKER),
                        new Synonym("log.retention.ms", "604800000", Source.DEFAULT));
    }

    @Test
    void toolsFindTheBrokerSettingsTheyRead() {
        List<ConfigEntry> entries = ConfigEntries.ofBroker(DEFAULTS, 2);

        assertThat(find(entries, "default.replication.factor").value()).isEqualTo("2");
        assertThat(find(entries, "delete.topic.enable").value()).isEqualTo("true");
        assertThat(find(entries, "inter.broker.protocol.version").value()).isEqualTo("4.4");
        assertThat(find(entries, "broker.rack").value()).isNull();
        assertThat(find(entries, "node.id").readOnly()).isTrue();
    }

    @Test
    void theResourceForAllBrokersListsOnlyWhatWasAltered() {
        assertThat(ConfigEntries.ofAllBrokers(Map.of("log.retention.ms", "3")))
                .singleElement()
                .returns("3", ConfigEntry::value)
                .returns(Source.DYNAMIC_DEFAULT_BROKER, ConfigEntry::source);
    }

    private static Map<String, String> writable(List<ConfigEntry> entries) {
        Map<String, String> values = new HashMap<>();
        entries.stream().filter(entry -> !entry.readOnly()).forEach(entry -> values.put(entry.name(), entry.value()));
        return values;
    }

    private static ConfigEntry find(List<ConfigEntry> entries, String name) {
        return entries.stream()
                .filter(entry -> entry.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
