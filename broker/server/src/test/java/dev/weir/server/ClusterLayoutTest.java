package dev.weir.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.ConfigLoader;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusterLayoutTest {
    @Test
    void brokersDifferInIdPortsAndFolderAndShareTheStore() {
        BrokerConfig third = third(Map.of());

        assertThat(third.get(BrokerSettings.BROKER_ID)).isEqualTo(2);
        assertThat(third.get(BrokerSettings.ADVERTISED_LISTENERS).getFirst().address())
                .isEqualTo("127.0.0.1:9094");
        assertThat(third.get(BrokerSettings.HTTP_PORT)).isEqualTo(10_094);
        assertThat(third.get(BrokerSettings.LOG_DIRS)).isEqualTo(Path.of("data/cluster/broker-2"));
        assertThat(third.get(BrokerSettings.METADATA_DIR)).isEqualTo(Path.of("data/cluster/metadata"));
        assertThat(third.defaultReplicationFactor(1)).isEqualTo(3);
    }

    @Test
    void aFileGivesTheStartingPoint() {
        BrokerConfig third = third(Map.of(
                "node.id",
                "5",
                "log.dir",
                "/data",
                "listeners",
                "PLAINTEXT://127.0.0.1:0",
                "metadata.store",
                "kubernetes"));

        assertThat(third.get(BrokerSettings.LOG_DIRS)).isEqualTo(Path.of("/data/broker-7"));
        assertThat(third.get(BrokerSettings.LISTENERS).getFirst().port()).isZero();
        assertThat(third.isSet(BrokerSettings.METADATA_DIR)).isFalse();
    }

    @Test
    void aClusterHasAtLeastOneBroker() {
        assertThatThrownBy(() -> ClusterLayout.of(BrokerConfig.of(Map.of()), 0)).hasMessageContaining("from 1 to 32");
    }

    private static BrokerConfig third(Map<String, String> file) {
        ClusterLayout.Member member = ClusterLayout.of(BrokerConfig.of(file), 3).get(2);
        return ConfigLoader.load(file, member.variables()).config();
    }
}
