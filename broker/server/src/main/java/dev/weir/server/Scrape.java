package dev.weir.server;

import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import io.prometheus.client.Collector;
import io.prometheus.client.Collector.MetricFamilySamples;
import io.prometheus.client.Collector.MetricFamilySamples.Sample;
import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * One scrape's figures. Event loops may add to it, so an addition holds one family's lock for a moment and no more.
 *
 * <p>Figures are kept in flat arrays and become objects only as they are written out. With an object for each, 10,000
 * partitions would give the collector megabytes to copy while every thread stands still.
 */
final class Scrape implements MetricSink {
    private static final List<String> BUCKET_BOUNDS = IntStream.rangeClosed(0, LatencyHistogram.BOUNDED_BUCKETS)
            .mapToObj(Scrape::upperBound)
            .toList();

    /** A histogram's figures are its cumulative buckets, then these. */
    private static final int COUNT = BUCKET_BOUNDS.size();

    private static final int SUM = COUNT + 1;

    private final Map<String, Family> families = new ConcurrentHashMap<>();

    @Override
    public void value(Metric metric, double value, String... labelValues) {
        familyOf(metric).add(labelValues, value);
    }

    @Override
    public void histogram(Metric metric, LatencyHistogram latencies, String... labelValues) {
        double[] figures = new double[SUM + 1];
        for (int bucket = 0; bucket < COUNT; bucket++) {
            figures[COUNT] += (double) latencies.countIn(bucket);
            figures[bucket] = figures[COUNT];
        }
        figures[SUM] = latencies.sumSeconds();
        familyOf(metric).add(labelValues, figures);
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

    private static String upperBound(int bucket) {
        return bucket == LatencyHistogram.BOUNDED_BUCKETS
                ? "+Inf"
                : BigDecimal.valueOf(LatencyHistogram.upperBoundSeconds(bucket))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    private static final class Family {
        private final Metric metric;
        private final int figuresPerSeries;
        private final List<String> labelValues = new ArrayList<>();
        private double[] figures = new double[SUM + 1];
        private int figureCount;

        Family(Metric metric) {
            this.metric = metric;
            this.figuresPerSeries = metric.kind() == Metric.Kind.HISTOGRAM ? SUM + 1 : 1;
        }

        synchronized void add(String[] labels, double... series) {
            if (labels.length != metric.labels().size() || series.length != figuresPerSeries) {
                throw new IllegalArgumentException("A series labelled " + List.of(labels) + " does not fit " + metric);
            }
            if (figureCount + series.length > figures.length) {
                figures = Arrays.copyOf(figures, 2 * figures.length);
            }
            System.arraycopy(series, 0, figures, figureCount, series.length);
            figureCount += series.length;
            Collections.addAll(labelValues, labels);
        }

        synchronized MetricFamilySamples snapshot() {
            int size = figureCount;
            List<Sample> samples = new AbstractList<>() {
                @Override
                public Sample get(int index) {
                    return sample(index);
                }

                @Override
                public int size() {
                    return size;
                }
            };
            return new MetricFamilySamples(
                    metric.name(), Collector.Type.valueOf(metric.kind().name()), metric.help(), samples);
        }

        private synchronized Sample sample(int index) {
            int width = metric.labels().size();
            int series = index / figuresPerSeries;
            List<String> values = new ArrayList<>(labelValues.subList(series * width, (series + 1) * width));
            int part = index % figuresPerSeries;
            if (figuresPerSeries == 1) {
                return new Sample(metric.name(), metric.labels(), values, figures[index]);
            }
            if (part >= COUNT) {
                return new Sample(
                        metric.name() + (part == COUNT ? "_count" : "_sum"), metric.labels(), values, figures[index]);
            }
            List<String> names = new ArrayList<>(metric.labels());
            names.add("le");
            values.add(BUCKET_BOUNDS.get(part));
            return new Sample(metric.name() + "_bucket", names, values, figures[index]);
        }
    }
}
