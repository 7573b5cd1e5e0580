package dev.weir.server;

import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** One scrape's samples. Event loops may add to it, so an addition holds one family's lock for a moment and no more. */
final class Scrape implements MetricSink {
    private static final List<String> BUCKET_BOUNDS = IntStream.rangeClosed(0, LatencyHistogram.BOUNDED_BUCKETS)
            .mapToObj(Scrape::upperBound)
            .toList();

    private final Map<String, Family> families = new ConcurrentHashMap<>();

    @Override
    public void value(Metric metric, double value, String... labelValues) {
        familyOf(metric).add(new Sample(metric.name(), metric.labels(), labels(metric, labelValues), value));
    }

    @Override
    public void histogram(Metric metric, LatencyHistogram latencies, String... labelValues) {
        List<String> values = labels(metric, labelValues);
        List<String> bucketLabels = with(metric.labels(), "le");
        String bucketName = metric.name() + "_bucket";
        List<Sample> samples = new ArrayList<>();
        long count = 0;
        for (int bucket = 0; bucket < BUCKET_BOUNDS.size(); bucket++) {
            count += latencies.countIn(bucket);
            samples.add(new Sample(bucketName, bucketLabels, with(values, BUCKET_BOUNDS.get(bucket)), (double) count));
        }
        samples.add(new Sample(metric.name() + "_count", metric.labels(), values, (double) count));
        samples.add(new Sample(metric.name() + "_sum", metric.labels(), values, latencies.sumSeconds()));
        familyOf(metric).addAll(samples);
    }

    /** What has been reported so far, by name. */
    List<MetricFamilySamples> families() {
        return families.entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .map(entry -> entry.getValue().snapshot())
                .toList();
    }

    private Family familyOf(Metric metric) {
        Family family = families.get(metric.name());
        return family != null ? family : families.computeIfAbsent(metric.name(), _ -> new Family(metric));
    }

    private static List<String> labels(Metric metric, String[] values) {
        if (values.length != metric.labels().size()) {
            throw new IllegalArgumentException(
                    metric.name() + " has the labels " + metric.labels() + ", but got " + List.of(values));
        }
        return List.of(values);
    }

    private static List<String> with(List<String> items, String last) {
        List<String> longer = new ArrayList<>(items);
        longer.add(last);
        return longer;
    }

    private static String upperBound(int bucket) {
        return bucket == LatencyHistogram.BOUNDED_BUCKETS
                ? "+Inf"
                : BigDecimal.valueOf(LatencyHistogram.upperBoundSeconds(bucket))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    private static final class Family {
        private final Metric metric;
        private final List<Sample> samples = new ArrayList<>();

        Family(Metric metric) {
            this.metric = metric;
        }

        synchronized void add(Sample sample) {
            samples.add(sample);
        }

        synchronized void addAll(List<Sample> series) {
            samples.addAll(series);
        }

        synchronized MetricFamilySamples snapshot() {
            Collector.Type type = switch (metric.kind()) {
                case COUNTER -> Collector.Type.COUNTER;
                case GAUGE -> Collector.Type.GAUGE;
                case HISTOGRAM -> Collector.Type.HISTOGRAM;
            };
            return new MetricFamilySamples(metric.name(), type, metric.help(), new ArrayList<>(samples));
        }
    }
}
