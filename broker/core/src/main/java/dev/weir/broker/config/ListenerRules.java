package dev.weir.broker.config;

import static dev.weir.broker.config.BrokerSettings.ADVERTISED_LISTENERS;
import static dev.weir.broker.config.BrokerSettings.INTER_BROKER_LISTENER_NAME;
import static dev.weir.broker.config.BrokerSettings.LISTENERS;
import static dev.weir.broker.config.BrokerSettings.LISTENER_SECURITY_PROTOCOL_MAP;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What the settings about listeners must agree on. */
final class ListenerRules {
    private static final String PLAINTEXT = "PLAINTEXT";
    private static final List<String> PROTOCOLS = List.of(PLAINTEXT, "SSL", "SASL_PLAINTEXT", "SASL_SSL");

    static final Format<Map<String, String>> PROTOCOL_MAP = new Format<>(
            SettingType.STRING, "a list of NAME:PROTOCOL, such as INTERNAL:PLAINTEXT", ListenerRules::parseProtocolMap);

    private ListenerRules() {}

    /** Brokers use the listener named PLAINTEXT, as Kafka's do, or else the first. */
    static String defaultInterBrokerName(BrokerConfig config) {
        List<Listener> listeners = config.get(LISTENERS);
        return namesOf(LISTENERS, listeners).contains(PLAINTEXT)
                ? PLAINTEXT
                : listeners.getFirst().name();
    }

    static void check(BrokerConfig config) {
        Set<String> bound = namesOf(LISTENERS, config.get(LISTENERS));
        Set<String> advertised = namesOf(ADVERTISED_LISTENERS, config.get(ADVERTISED_LISTENERS));
        for (Listener listener : config.get(LISTENERS)) {
            checkProtocol(listener.name(), config.get(LISTENER_SECURITY_PROTOCOL_MAP));
            if (!advertised.contains(listener.name())) {
                throw new InvalidSettingException(
                        "advertised.listeners has no address for listener " + listener.name());
            }
        }
        for (Listener listener : config.get(ADVERTISED_LISTENERS)) {
            if (!bound.contains(listener.name())) {
                throw new InvalidSettingException(
                        "advertised.listeners names " + listener.name() + ", which is not in listeners");
            }
            if (listener.isWildcard()) {
                throw new InvalidSettingException("advertised.listeners has " + listener
                        + ", which no client can connect to; give this machine's name or address");
            }
        }
        String interBroker = config.get(INTER_BROKER_LISTENER_NAME);
        if (!bound.contains(interBroker)) {
            throw new InvalidSettingException("inter.broker.listener.name is "
                    + InvalidSettingException.quote(interBroker) + ", which is not in listeners");
        }
    }

    private static void checkProtocol(String name, Map<String, String> protocols) {
        String protocol = protocols.getOrDefault(name, name);
        if (!PROTOCOLS.contains(protocol)) {
            throw new InvalidSettingException("listener " + name + " has no security protocol; add " + name
                    + ":PLAINTEXT to listener.security.protocol.map");
        }
        if (!protocol.equals(PLAINTEXT)) {
            throw new InvalidSettingException("listener " + name + " asks for " + protocol
                    + ", but Weir has only PLAINTEXT listeners and will not serve it unprotected");
        }
    }

    private static Set<String> namesOf(Setting<?> setting, List<Listener> listeners) {
        if (listeners.isEmpty()) {
            throw new InvalidSettingException(setting + " must have at least one listener for clients");
        }
        Set<String> names = new HashSet<>();
        for (Listener listener : listeners) {
            if (!names.add(listener.name())) {
                throw new InvalidSettingException(setting + " has two listeners named " + listener.name());
            }
        }
        return names;
    }

    private static Map<String, String> parseProtocolMap(String text) {
        Map<String, String> protocols = new HashMap<>();
        for (String entry : Format.split(text.toUpperCase(Locale.ROOT))) {
            String[] parts = entry.split(":", -1);
            Format.require(parts.length == 2 && PROTOCOLS.contains(parts[1].strip()));
            Format.require(protocols.put(parts[0].strip(), parts[1].strip()) == null);
        }
        return Map.copyOf(protocols);
    }
}
