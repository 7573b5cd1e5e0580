package dev.weir.broker;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.Listener;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.network.Listeners;
import dev.weir.broker.network.ServerPort;
import dev.weir.broker.runtime.VertxPlatform;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The bound port of each listener. */
final class Ports implements AutoCloseable {
    private final BrokerConfig config;
    private final Map<String, ServerPort> byListener = new LinkedHashMap<>();

    Ports(BrokerConfig config) {
        this.config = config;
    }

    void bind(VertxPlatform platform) {
        for (Listener listener : config.get(BrokerSettings.LISTENERS)) {
            byListener.put(listener.name(), new ServerPort(platform, listener.host(), listener.port()));
        }
    }

    /** The addresses to tell others, with the real port where any free one was asked for. */
    List<Endpoint> advertised() {
        return config.get(BrokerSettings.ADVERTISED_LISTENERS).stream()
                .map(listener -> {
                    ServerPort bound = byListener.get(listener.name());
                    int port = listener.port() == 0 && bound != null ? bound.port() : listener.port();
                    return new Endpoint(listener.name(), listener.host(), port);
                })
                .toList();
    }

    void accept(Listeners listeners) {
        byListener.forEach((name, port) -> port.accept(socket -> listeners.accept(name, socket)));
    }

    @Override
    public void close() {
        byListener.values().forEach(ServerPort::close);
    }
}
