package dev.weir.server;

import dev.weir.broker.Broker;
import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.ConfigLoader;
import dev.weir.broker.config.Listener;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.LocalDisk;
import dev.weir.broker.metadata.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** One broker and its HTTP server, from start to the signal that stops them. Runs on the calling thread. */
final class BrokerProcess {
    /** In the line that says a broker has started, which {@link LocalCluster} waits for. */
    static final String READY = " is ready. Connect to ";

    private static final Logger LOG = Logger.getLogger("dev.weir.Weir");

    /** The broker has the cores to itself for this long. If it needs longer, probes must meanwhile find it alive. */
    private static final long HEAD_START_MILLIS = 2_000;

    private BrokerProcess() {}

    static int run(ConfigLoader.Loaded settings) {
        return run(settings, StopSignal.listen(), _ -> {});
    }

    /** @param whenReady is given the HTTP port */
    static int run(ConfigLoader.Loaded settings, CompletableFuture<Void> stop, IntConsumer whenReady) {
        BrokerConfig config = settings.config();
        Preflight.check(config);
        if (!settings.ignored().isEmpty()) {
            LOG.info("These settings have no meaning in Weir: " + String.join(", ", settings.ignored()));
        }
        CompletableFuture<Broker> starting = onNewThread("weir-start", () -> startBroker(config));
        try {
            await(CompletableFuture.anyOf(starting, stop)
                    .completeOnTimeout(null, HEAD_START_MILLIS, TimeUnit.MILLISECONDS));
            Listener http = HttpServer.start(config, starting);
            await(CompletableFuture.anyOf(starting, stop));
            if (!stop.isDone()) {
                announce(starting.resultNow(), config, http);
                whenReady.accept(http.port());
            }
            await(stop);
        } finally {
            // One that is still starting has promised nothing to anyone, and ends with the process.
            if (starting.state() == Future.State.SUCCESS) {
                starting.resultNow().close();
            }
        }
        LOG.info("Broker " + config.get(BrokerSettings.BROKER_ID) + " has stopped.");
        return 0;
    }

    static Broker startBroker(BrokerConfig config) {
        Disk disk = new LocalDisk(config.get(BrokerSettings.STORAGE_DIRECT_IO));
        return Broker.start(config, disk, Stores.chosenBy(config, disk));
    }

    static <T> CompletableFuture<T> onNewThread(String name, Supplier<T> work) {
        return CompletableFuture.supplyAsync(
                work, task -> Thread.ofPlatform().name(name).start(task));
    }

    private static void announce(Broker broker, BrokerConfig config, Listener http) {
        List<String> addresses = new ArrayList<>();
        for (Endpoint endpoint : broker.cluster().self().endpoints()) {
            addresses.add(new Listener(endpoint.listener(), endpoint.host(), endpoint.port()).address());
        }
        LOG.info("Version " + Version.number() + "; data in "
                + config.get(BrokerSettings.LOG_DIRS).toAbsolutePath() + "; metrics at http://" + http.address()
                + "/q/metrics");
        LOG.info("Broker " + config.get(BrokerSettings.BROKER_ID) + READY + String.join(" or ", addresses));
    }

    private static void await(CompletableFuture<?> future) {
        try {
            future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
