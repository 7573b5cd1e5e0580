package dev.weir.server;

import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSource;
import io.prometheus.client.Collector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * Gives Prometheus the broker's figures. Nothing is kept between scrapes, so a deleted topic leaves no series behind.
 * It runs on an HTTP worker thread, where it may wait.
 */
final class BrokerMetrics extends Collector implements Collector.Describable {
    static final Metric FAILED_SOURCES = Metric.gauge(
            "weir_metrics_failed_sources", "Parts of the broker whose figures are missing from this scrape.");

    private static final Logger LOG = Logger.getLogger(BrokerMetrics.class);

    private final Supplier<List<MetricSource>> sources;
    private final Duration patience;

    /** @param patience how long the sources have, after which the scrape goes out with what it has */
    BrokerMetrics(Supplier<List<MetricSource>> sources, Duration patience) {
        this.sources = sources;
        this.patience = patience;
    }

    /** The families are not known in advance. Without this, the registry would scrape to find them. */
    @Override
    public List<MetricFamilySamples> describe() {
        return List.of();
    }

    @Override
    public List<MetricFamilySamples> collect() {
        Scrape scrape = new Scrape();
        List<CompletableFuture<?>> reports = new ArrayList<>();
        for (MetricSource source : sources.get()) {
            reports.add(CompletableFuture.completedFuture(source)
                    .thenCompose(asked -> asked.collect(scrape).toCompletionStage())
                    .orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS));
        }
        int failed = 0;
        for (CompletableFuture<?> report : reports) {
            try {
                report.join();
            } catch (CompletionException e) {
                LOG.warnf("Some metrics are missing from a scrape: %s", e.getCause());
                failed++;
            }
        }
        scrape.value(FAILED_SOURCES, failed);
        return scrape.families();
    }
}
