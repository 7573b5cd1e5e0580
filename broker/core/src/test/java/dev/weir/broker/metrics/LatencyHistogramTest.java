package dev.weir.broker.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LatencyHistogramTest {
    @ParameterizedTest
    @CsvSource({"0, 0", "62500, 0", "62501, 1", "125000, 1", "1000000, 4", "32768000000, 19", "99000000000, 20"})
    void aDurationFallsInTheFirstBucketWhoseBoundItDoesNotExceed(long nanos, int bucket) {
        LatencyHistogram histogram = new LatencyHistogram();
        histogram.record(nanos);
        assertThat(histogram.countIn(bucket)).isEqualTo(1);
        assertThat(histogram.count()).isEqualTo(1);
        assertThat(histogram.sumSeconds()).isEqualTo((double) nanos / 1e9);
    }
}
