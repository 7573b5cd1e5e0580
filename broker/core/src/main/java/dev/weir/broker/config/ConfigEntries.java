package dev.weir.broker.config;

import dev.weir.broker.config.ConfigEntry.Source;
import dev.weir.broker.config.ConfigEntry.Synonym;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Describes the settings of topics and brokers. A default that depends on the cluster is given as its number. */
public final class ConfigEntries {
    private ConfigEntries() {}

    /** The settings of a topic with this many copies. */
    public static List<ConfigEntry> ofTopic(BrokerConfig broker, Map<String, String> overrides, int copies) {
        List<ConfigEntry> entries = new ArrayList<>();
        for (Setting<?> setting : TopicSettings.REGISTRY.all()) {
            String own = overrides.get(setting.key());
            if (own == null && setting.equals(TopicSettings.INTERNAL_SEGMENT_BYTES)) {
                continue;
            }
            List<Synonym> synonyms = new ArrayList<>();
            if (own != null) {
                synonyms.add(new Synonym(setting.key(), own, Source.TOPIC));
            }
            String value = setting.defaultText();
            Setting<?> inherited = setting.brokerDefault();
            if (inherited != null) {
                value = textOf(broker, inherited, copies);
                synonyms.addAll(synonymsOf(broker, inherited, value));
            }
            entries.add(new ConfigEntry(
                    setting.key(),
                    own != null ? own : value,
                    sourceOf(synonyms),
                    false,
                    setting.type(),
                    setting.doc(),
                    synonyms));
        }
        return entries;
    }

    /** This broker's settings, under all their names. */
    public static List<ConfigEntry> ofBroker(BrokerConfig broker, int brokerCount) {
        List<ConfigEntry> entries = new ArrayList<>();
        for (Setting<?> setting : BrokerSettings.REGISTRY.all()) {
            String text = textOf(broker, setting, broker.defaultReplicationFactor(brokerCount));
            List<Synonym> synonyms = synonymsOf(broker, setting, text);
            for (Setting.Name name : setting.names()) {
                boolean readOnly = !setting.isDynamic() || !name.key().equals(setting.key());
                if (name.scale() == 1) {
                    entries.add(new ConfigEntry(
                            name.key(),
                            text.isEmpty() && setting.type() != SettingType.LIST ? null : text,
                            sourceOf(synonyms),
                            readOnly,
                            setting.type(),
                            setting.doc(),
                            synonyms));
                    continue;
                }
                Synonym coarse = synonyms.stream()
                        .filter(synonym -> synonym.name().equals(name.key()))
                        .findFirst()
                        .orElseGet(() -> coarseDefault(setting, name));
                entries.add(new ConfigEntry(
                        name.key(),
                        coarse.value().isEmpty() ? null : coarse.value(),
                        coarse.source(),
                        true,
                        SettingType.INT,
                        setting.doc(),
                        synonyms));
            }
        }
        return entries;
    }

    /** What was altered for every broker: the resource whose name is empty. */
    public static List<ConfigEntry> ofAllBrokers(Map<String, String> clusterWide) {
        List<ConfigEntry> entries = new ArrayList<>();
        new TreeMap<>(clusterWide).forEach((key, value) -> {
            Setting<?> setting = BrokerSettings.REGISTRY.find(key);
            if (setting != null) {
                Synonym only = new Synonym(key, value, Source.DYNAMIC_DEFAULT_BROKER);
                entries.add(new ConfigEntry(
                        key, value, only.source(), false, setting.type(), setting.doc(), List.of(only)));
            }
        });
        return entries;
    }

    /** As in Kafka, the last alias bears the default: tools read {@code log.retention.hours}. */
    private static Synonym coarseDefault(Setting<?> setting, Setting.Name name) {
        boolean last = name.equals(setting.names().getLast());
        String text = last ? Long.toString(Long.parseLong(setting.defaultText()) / name.scale()) : "";
        return new Synonym(name.key(), text, Source.DEFAULT);
    }

    private static String textOf(BrokerConfig broker, Setting<?> setting, int copies) {
        if (setting.equals(BrokerSettings.DEFAULT_REPLICATION_FACTOR)) {
            return Integer.toString(copies);
        }
        if (setting.equals(BrokerSettings.MIN_INSYNC_REPLICAS)) {
            return Integer.toString(broker.topicDefaults().minInsyncReplicas(copies));
        }
        return broker.text(setting);
    }

    private static List<Synonym> synonymsOf(BrokerConfig broker, Setting<?> setting, String effectiveText) {
        List<Synonym> synonyms = broker.given(setting);
        String defaultText = synonyms.isEmpty() ? effectiveText : setting.isDerived() ? "" : setting.defaultText();
        if (!defaultText.isEmpty()) {
            synonyms.add(new Synonym(setting.key(), defaultText, Source.DEFAULT));
        }
        return synonyms;
    }

    private static Source sourceOf(List<Synonym> synonyms) {
        return synonyms.isEmpty() ? Source.DEFAULT : synonyms.getFirst().source();
    }
}
