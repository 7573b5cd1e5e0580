package dev.weir.broker.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The settings of one kind of resource, in the order declared. Filled while its owning class is initialised. */
final class Registry {
    private final List<Setting<?>> settings = new ArrayList<>();
    private final Map<String, Setting<?>> byName = new HashMap<>();

    <T> Setting<T> add(Setting<T> setting) {
        for (Setting.Name name : setting.names()) {
            if (byName.put(name.key(), setting) != null) {
                throw new IllegalStateException(name.key() + " is declared twice");
            }
        }
        settings.add(setting);
        return setting;
    }

    List<Setting<?>> all() {
        return Collections.unmodifiableList(settings);
    }

    /** Keys and aliases. */
    Set<String> names() {
        return Collections.unmodifiableSet(byName.keySet());
    }

    @Nullable
    Setting<?> find(String name) {
        return byName.get(name);
    }

    /** @throws InvalidSettingException with the nearest name, if there is no such setting */
    Setting<?> require(String name) {
        Setting<?> setting = byName.get(name);
        if (setting == null) {
            throw new InvalidSettingException(Spelling.unknown(name, names()));
        }
        return setting;
    }
}
