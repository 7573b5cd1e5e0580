package dev.weir.server;

import static dev.weir.broker.config.BrokerSettings.HTTP_PORT;
import static dev.weir.broker.config.BrokerSettings.LISTENERS;
import static dev.weir.broker.config.BrokerSettings.QUEUED_MAX_REQUEST_BYTES;
import static dev.weir.broker.config.BrokerSettings.STORAGE_MEMORY_BYTES;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.Listener;
import dev.weir.broker.config.Setting;
import dev.weir.broker.runtime.StartupException;
import io.netty.util.internal.PlatformDependent;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;

/** Finds what would stop a broker later, before it has joined its cluster and been given partitions to lead. */
final class Preflight {
    private Preflight() {}

    static void check(BrokerConfig config) {
        Listener http = HttpServer.listener(config);
        for (Listener listener : config.get(LISTENERS)) {
            freePort(listener, LISTENERS);
            if (listener.port() != 0
                    && listener.port() == http.port()
                    && listener.host().equals(http.host())) {
                throw new StartupException(
                        "http.port is " + http.port() + ", which listener " + listener.name() + " uses; set another");
            }
        }
        freePort(http, HTTP_PORT);
        checkMemory(config);
    }

    /** The listener's port, or a free one for port 0. It binds without listening, so no client gets through. */
    static int freePort(Listener listener, Setting<?> setting) {
        InetSocketAddress address = new InetSocketAddress(listener.host(), listener.port());
        try (SocketChannel probe = SocketChannel.open()) {
            if (address.isUnresolved()) {
                throw new IOException("no such host");
            }
            probe.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address);
            return probe.socket().getLocalPort();
        } catch (IOException e) {
            throw new StartupException(
                    "cannot listen on " + listener.address() + " (" + setting + "): " + e.getMessage(), e);
        }
    }

    /** The budgets may take half: pooled buffers are rounded up, and reads need room too. */
    private static void checkMemory(BrokerConfig config) {
        long budgetMegabytes = (config.get(STORAGE_MEMORY_BYTES) >> 20) + (config.get(QUEUED_MAX_REQUEST_BYTES) >> 20);
        long limitMegabytes = PlatformDependent.maxDirectMemory() >> 20;
        if (2 * budgetMegabytes > limitMegabytes) {
            throw new StartupException(STORAGE_MEMORY_BYTES + " and " + QUEUED_MAX_REQUEST_BYTES + " come to "
                    + budgetMegabytes + " MB, over half of the JVM's " + limitMegabytes
                    + " MB of direct memory; lower them, or add -XX:MaxDirectMemorySize=" + 2 * budgetMegabytes
                    + "m to WEIR_JAVA_OPTS");
        }
    }
}
