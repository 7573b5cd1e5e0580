package dev.weir.systemtest.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Bootstrap;
import dev.weir.systemtest.fixture.Child;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Ports;
import dev.weir.systemtest.fixture.Programs;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.WeirCluster;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user sees when a broker starts, will not start, and stops. */
class StartUpTest {
    @AutoClose
    private final WeirCluster cluster = new WeirCluster(1, Map.of());

    private final WeirBroker broker = cluster.broker(1);

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "HUP"})
    void aBrokerSaysWhereToConnectAndStopsCleanlyOnASignal(String signal) {
        Child process = broker.launch();
        awaitOutput(process, "Broker 1 is ready. Connect to " + broker.address());

        process.signal(signal);

        assertThat(process.result()).endsWith("Broker 1 has stopped.\n").doesNotContain("WARN", "ERROR", "uarkus");
        assertThat(process.stdout().lines()).hasSizeLessThan(12);
        assertThat(process.stderr()).isEmpty();
    }

    @Test
    void theStartUpCacheFitsAndLeavesKubernetesOut() {
        Map<String, String> variables = Map.of(
                "WEIR_JAVA_OPTS",
                "-XX:AOTMode=on -Xlog:class+load",
                "WEIR_LISTENERS",
                "PLAINTEXT://" + broker.address(),
                "WEIR_LOG_DIRS",
                broker.dataFolder().toString());
        try (Child process = Programs.weir("cached", variables, "start")) {
            awaitOutput(process, "is ready");

            assertThat(process.stdout().lines())
                    .anyMatch(line -> line.endsWith("dev.weir.broker.Broker source: shared objects file"))
                    .noneMatch(line -> line.contains("io.fabric8"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            durability            | fast          | durability must be fsync or replicated
            log.retension.hours   | 1             | the nearest is log.retention.hours
            authorizer.class.name | Authorizer    | cannot be honoured
            storage.memory.bytes  | 8000000000    | MaxDirectMemorySize
            """)
    void aWrongSettingIsOneLineAndCreatesNothing(String key, String value, String cause) {
        assertRefused(broker.set(key, value).launch(), cause);
        assertThat(broker.dataFolder()).doesNotExist();
    }

    @Test
    void aBusyPortIsOneLine() throws Exception {
        for (int port : new int[] {broker.port(), broker.httpPort()}) {
            try (var _ = new ServerSocket(port, 1, InetAddress.ofLiteral(Ports.HOST))) {
                assertRefused(broker.launch(), "cannot listen on " + Ports.HOST + ":" + port);
            }
        }
    }

    @Test
    void aDataFolderInUseIsOneLine() {
        broker.start();

        assertRefused(
                cluster.add(1).set("log.dirs", broker.dataFolder()).launch(),
                broker.dataFolder().toString());
    }

    @Test
    void aFileWhereAFolderBelongsIsOneLine() throws Exception {
        Path file = Files.createFile(cluster.home().resolve("file"));

        assertRefused(cluster.add(2).set("log.dirs", file).launch(), file.toString());
        assertRefused(cluster.add(3).set("metadata.dir", file).launch(), file.toString());
    }

    @Test
    void aKafkaInstallationsFileStartsOnceItNamesItsStore() throws Exception {
        Path file = Files.writeString(cluster.home().resolve("server.properties"), """
                process.roles=broker,controller
                node.id=1
                controller.quorum.bootstrap.servers=localhost:%2$d
                listeners=PLAINTEXT://%1$s,CONTROLLER://127.0.0.1:%2$d
                inter.broker.listener.name=PLAINTEXT
                advertised.listeners=PLAINTEXT://%1$s,CONTROLLER://localhost:%2$d
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
                num.network.threads=3
                socket.send.buffer.bytes=102400
                log.dirs=%3$s
                num.partitions=2
                offsets.topic.replication.factor=1
                share.coordinator.state.topic.min.isr=1
                transaction.state.log.min.isr=1
                log.retention.hours=168
                """.formatted(
                        broker.address(), Ports.free(), broker.dataFolder()));
        assertRefused(Programs.weir("no-store", Map.of(), "start", file), "add the line metadata.dir=");

        Files.writeString(file, "metadata.dir=" + cluster.metadataFolder(), StandardOpenOption.APPEND);
        try (Child process = Programs.weir("from-kafka", Map.of(), "start", file)) {
            awaitOutput(process, "is ready");

            assertThat(process.stdout()).containsOnlyOnce("num.network.threads").doesNotContain("log.retention.hours");
            try (var producer = broker.producer()) {
                assertThat(producer.partitionsFor("created")).hasSize(2);
            }
        }
    }

    @Test
    void oneCommandRunsAClusterThatOutlivesABrokerAndStopsTogether() throws Exception {
        int port = Ports.freeRange(3);
        Path file = Folders.writeProperties(
                cluster.home().resolve("local.properties"),
                Map.of(
                        "listeners",
                        "PLAINTEXT://" + Ports.HOST + ":" + port,
                        "http.port",
                        0,
                        "log.dirs",
                        cluster.home()));
        Bootstrap local = () -> Ports.HOST + ":" + port;
        try (Child process = Programs.weir("local", Map.of(), "start", "--brokers", 3, file);
                var producer = local.producer()) {
            awaitOutput(process, "Process ids");
            var brokers =
                    ProcessHandle.of(process.pid()).orElseThrow().children().toList();
            assertThat(brokers).hasSize(3);
            assertThat(producer.partitionsFor("copied").getFirst().replicas()).hasSize(3);

            brokers.getLast().destroyForcibly();
            producer.send(new ProducerRecord<>("copied", "after the crash")).get();
            process.signal("TERM");

            assertThat(process.result().lines())
                    .filteredOn(line -> line.endsWith("has stopped."))
                    .hasSize(2);
            assertThat(brokers).noneMatch(ProcessHandle::isAlive);
        }
    }

    @Test
    void aLocalClusterDoesNotOutliveItsCommand() throws Exception {
        try (Child process = Programs.weir("local", localClusterAt(Ports.freeRange(2)), "start", "--brokers", 2)) {
            awaitOutput(process, "Process ids");
            var brokers =
                    ProcessHandle.of(process.pid()).orElseThrow().children().toList();
            assertThat(brokers).hasSize(2);
            try {
                process.signal("KILL");

                // An orphan that nobody collects counts as alive, but no longer has a command.
                Await.until(
                        "the brokers end",
                        () -> brokers.stream()
                                .allMatch(broker -> broker.info().command().isEmpty()));
            } finally {
                brokers.forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    @Test
    void aLocalClusterStopsIfABrokerCannotStart() throws Exception {
        int port = Ports.freeRange(2);
        try (var _ = new ServerSocket(port + 1, 1, InetAddress.ofLiteral(Ports.HOST));
                Child process = Programs.weir("local", localClusterAt(port), "start", "--brokers", 2)) {
            assertThat(process.exitCode()).isEqualTo(1);
            assertThat(process.stderr()).contains("broker 1 | weir: cannot listen on " + Ports.HOST + ":" + (port + 1));
        }
    }

    @Test
    void helpAndVersionSucceedAndWrongUsageIsExitCodeTwo() {
        assertThat(Programs.weir("help", Map.of(), "--help").result()).contains("start", "restore");
        assertThat(Programs.weir("version", Map.of(), "--version").result()).matches("weir \\d+\\.\\d+\\S*\n");

        Child wrong = Programs.weir("usage", Map.of(), "start", "--brokers", "many");
        assertThat(wrong.exitCode()).isEqualTo(2);
        assertThat(wrong.stderr()).hasLineCount(1).contains("--brokers");
    }

    private static void awaitOutput(Child process, String text) {
        Await.until("the output has: " + text, () -> {
            process.requireAlive();
            return process.stdout().contains(text);
        });
    }

    private static void assertRefused(Child process, String cause) {
        assertThat(process.exitCode()).isEqualTo(1);
        assertThat(process.stderr()).hasLineCount(1).startsWith("weir: ").contains(cause);
        assertThat(process.stdout()).doesNotContain("\tat ");
    }

    private Map<String, String> localClusterAt(int port) {
        return Map.of(
                "WEIR_LISTENERS",
                "PLAINTEXT://" + Ports.HOST + ":" + port,
                "WEIR_HTTP_PORT",
                "0",
                "WEIR_LOG_DIRS",
                cluster.home().toString());
    }
}
