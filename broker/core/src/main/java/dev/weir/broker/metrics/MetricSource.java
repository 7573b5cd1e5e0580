package dev.weir.broker.metrics;

import io.vertx.core.Future;

/** A part of the broker that has figures to report. */
public interface MetricSource {
    /** Called on the scrape's thread. A source that needs a loop's state copies it there and reports it briefly. */
    Future<?> collect(MetricSink sink);
}
