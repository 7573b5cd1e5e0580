package dev.weir.broker.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DescriptorsTest {
    @ParameterizedTest
    @CsvSource({"1024, 256, 256", "20000, 4096, 10784", "1048576, 4096, 1039360"})
    void filesAndConnectionsTogetherStayBelowTheLimit(int limit, int openFiles, int connections) {
        Descriptors descriptors = new Descriptors(limit);
        assertThat(descriptors.openFiles()).isEqualTo(openFiles);
        assertThat(descriptors.connections(openFiles)).isEqualTo(connections);
    }

    @Test
    void theLimitIsNoMoreThanTheProcessHas() {
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        assertThat((long) Descriptors.OF_PROCESS.limit()).isBetween(1024L, system.getMaxFileDescriptorCount());
    }
}
