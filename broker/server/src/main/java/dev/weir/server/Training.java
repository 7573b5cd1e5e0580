package dev.weir.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.broker.Broker;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.ConfigLoader;
import dev.weir.broker.config.Listener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The run from which the JVM records its start-up cache: a first start, a restart, and what clients do after each.
 * Whatever runs here is loaded at every later start, needed or not, so it keeps to what nearly every broker does.
 */
final class Training {
    private static final String HOST = "127.0.0.1";
    private static final long PATIENCE_MINUTES = 3;

    private Training() {}

    static void run() throws Exception {
        Path folder = Files.createTempDirectory("weir-training-");
        try {
            ConfigLoader.Loaded settings = settings(folder);
            int port =
                    settings.config().get(BrokerSettings.LISTENERS).getFirst().port();
            // The main thread only keeps the time, so that a broker that hangs cannot hang the build.
            BrokerProcess.onNewThread("weir-training", () -> {
                        Broker first = BrokerProcess.startBroker(settings.config());
                        TrainingClient.exercise(HOST, port);
                        first.close();
                        return restart(settings, port);
                    })
                    .get(PATIENCE_MINUTES, TimeUnit.MINUTES);
        } finally {
            delete(folder);
        }
    }

    private static int restart(ConfigLoader.Loaded settings, int port) {
        CompletableFuture<Void> stop = StopSignal.listen();
        return BrokerProcess.run(settings, stop, httpPort -> {
            TrainingClient.exercise(HOST, port);
            get(httpPort, "/q/health/ready");
            get(httpPort, "/q/metrics");
            stop.complete(null);
        });
    }

    private static ConfigLoader.Loaded settings(Path folder) throws IOException {
        int port = Preflight.freePort(new Listener("PLAINTEXT", HOST, 0), BrokerSettings.LISTENERS);
        Path file = Files.write(
                folder.resolve("server.properties"),
                List.of(
                        "listeners=PLAINTEXT://" + HOST + ":" + port,
                        "http.port=0",
                        "storage.journal.bytes=" + (32 << 20),
                        "offsets.topic.num.partitions=2",
                        "group.initial.rebalance.delay.ms=0"));
        return ConfigLoader.load(
                SettingsFile.read(file),
                Map.of("WEIR_LOG_DIRS", folder.resolve("data").toString()));
    }

    private static void get(int port, String path) {
        try (Socket socket = new Socket(InetAddress.ofLiteral(HOST), port)) {
            socket.getOutputStream().write(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(US_ASCII));
            String answer = new String(socket.getInputStream().readAllBytes(), US_ASCII);
            if (!answer.startsWith("HTTP/1.0 200")) {
                throw new IllegalStateException(path + " answered " + answer);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        }
    }
}
