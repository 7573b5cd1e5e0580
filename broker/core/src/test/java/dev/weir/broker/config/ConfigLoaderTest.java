package dev.weir.broker.config;

import static dev.weir.broker.config.BrokerSettings.ADVERTISED_LISTENERS;
import static dev.weir.broker.config.BrokerSettings.BROKER_ID;
import static dev.weir.broker.config.BrokerSettings.HTTP_PORT;
import static dev.weir.broker.config.BrokerSettings.LISTENERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.config.ConfigLoader.Loaded;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigLoaderTest {
    @Test
    void aKraftFileLosesItsControllerAndListsWhatHasNoMeaning() {
        Loaded loaded = load("""
                process.roles=broker,controller node.id=1 controller.quorum.bootstrap.servers=localhost:9093
                listeners=PLAINTEXT://:9092,CONTROLLER://:9093 controller.listener.names=CONTROLLER
                advertised.listeners=PLAINTEXT://localhost:9092,CONTROLLER://localhost:9093
                listener.security.protocol.map=CONTROLLER:SSL,PLAINTEXT:PLAINTEXT,SSL:SSL
                listener.name.controller.ssl.keystore.location=/keys
                num.io.threads=8 log.flush.interval.messages=1 metadata.dir=/shared
                """);

        assertThat(loaded.config().get(BROKER_ID)).isEqualTo(1);
        assertThat(loaded.config().get(LISTENERS)).containsExactly(new Listener("PLAINTEXT", "0.0.0.0", 9092));
        assertThat(loaded.config().get(ADVERTISED_LISTENERS))
                .containsExactly(new Listener("PLAINTEXT", "localhost", 9092));
        assertThat(loaded.ignored())
                .containsExactly(
                        "controller.listener.names",
                        "controller.quorum.bootstrap.servers",
                        "listener.name.controller.ssl.keystore.location",
                        "log.flush.interval.messages",
                        "num.io.threads",
                        "process.roles");
    }

    @Test
    void aZooKeeperFileStartsOnceItNamesItsStore() {
        String file =
                "zookeeper.connect=zk:2181 zookeeper.ssl.client.enable=true authorizer.class.name= ssl.client.auth=none";

        assertThat(load(file + " metadata.store=Kubernetes").ignored()).hasSize(4);
        assertThat(ConfigLoader.load(pairs(file), Map.of("WEIR_METADATA_DIR", "/shared"))
                        .ignored())
                .hasSize(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            zookeeper.connect=zk:2181                    | add the line metadata.dir=
            controller.quorum.voters=1@a:9093            | add the line metadata.dir=
            process.roles=controller                     | only a controller
            log.retension.hours=1                        | the nearest is log.retention.hours
            Log.Dirs=/data                               | the nearest is log.dirs
            num.io.thread=8                              | the nearest is num.io.threads
            retention.ms=1                               | a broker's default for it is log.retention.ms
            broker.id=1 node.id=2                        | broker.id is 1 but node.id is 2
            log.dirs="/data"                             | without quotes
            log.dirs=~/data                              | ~ is not expanded
            port=9093                                    | write listeners=
            authorizer.class.name=StandardAuthorizer     | cannot be honoured
            security.inter.broker.protocol=SSL           | cannot be honoured
            ssl.client.auth=required                     | cannot be honoured
            listener.name.plaintext.plain.sasl.jaas.config=x | cannot be honoured
            max.connections.per.ip=0                     | cannot be honoured
            create.topic.policy.class.name=Policy        | cannot be honoured
            remote.log.storage.system.enable=true        | cannot be honoured
            kubernetes.cluster=a                         | add the line metadata.store=kubernetes
            metadata.store=kubernetes metadata.dir=/a    | keep one
            """)
    void whatCannotBeMeantOrHonouredIsRefused(String file, String message) {
        assertThatThrownBy(() -> load(file))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aRefusalNeverShowsAPassword() {
        assertThatThrownBy(() -> load("ssl.keystore.password=hunter2"))
                .hasMessageContaining("ssl.keystore.password")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void noMisspellingOfOurKeysPassesAsKafkas() {
        assertThat(BrokerSettings.REGISTRY.names()).noneMatch(KafkaKeys::contains);
    }

    @Test
    void aVariableReplacesTheFilesValueUnderAnyOfItsNames() {
        Loaded loaded = ConfigLoader.load(
                pairs("broker.id=1 log.retention.ms=5"),
                Map.of("WEIR_NODE_ID", " 2 ", "WEIR_LOG_RETENTION_HOURS", "1", "PATH", "/bin"));

        assertThat(loaded.config().get(BROKER_ID)).isEqualTo(2);
        assertThat(loaded.config().topicDefaults().retentionMs()).isEqualTo(3_600_000);
        assertThat(loaded.ignored()).isEmpty();
    }

    @Test
    void variablesThatKubernetesInjectsForServicesAreNotSettings() {
        Loaded loaded = ConfigLoader.load(Map.of(), pairs("""
                WEIR_SERVICE_HOST=10.0.0.1 WEIR_SERVICE_PORT=9092 WEIR_SERVICE_PORT_KAFKA=9092
                WEIR_PORT=tcp://10.0.0.1:9092 WEIR_PORT_9092_TCP=tcp://10.0.0.1:9092 WEIR_PORT_9092_TCP_ADDR=10.0.0.1
                WEIR_HTTP_PORT=tcp://10.0.0.2:80 WEIR_HTTP_SERVICE_HOST=10.0.0.2 WEIR_JAVA_OPTS=-Xmx1g
                """));

        assertThat(loaded.config().isSet(HTTP_PORT)).isFalse();
        assertThat(loaded.ignored()).isEmpty();
    }

    @Test
    void aMisspeltVariableIsRefusedAndAStrangeOneListed() {
        assertThatThrownBy(() -> ConfigLoader.load(Map.of(), Map.of("WEIR_LISTENER", "PLAINTEXT://a:1")))
                .hasMessageContaining("the nearest is WEIR_LISTENERS");
        assertThat(ConfigLoader.load(Map.of(), Map.of("WEIR_HOME", "/opt")).ignored())
                .containsExactly("WEIR_HOME");
    }

    private static Loaded load(String file) {
        return ConfigLoader.load(pairs(file), Map.of());
    }

    private static Map<String, String> pairs(String text) {
        Map<String, String> pairs = new HashMap<>();
        for (String pair : text.strip().split("\\s+", -1)) {
            String[] parts = pair.split("=", 2);
            pairs.put(parts[0], parts[1]);
        }
        return pairs;
    }
}
