package dev.weir.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class BrokerMetricsTest {
    private static final Metric LAG = Metric.gauge("weir_lag", "Lag.", "group");
    private static final Metric BYTES = Metric.counter("weir_bytes_total", "Bytes.", "topic");
    private static final Metric LATENCY = Metric.histogram("weir_wait_seconds", "Waits.", "api");

    @Test
    void sourcesShareOneFamily() {
        assertThat(scrape(source(sink -> sink.value(BYTES, 1, "a")), source(sink -> sink.value(BYTES, 2, "b"))))
                .containsOnlyOnce("# TYPE weir_bytes_total counter")
                .contains(
                        "weir_bytes_total{topic=\"a\",} 1.0",
                        "weir_bytes_total{topic=\"b\",} 2.0",
                        "weir_metrics_failed_sources 0.0");
    }

    @Test
    void aLabelValueStaysText() {
        assertThat(scrape(source(sink -> sink.value(LAG, 1, "a\"} 5\nweir_up \\"))))
                .contains("weir_lag{group=\"a\\\"} 5\\nweir_up \\\\\",} 1.0");
    }

    @Test
    void bucketsAreCumulative() {
        LatencyHistogram waits = new LatencyHistogram();
        waits.record(50_000);
        waits.record(950_000);
        waits.record(Duration.ofMinutes(1).toNanos());

        assertThat(scrape(source(sink -> sink.histogram(LATENCY, waits, "Produce"))))
                .contains(
                        "# TYPE weir_wait_seconds histogram",
                        "weir_wait_seconds_bucket{api=\"Produce\",le=\"0.0000625\",} 1.0",
                        "weir_wait_seconds_bucket{api=\"Produce\",le=\"0.001\",} 2.0",
                        "weir_wait_seconds_bucket{api=\"Produce\",le=\"32.768\",} 2.0",
                        "weir_wait_seconds_bucket{api=\"Produce\",le=\"+Inf\",} 3.0",
                        "weir_wait_seconds_count{api=\"Produce\",} 3.0",
                        "weir_wait_seconds_sum{api=\"Produce\",} 60.001");
    }

    @Test
    void aSourceThatFailsOrHangsCostsOnlyItsOwnFigures() {
        MetricSource hangs = _ -> Promise.promise().future();
        MetricSource lacksALabel = source(sink -> sink.value(BYTES, 1));

        assertThat(scrape(hangs, lacksALabel, source(sink -> sink.value(LAG, 7, "g"))))
                .contains("weir_lag{group=\"g\",} 7.0", "weir_metrics_failed_sources 2.0");
    }

    private static MetricSource source(Consumer<MetricSink> report) {
        return sink -> {
            report.accept(sink);
            return Future.succeededFuture();
        };
    }

    private static List<String> scrape(MetricSource... sources) {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        registry.getPrometheusRegistry().register(new BrokerMetrics(() -> List.of(sources), Duration.ofMillis(1)));
        return registry.scrape().lines().toList();
    }
}
