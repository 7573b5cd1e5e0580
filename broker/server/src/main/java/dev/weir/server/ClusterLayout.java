package dev.weir.server;

import static dev.weir.broker.config.BrokerSettings.ADVERTISED_LISTENERS;
import static dev.weir.broker.config.BrokerSettings.BROKER_ID;
import static dev.weir.broker.config.BrokerSettings.CLUSTER_SIZE;
import static dev.weir.broker.config.BrokerSettings.HTTP_PORT;
import static dev.weir.broker.config.BrokerSettings.LISTENERS;
import static dev.weir.broker.config.BrokerSettings.LOG_DIRS;
import static dev.weir.broker.config.BrokerSettings.METADATA_DIR;
import static dev.weir.broker.config.BrokerSettings.METADATA_STORE;
import static dev.weir.broker.config.ConfigLoader.variableFor;
import static java.util.stream.Collectors.joining;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.Listener;
import dev.weir.broker.config.StoreKind;
import dev.weir.broker.runtime.StartupException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes one broker's settings into those of a cluster on this machine. */
final class ClusterLayout {
    private static final int MAX_BROKERS = 32;

    /** Apart from a lone broker's folder, which belongs to another cluster. */
    private static final Path DEFAULT_FOLDER = Path.of("data", "cluster");

    private ClusterLayout() {}

    static List<Member> of(BrokerConfig base, int size) {
        if (size < 1 || size > MAX_BROKERS) {
            throw new StartupException("--brokers must be from 1 to " + MAX_BROKERS + ", not " + size);
        }
        Path folder = base.isSet(LOG_DIRS) ? base.get(LOG_DIRS) : DEFAULT_FOLDER;
        List<Member> members = new ArrayList<>();
        for (int index = 0; index < size; index++) {
            int id = base.get(BROKER_ID) + index;
            Map<String, String> variables = new HashMap<>();
            variables.put(variableFor(BROKER_ID), Integer.toString(id));
            variables.put(
                    variableFor(CLUSTER_SIZE),
                    Integer.toString(base.get(CLUSTER_SIZE).orElse(size)));
            variables.put(variableFor(LISTENERS), shifted(base.get(LISTENERS), index));
            variables.put(variableFor(ADVERTISED_LISTENERS), shifted(base.get(ADVERTISED_LISTENERS), index));
            variables.put(variableFor(HTTP_PORT), Integer.toString(shifted(base.get(HTTP_PORT), index)));
            variables.put(variableFor(LOG_DIRS), folder.resolve("broker-" + id).toString());
            if (base.get(METADATA_STORE) == StoreKind.DIRECTORY && !base.isSet(METADATA_DIR)) {
                variables.put(
                        variableFor(METADATA_DIR), folder.resolve("metadata").toString());
            }
            members.add(new Member(id, variables));
        }
        return members;
    }

    private static String shifted(List<Listener> listeners, int distance) {
        return listeners.stream()
                .map(listener ->
                        new Listener(listener.name(), listener.host(), shifted(listener.port(), distance)).toString())
                .collect(joining(","));
    }

    private static int shifted(int port, int distance) {
        return port == 0 ? 0 : port + distance;
    }

    /** @param variables the environment that sets this broker apart from the rest */
    record Member(int id, Map<String, String> variables) {}
}
