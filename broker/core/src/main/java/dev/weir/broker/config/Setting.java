package dev.weir.broker.config;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One setting of a broker or a topic. Each is a constant of {@link BrokerSettings} or {@link TopicSettings}, completed
 * while that class is initialised and never changed afterwards.
 */
public final class Setting<T> {
    private final List<Name> names = new ArrayList<>();
    private final Format<T> format;
    private final String defaultText;
    private final String doc;

    private @Nullable Function<BrokerConfig, String> derivation;
    private @Nullable Setting<T> brokerDefault;
    private boolean dynamic;
    private boolean takesEffect = true;

    /** @param defaultText as a user would write it; empty for no value */
    Setting(String key, Format<T> format, String defaultText, String doc) {
        this.names.add(new Name(key, 1));
        this.format = format;
        this.defaultText = defaultText;
        this.doc = doc;
    }

    public String key() {
        return names.getFirst().key();
    }

    public SettingType type() {
        return format.type();
    }

    public String doc() {
        return doc;
    }

    /** Whether it can be altered while the broker runs. */
    public boolean isDynamic() {
        return dynamic;
    }

    @Override
    public String toString() {
        return key();
    }

    Setting<T> dynamic() {
        dynamic = true;
        return this;
    }

    /** Accepted for compatibility; its doc says why it has no meaning here. */
    Setting<T> withoutEffect() {
        takesEffect = false;
        return this;
    }

    Setting<T> alias(String key) {
        names.add(new Name(key, 1));
        return this;
    }

    /** The default depends on settings declared earlier, and the default text only describes it. */
    Setting<T> derived(Function<BrokerConfig, String> derivation) {
        this.derivation = derivation;
        return this;
    }

    /** Gives a topic's setting a broker's setting, which holds for topics that do not set their own. */
    Setting<T> brokerDefault(String key, Name... aliases) {
        brokerDefault = new Setting<>(key, format, defaultText, doc).dynamic();
        brokerDefault.names.addAll(List.of(aliases));
        brokerDefault.takesEffect = takesEffect;
        return this;
    }

    @Nullable
    Setting<T> brokerDefault() {
        return brokerDefault;
    }

    /** The key, then its aliases. Of several that are set, the first counts. */
    List<Name> names() {
        return names;
    }

    Name name(String key) {
        for (Name name : names) {
            if (name.key().equals(key)) {
                return name;
            }
        }
        throw new IllegalArgumentException(key + " is not a name of " + this);
    }

    Format<T> format() {
        return format;
    }

    boolean takesEffect() {
        return takesEffect;
    }

    boolean isDerived() {
        return derivation != null;
    }

    String defaultText() {
        return defaultText;
    }

    String defaultText(BrokerConfig config) {
        return derivation == null ? defaultText : derivation.apply(config);
    }

    T parse(String text) {
        return format.parse(key(), text);
    }

    /** A key for a setting. A number under it is multiplied by the scale, unless it is negative and so means "never". */
    record Name(String key, long scale) {
        static Name millisIn(TimeUnit unit, String key) {
            return new Name(key, unit.toMillis(1));
        }

        String inSettingsUnit(String text) {
            if (scale == 1) {
                return text;
            }
            long amount = Format.intFrom(-1).parse(key, text);
            return Long.toString(amount < 0 ? amount : amount * scale);
        }
    }
}
