package dev.weir.broker.config;

import static dev.weir.broker.config.BrokerSettings.ADVERTISED_LISTENERS;
import static dev.weir.broker.config.BrokerSettings.BROKER_ID;
import static dev.weir.broker.config.BrokerSettings.HTTP_PORT;
import static dev.weir.broker.config.BrokerSettings.INTER_BROKER_LISTENER_NAME;
import static dev.weir.broker.config.BrokerSettings.LISTENERS;
import static dev.weir.broker.config.BrokerSettings.LOG_DIRS;
import static dev.weir.broker.config.BrokerSettings.METADATA_DIR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BrokerConfigTest {
    private static final BrokerConfig DEFAULTS = BrokerConfig.of(Map.of());

    @Test
    void byDefaultABrokerIsAloneOnLoopbackAndSyncs() {
        assertThat(DEFAULTS.get(LISTENERS)).containsExactly(new Listener("PLAINTEXT", "127.0.0.1", 9092));
        assertThat(DEFAULTS.get(ADVERTISED_LISTENERS)).isEqualTo(DEFAULTS.get(LISTENERS));
        assertThat(DEFAULTS.get(BrokerSettings.DURABILITY)).isEqualTo(Durability.FSYNC);
        assertThat(DEFAULTS.isSet(LISTENERS)).isFalse();
    }

    @Test
    void defaultsFollowTheSettingsTheyDependOn() {
        BrokerConfig config = BrokerConfig.of(Map.of("node.id", "7", "listeners", "plaintext://[::1]:7000"));

        assertThat(config.isSet(BROKER_ID)).isTrue();
        assertThat(config.get(LOG_DIRS)).isEqualTo(Path.of("data/broker-7"));
        assertThat(config.get(METADATA_DIR)).isEqualTo(Path.of("data/broker-7/metadata"));
        assertThat(config.get(HTTP_PORT)).isEqualTo(8000);
        assertThat(config.get(ADVERTISED_LISTENERS)).containsExactly(new Listener("PLAINTEXT", "::1", 7000));
    }

    @ParameterizedTest
    @CsvSource({"PLAINTEXT://:9092", "PLAINTEXT://0.0.0.0:9092", "PLAINTEXT://[::]:9092"})
    void aWildcardIsNeverAdvertised(String listener) {
        BrokerConfig config = BrokerConfig.of(Map.of("listeners", listener));

        assertThat(config.get(LISTENERS).getFirst().isWildcard()).isTrue();
        assertThat(config.get(ADVERTISED_LISTENERS).getFirst().isWildcard()).isFalse();
    }

    @Test
    void brokersMeetAtTheFirstListenerIfNoneIsNamedPlaintext() {
        BrokerConfig config = BrokerConfig.of(Map.of(
                "listeners", "inside://a:1, OUTSIDE://b:2",
                "listener.security.protocol.map", "INSIDE:plaintext,OUTSIDE:PLAINTEXT,UNUSED:SSL"));

        assertThat(config.get(INTER_BROKER_LISTENER_NAME)).isEqualTo("INSIDE");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            broker.id                  | one                      | broker.id must be a whole number from 0 to 2147483647, not "one"
            node.id                    | -1                       | node.id must be a whole number from 0
            durability                 | fast                     | durability must be fsync or replicated, not "fast"
            delete.topic.enable        | yes                      | must be true or false
            log.dirs                   | /a,/b                    | log.dirs must be one folder
            log.retention.hours        | 1.5                      | log.retention.hours must be a whole number
            log.cleaner.min.cleanable.ratio | NaN                 | must be a number from 0 to 1
            listeners                  | localhost:9092           | NAME://host:port
            listeners                  | PLAINTEXT://a:70000      | NAME://host:port
            listeners                  | ''                       | at least one listener
            listeners                  | PLAINTEXT://a:1,PLAINTEXT://a:2 | two listeners named PLAINTEXT
            listeners                  | INSIDE://a:1             | add INSIDE:PLAINTEXT to listener.security.protocol.map
            listeners                  | SASL_SSL://a:1           | asks for SASL_SSL
            listener.security.protocol.map | PLAINTEXT:SSL        | asks for SSL
            advertised.listeners       | PLAINTEXT://0.0.0.0:9092 | no client can connect
            advertised.listeners       | OTHER://a:1              | no address for listener PLAINTEXT
            advertised.listeners       | PLAINTEXT://a:1,B://a:2  | names B, which is not in listeners
            inter.broker.listener.name | other                    | "OTHER", which is not in listeners
            group.min.session.timeout.ms | 2000000                | exceeds group.max.session.timeout.ms
            """)
    void aBadValueIsRefusedByName(String key, String value, String message) {
        assertThatThrownBy(() -> BrokerConfig.of(Map.of(key, value)))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aMessageStaysOneShortLineWhateverTheValue() {
        assertThatThrownBy(() -> BrokerConfig.of(Map.of("broker.id", "1\n\u200b" + "2".repeat(10_000))))
                .message()
                .contains("1\\u000a\\u200b2")
                .hasLineCount(1)
                .hasSizeLessThan(300);
    }

    @Test
    void aValueForOneBrokerBeatsOneForAllWhichBeatsTheFile() {
        BrokerConfig file = BrokerConfig.of(Map.of("message.max.bytes", "1"));
        BrokerConfig all = file.withDynamic(Map.of("message.max.bytes", "2"), Map.of());
        BrokerConfig one = all.withDynamic(Map.of("message.max.bytes", "2"), Map.of("message.max.bytes", "3"));

        assertThat(all.topicDefaults().maxMessageBytes()).isEqualTo(2);
        assertThat(one.topicDefaults().maxMessageBytes()).isEqualTo(3);
        assertThat(one.withDynamic(Map.of(), Map.of()).topicDefaults().maxMessageBytes())
                .isEqualTo(1);
        assertThat(all.withDynamic(Map.of("message.max.bytes", "2"), Map.of())).isSameAs(all);
    }

    @Test
    void storedKeysThatAreUnknownOrFixedChangeNothing() {
        BrokerConfig config = DEFAULTS.withDynamic(Map.of("from.a.newer.broker", "1", "broker.id", "9"), Map.of());

        assertThat(config.get(BROKER_ID)).isZero();
    }

    @Test
    void theDefaultNumberOfCopiesFollowsTheDeclaredSizeAndNotWhoIsUp() {
        assertThat(DEFAULTS.defaultReplicationFactor(2)).isEqualTo(2);
        assertThat(DEFAULTS.defaultReplicationFactor(5)).isEqualTo(3);
        assertThat(BrokerConfig.of(Map.of("cluster.size", "5")).defaultReplicationFactor(1))
                .isEqualTo(3);
        assertThat(BrokerConfig.of(Map.of("default.replication.factor", "4")).defaultReplicationFactor(1))
                .isEqualTo(4);
    }
}
