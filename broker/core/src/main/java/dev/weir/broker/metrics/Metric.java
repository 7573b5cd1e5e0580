package dev.weir.broker.metrics;

import java.util.List;

/** A family of series, under its full Prometheus name. */
public record Metric(String name, Kind kind, String help, List<String> labels) {
    public enum Kind {
        COUNTER,
        GAUGE,
        HISTOGRAM
    }

    public static Metric counter(String name, String help, String... labels) {
        return new Metric(name, Kind.COUNTER, help, List.of(labels));
    }

    public static Metric gauge(String name, String help, String... labels) {
        return new Metric(name, Kind.GAUGE, help, List.of(labels));
    }

    public static Metric histogram(String name, String help, String... labels) {
        return new Metric(name, Kind.HISTOGRAM, help, List.of(labels));
    }
}
