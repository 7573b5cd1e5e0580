package dev.weir.broker.metrics;

/** Takes one scrape's samples, from any thread. Label values come in the order of {@link Metric#labels()}. */
public interface MetricSink {
    void value(Metric metric, double value, String... labelValues);

    void histogram(Metric metric, LatencyHistogram latencies, String... labelValues);
}
