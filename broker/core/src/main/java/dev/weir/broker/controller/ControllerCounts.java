package dev.weir.broker.controller;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.ShardDraft;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import java.util.concurrent.atomic.AtomicLong;

/** What this broker has committed as the controller. The control loop counts; any thread may report. */
final class ControllerCounts {
    private static final Metric TERMS =
            Metric.counter("weir_controller_terms_total", "Controller terms that this broker has begun.");
    private static final Metric ELECTIONS =
            Metric.counter("weir_leader_elections_total", "Leader epochs that this broker has granted.");
    private static final Metric UNCLEAN_ELECTIONS = Metric.counter(
            "weir_unclean_leader_elections_total", "Elections of a leader that may lack committed records.");
    private static final Metric COMMITS = Metric.histogram(
            "weir_controller_commit_seconds", "Time to decide a batch of changes and write it to the store.");

    private final AtomicLong terms = new AtomicLong();
    private final AtomicLong elections = new AtomicLong();
    private final AtomicLong uncleanElections = new AtomicLong();
    private final LatencyHistogram commits = new LatencyHistogram();

    void add(Draft committed, boolean beganTerm, long nanos) {
        terms.addAndGet(beganTerm ? 1 : 0);
        elections.addAndGet(committed.elections());
        uncleanElections.addAndGet(committed.electedAtRisk().size());
        if (beganTerm || committed.shards().stream().anyMatch(ShardDraft::isChanged)) {
            commits.record(nanos);
        }
    }

    void report(MetricSink sink) {
        sink.value(TERMS, terms.doubleValue());
        sink.value(ELECTIONS, elections.doubleValue());
        sink.value(UNCLEAN_ELECTIONS, uncleanElections.doubleValue());
        sink.histogram(COMMITS, commits);
    }
}
