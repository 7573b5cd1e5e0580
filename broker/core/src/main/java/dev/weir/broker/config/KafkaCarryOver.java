package dev.weir.broker.config;

import static dev.weir.broker.config.BrokerSettings.ADVERTISED_LISTENERS;
import static dev.weir.broker.config.BrokerSettings.LISTENERS;
import static dev.weir.broker.config.BrokerSettings.METADATA_DIR;
import static dev.weir.broker.config.BrokerSettings.METADATA_STORE;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the keys in a Kafka installation's file that it would be wrong to pass over. */
final class KafkaCarryOver {
    private KafkaCarryOver() {}

    /** Refuses what Weir cannot honour, and takes the controller's listeners out of the lists. */
    static void translate(Map<String, String> given) {
        List<String> controllerListeners =
                Format.split(given.getOrDefault("controller.listener.names", "").toUpperCase(Locale.ROOT));
        given.forEach((key, value) -> {
            String objection = value.isEmpty() || isForController(key, controllerListeners)
                    ? null
                    : objection(key, value.toLowerCase(Locale.ROOT), given);
            // The value is left out: it may be a password.
            if (objection != null) {
                throw new InvalidSettingException(InvalidSettingException.quote(key) + " " + objection);
            }
        });
        requireStore(given);
        if (!controllerListeners.isEmpty()) {
            dropListeners(given, LISTENERS, controllerListeners);
            dropListeners(given, ADVERTISED_LISTENERS, controllerListeners);
            given.remove(ADVERTISED_LISTENERS.key(), "");
        }
    }

    private static @Nullable String objection(String key, String value, Map<String, String> given) {
        String unprotected = "cannot be honoured: Weir has no TLS, authentication or ACLs; remove it to run without";
        return switch (key) {
            case "process.roles" ->
                value.contains("broker") ? null : "makes this node only a controller, and Weir needs no such node";
            case "security.inter.broker.protocol" -> value.equals("plaintext") ? null : unprotected;
            case "ssl.client.auth" -> value.equals("none") ? null : unprotected;
            case "max.connections.per.ip" ->
                value.equals("0") ? "cannot be honoured: Weir does not turn clients away by address" : null;
            case "create.topic.policy.class.name", "alter.config.policy.class.name", "config.providers" ->
                "cannot be honoured: Weir loads no plug-ins; remove it to run without";
            case "remote.log.storage.system.enable" ->
                value.equals("false") ? null : "cannot be honoured: Weir has no tiered storage";
            case "port", "host.name" -> replacedBy(LISTENERS, given);
            case "advertised.port", "advertised.host.name" -> replacedBy(ADVERTISED_LISTENERS, given);
            default -> KafkaKeys.isAboutSecurity(key) ? unprotected : null;
        };
    }

    private static @Nullable String replacedBy(Setting<?> setting, Map<String, String> given) {
        return given.containsKey(setting.key())
                ? null
                : "is no longer read; write " + setting + "=PLAINTEXT://host:port";
    }

    private static boolean isForController(String key, List<String> controllerListeners) {
        for (String name : controllerListeners) {
            if (key.startsWith("listener.name." + name.toLowerCase(Locale.ROOT) + ".")) {
                return true;
            }
        }
        return key.equals("sasl.mechanism.controller.protocol");
    }

    /** Without this, three brokers of one Kafka cluster would silently become three clusters. */
    private static void requireStore(Map<String, String> given) {
        if (given.containsKey(METADATA_DIR.key()) || given.containsKey(METADATA_STORE.key())) {
            return;
        }
        for (String key : given.keySet()) {
            if (key.equals("zookeeper.connect") || key.startsWith("controller.quorum.")) {
                throw new InvalidSettingException(InvalidSettingException.quote(key)
                        + " names a store that Weir does not use; add the line metadata.dir=<a folder that this"
                        + " cluster's brokers share>, or metadata.store=kubernetes");
            }
        }
    }

    private static void dropListeners(Map<String, String> given, Setting<?> setting, List<String> names) {
        String text = given.get(setting.key());
        if (text != null) {
            List<String> kept = new ArrayList<>(Format.split(text));
            for (String name : names) {
                kept.removeIf(listener -> listener.toUpperCase(Locale.ROOT).startsWith(name + "://"));
            }
            given.put(setting.key(), String.join(",", kept));
        }
    }
}
