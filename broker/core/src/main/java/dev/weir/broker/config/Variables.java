package dev.weir.broker.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Settings from the environment, where {@code log.dirs} is {@code WEIR_LOG_DIRS}. */
final class Variables {
    private static final String PREFIX = "WEIR_";
    private static final Set<String> FOR_SCRIPTS = Set.of("WEIR_JAVA_OPTS", "WEIR_KUBE_BIN");
    private static final int MAX_TYPOS = 2;

    /** What Kubernetes gives every Pod for each Service whose name starts with "weir". */
    private static final Pattern SERVICE_LINK = Pattern.compile(
            "\\w*(_SERVICE_HOST|_SERVICE_PORT\\w*|_PORT_\\d+_(TCP|UDP|SCTP)\\w*)=.*|\\w*_PORT=(tcp|udp|sctp)://.*");

    private Variables() {}

    static String nameOf(String key) {
        return PREFIX + key.toUpperCase(Locale.ROOT).replace('.', '_');
    }

    /**
     * Puts the environment's settings in place of the file's, under whichever name the file has them.
     *
     * @return the variables that resemble no setting, and so may be meant for another program
     */
    static List<String> overlay(Map<String, String> environment, Map<String, String> file) {
        Map<String, String> settings = new TreeMap<>();
        List<String> strangers = new ArrayList<>();
        new TreeMap<>(environment).forEach((name, value) -> {
            if (!name.startsWith(PREFIX)
                    || FOR_SCRIPTS.contains(name)
                    || SERVICE_LINK.matcher(name + "=" + value).matches()) {
                return;
            }
            String key =
                    name.substring(PREFIX.length()).toLowerCase(Locale.ROOT).replace('_', '.');
            Setting<?> setting = BrokerSettings.REGISTRY.find(key);
            if (setting != null) {
                setting.names().forEach(alias -> file.remove(alias.key()));
            }
            if (setting != null || KafkaKeys.contains(key)) {
                settings.put(key, value.strip());
            } else {
                refuseIfMisspelt(name, key);
                strangers.add(name);
            }
        });
        file.putAll(settings);
        return strangers;
    }

    private static void refuseIfMisspelt(String name, String key) {
        String nearest = Spelling.nearest(key, BrokerSettings.REGISTRY.names());
        if (Spelling.distance(key, nearest) <= MAX_TYPOS) {
            throw new InvalidSettingException(
                    InvalidSettingException.quote(name) + " is not a setting; the nearest is " + nameOf(nearest));
        }
    }
}
