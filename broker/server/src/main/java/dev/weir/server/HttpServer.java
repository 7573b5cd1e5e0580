package dev.weir.server;

import static dev.weir.broker.config.BrokerSettings.HTTP_PORT;
import static dev.weir.broker.config.BrokerSettings.LISTENERS;

import dev.weir.broker.Broker;
import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.Listener;
import dev.weir.broker.runtime.StartupException;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.util.ExceptionUtil;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/**
 * The Quarkus application, which serves metrics and health until the process ends. Quarkus makes this object itself,
 * once in a process, so the broker reaches it through a static field.
 */
@Singleton
@Unremovable
public final class HttpServer implements QuarkusApplication {
    /** Half of Prometheus's usual timeout. */
    private static final Duration SCRAPE_PATIENCE = Duration.ofSeconds(5);

    private static final CompletableFuture<Void> SERVING = new CompletableFuture<>();
    private static volatile Future<Broker> starting = new CompletableFuture<>();

    private final PrometheusMeterRegistry registry;

    HttpServer(PrometheusMeterRegistry registry) {
        this.registry = registry;
    }

    static Listener listener(BrokerConfig config) {
        return new Listener("HTTP", config.get(LISTENERS).getFirst().host(), config.get(HTTP_PORT));
    }

    /** Returns the address that it serves at, as soon as it does. */
    static Listener start(BrokerConfig config, Future<Broker> broker) {
        starting = broker;
        Listener wanted = listener(config);
        Listener bound = new Listener(wanted.name(), wanted.host(), Preflight.freePort(wanted, HTTP_PORT));
        System.setProperty("quarkus.http.host", bound.host());
        System.setProperty("quarkus.http.port", Integer.toString(bound.port()));
        Thread.ofPlatform()
                .name("weir-http")
                .start(() -> Quarkus.run(HttpServer.class, (_, failure) -> {
                    if (failure != null) {
                        SERVING.completeExceptionally(failure);
                    }
                }));
        try {
            SERVING.join();
        } catch (CompletionException e) {
            throw new StartupException(
                    "cannot serve HTTP on " + bound.address() + ": "
                            + ExceptionUtil.getRootCause(e).getMessage(),
                    e);
        }
        return bound;
    }

    @Override
    public int run(String... args) {
        registry.getPrometheusRegistry()
                .register(new BrokerMetrics(
                        () -> broker().map(Broker::metricSources).orElse(List.of()), SCRAPE_PATIENCE));
        SERVING.complete(null);
        Quarkus.waitForExit();
        return 0;
    }

    /** A broker that cannot go on ends its process, so one that answers is alive. A restart would mend nothing else. */
    @Produces
    @Liveness
    static HealthCheck alive() {
        return () -> HealthCheckResponse.up("process");
    }

    @Produces
    @Readiness
    static HealthCheck ready() {
        return () -> HealthCheckResponse.named("broker")
                .status(broker().filter(Broker::isReady).isPresent())
                .build();
    }

    private static Optional<Broker> broker() {
        return starting.state() == Future.State.SUCCESS ? Optional.of(starting.resultNow()) : Optional.empty();
    }
}
