package dev.weir.broker.config;

import static dev.weir.broker.config.BrokerSettings.BROKER_ID;
import static dev.weir.broker.config.BrokerSettings.KUBERNETES_CLUSTER;
import static dev.weir.broker.config.BrokerSettings.KUBERNETES_KUBECONFIG;
import static dev.weir.broker.config.BrokerSettings.KUBERNETES_NAMESPACE;
import static dev.weir.broker.config.BrokerSettings.METADATA_DIR;
import static dev.weir.broker.config.BrokerSettings.METADATA_STORE;
import static dev.weir.broker.config.InvalidSettingException.quote;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Turns what a user wrote, perhaps for Apache Kafka, into a broker's settings. */
public final class ConfigLoader {
    /** Properties files have neither, so both would silently become part of a name or a path. */
    private static final Pattern QUOTED_OR_COMMENTED = Pattern.compile("^[\"'\u201c\u2018]|\\s#");

    private ConfigLoader() {}

    /**
     * Checks everything that can be checked without touching the machine.
     *
     * @param file the keys of a properties file
     * @param environment the process's variables; those named {@code WEIR_*} replace the file's keys
     * @throws InvalidSettingException for the first thing that is wrong
     */
    public static Loaded load(Map<String, String> file, Map<String, String> environment) {
        SortedMap<String, String> given = new TreeMap<>();
        file.forEach((key, value) -> given.put(key, value.strip()));
        List<String> ignored = new ArrayList<>(Variables.overlay(environment, given));
        KafkaCarryOver.translate(given);

        Map<String, String> own = new TreeMap<>();
        given.forEach((key, value) -> {
            Setting<?> setting = BrokerSettings.REGISTRY.find(key);
            if (setting != null) {
                checkPlain(key, value);
                own.put(key, value);
            } else if (!KafkaKeys.contains(key)) {
                throw unknown(key);
            }
            if (setting == null || !setting.takesEffect()) {
                ignored.add(key);
            }
        });
        BrokerConfig config = BrokerConfig.of(own);
        checkOneId(config);
        checkOneStore(config);
        return new Loaded(config, List.copyOf(ignored));
    }

    /** The environment variable that gives a setting. */
    public static String variableFor(Setting<?> setting) {
        return Variables.nameOf(setting.key());
    }

    private static InvalidSettingException unknown(String key) {
        Setting<?> topicSetting = TopicSettings.REGISTRY.find(key);
        if (topicSetting != null && topicSetting.brokerDefault() != null) {
            return new InvalidSettingException(
                    key + " is a topic's setting; a broker's default for it is " + topicSetting.brokerDefault());
        }
        List<String> known = new ArrayList<>(BrokerSettings.REGISTRY.names());
        known.addAll(KafkaKeys.NAMES);
        return new InvalidSettingException(Spelling.unknown(key, known));
    }

    private static void checkPlain(String key, String value) {
        if (QUOTED_OR_COMMENTED.matcher(value).find()) {
            throw new InvalidSettingException(
                    key + " is " + quote(value) + "; write the value without quotes, and a comment on its own line");
        }
        if (value.startsWith("~/")) {
            throw new InvalidSettingException(
                    key + " is " + quote(value) + ", but ~ is not expanded; write the whole path");
        }
    }

    private static void checkOneId(BrokerConfig config) {
        for (ConfigEntry.Synonym id : config.given(BROKER_ID)) {
            if (!BROKER_ID.format().parse(id.name(), id.value()).equals(config.get(BROKER_ID))) {
                throw new InvalidSettingException("broker.id is " + config.get(BROKER_ID) + " but " + id.name() + " is "
                        + id.value() + "; they are one setting, so keep one");
            }
        }
    }

    /** A broker that used another store than was meant would be a cluster of its own. */
    private static void checkOneStore(BrokerConfig config) {
        boolean kubernetes = config.get(METADATA_STORE) == StoreKind.KUBERNETES;
        if (kubernetes && config.isSet(METADATA_DIR)) {
            throw new InvalidSettingException("metadata.dir is set, but metadata.store is kubernetes; keep one");
        }
        for (Setting<?> setting : List.of(KUBERNETES_CLUSTER, KUBERNETES_NAMESPACE, KUBERNETES_KUBECONFIG)) {
            if (!kubernetes && config.isSet(setting)) {
                throw new InvalidSettingException(
                        setting + " is set, but the store is a directory; add the line metadata.store=kubernetes");
            }
        }
    }

    /** The settings, and the keys and variables that were accepted but have no meaning here. */
    public record Loaded(BrokerConfig config, List<String> ignored) {}
}
