package dev.weir.broker.config;

import dev.weir.broker.config.ConfigEntry.Source;
import dev.weir.broker.config.ConfigEntry.Synonym;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** A broker's settings, all parsed and checked. It never changes, so any thread may read it. */
public final class BrokerConfig {
    private static final int USUAL_COPIES = 3;

    private final Map<String, String> atStart;
    private final Map<String, String> clusterWide;
    private final Map<String, String> perBroker;
    private final IdentityHashMap<Setting<?>, Value> values = new IdentityHashMap<>();
    private final TopicConfig topicDefaults;

    private BrokerConfig(Map<String, String> atStart) {
        this.atStart = Map.copyOf(atStart);
        this.clusterWide = Map.of();
        this.perBroker = Map.of();
        for (Setting<?> setting : BrokerSettings.REGISTRY.all()) {
            values.put(setting, resolve(setting));
        }
        this.topicDefaults = TopicConfig.defaultsOf(this);
    }

    private BrokerConfig(BrokerConfig base, Map<String, String> clusterWide, Map<String, String> perBroker) {
        this.atStart = base.atStart;
        this.clusterWide = Map.copyOf(clusterWide);
        this.perBroker = Map.copyOf(perBroker);
        for (Setting<?> setting : BrokerSettings.REGISTRY.all()) {
            values.put(setting, setting.isDynamic() ? resolve(setting) : base.valueOf(setting));
        }
        this.topicDefaults = TopicConfig.defaultsOf(this);
    }

    /** Throws {@link InvalidSettingException} for an unknown key, a bad value, or values that contradict. */
    public static BrokerConfig of(Map<String, String> settings) {
        for (String key : settings.keySet()) {
            BrokerSettings.REGISTRY.require(key);
        }
        BrokerConfig config = new BrokerConfig(settings);
        ListenerRules.check(config);
        config.checkOrder(BrokerSettings.GROUP_MIN_SESSION_TIMEOUT_MS, BrokerSettings.GROUP_MAX_SESSION_TIMEOUT_MS);
        return config;
    }

    @SuppressWarnings("unchecked") // Each value was made by its own setting's parser.
    public <T> T get(Setting<T> setting) {
        return (T) valueOf(setting).parsed();
    }

    /** Whether the value comes from the user, under the key or an alias, and not from the default. */
    public boolean isSet(Setting<?> setting) {
        return valueOf(setting).isSet();
    }

    /**
     * The settings given at start, under those altered at run time, which replace any applied before. It is this same
     * object if they are unchanged. Keys that only a newer broker knows are passed over.
     */
    public BrokerConfig withDynamic(Map<String, String> clusterWide, Map<String, String> perBroker) {
        boolean unchanged = clusterWide.equals(this.clusterWide) && perBroker.equals(this.perBroker);
        return unchanged ? this : new BrokerConfig(this, clusterWide, perBroker);
    }

    /** The copies of a topic that is created without a number. {@code cluster.size}, if set, replaces the count. */
    public int defaultReplicationFactor(int brokerCount) {
        int clusterSize = get(BrokerSettings.CLUSTER_SIZE).orElse(brokerCount);
        return get(BrokerSettings.DEFAULT_REPLICATION_FACTOR).orElse(Math.clamp(clusterSize, 1, USUAL_COPIES));
    }

    TopicConfig topicDefaults() {
        return topicDefaults;
    }

    /** The value in the key's own unit; empty if there is none. */
    String text(Setting<?> setting) {
        return valueOf(setting).text();
    }

    /** Every value that the user gave for a setting, the one that counts first. */
    List<Synonym> given(Setting<?> setting) {
        List<Synonym> given = new ArrayList<>();
        for (Setting.Name name : setting.names()) {
            if (setting.isDynamic()) {
                addIfPresent(given, name.key(), perBroker, Source.DYNAMIC_BROKER);
                addIfPresent(given, name.key(), clusterWide, Source.DYNAMIC_DEFAULT_BROKER);
            }
            addIfPresent(given, name.key(), atStart, Source.STATIC_BROKER);
        }
        return given;
    }

    private void checkOrder(Setting<Integer> min, Setting<Integer> max) {
        if (get(min) > get(max)) {
            throw new InvalidSettingException(min + " (" + get(min) + ") exceeds " + max + " (" + get(max) + ")");
        }
    }

    private Value valueOf(Setting<?> setting) {
        Value value = values.get(setting);
        if (value == null) {
            throw new IllegalArgumentException(setting + " is not one of BrokerSettings");
        }
        return value;
    }

    private Value resolve(Setting<?> setting) {
        List<Synonym> given = given(setting);
        if (given.isEmpty()) {
            String text = setting.defaultText(this);
            return new Value(setting.parse(text), text, false);
        }
        Synonym first = given.getFirst();
        String text = setting.name(first.name()).inSettingsUnit(first.value());
        return new Value(setting.format().parse(first.name(), text), text, true);
    }

    private static void addIfPresent(List<Synonym> given, String key, Map<String, String> layer, Source source) {
        String text = layer.get(key);
        if (text != null) {
            given.add(new Synonym(key, text.strip(), source));
        }
    }

    private record Value(Object parsed, String text, boolean isSet) {}
}
