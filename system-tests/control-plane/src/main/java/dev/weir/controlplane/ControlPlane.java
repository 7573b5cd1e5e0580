package dev.weir.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A kube-apiserver with RBAC and its etcd, on free loopback ports, with Weir's resource definitions installed. The
 * programs come from the folder that {@code WEIR_KUBE_BIN} names. It takes some seconds to start, so tests share one and
 * each take a {@link #newNamespace}. Any thread may use it.
 */
public final class ControlPlane implements AutoCloseable {
    private static final List<String> DEFINITIONS = List.of("crds/metadatashards.weir.dev-v1.yml");
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(200);

    /** Puts back what a backup holds. */
    public interface Backup {
        void restore() throws IOException;
    }

    private final Path folder;
    private final int port;
    private final Program etcd;
    private final Program apiServer;
    private final Path adminKubeconfig;
    private final Thread killOnExit = new Thread(this::kill);
    private final AtomicInteger serial = new AtomicInteger();

    private ControlPlane(Path folder) throws IOException {
        this.folder = folder;
        String clientUrl;
        String peerUrl;
        try (ServerSocket api = freePort();
                ServerSocket client = freePort();
                ServerSocket peer = freePort()) {
            port = api.getLocalPort();
            clientUrl = "http://127.0.0.1:" + client.getLocalPort();
            peerUrl = "http://127.0.0.1:" + peer.getLocalPort();
        }
        String adminToken = UUID.randomUUID().toString();
        Path tokens = Files.writeString(folder.resolve("tokens.csv"), adminToken + ",admin,1,system:masters\n");
        Path signingKey = Files.writeString(folder.resolve("accounts.key"), newPrivateKey());
        adminKubeconfig = kubeconfig(port, adminToken, "default");
        etcd = new Program(
                "etcd",
                folder,
                "--data-dir=" + folder.resolve("etcd"),
                "--listen-client-urls=" + clientUrl,
                "--advertise-client-urls=" + clientUrl,
                "--listen-peer-urls=" + peerUrl,
                "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=default=" + peerUrl);
        apiServer = new Program(
                "kube-apiserver",
                folder,
                "--etcd-servers=" + clientUrl,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port,
                "--cert-dir=" + folder,
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--authorization-mode=RBAC",
                "--token-auth-file=" + tokens,
                "--service-account-issuer=https://127.0.0.1:" + port,
                "--service-account-key-file=" + signingKey,
                "--service-account-signing-key-file=" + signingKey);
    }

    /** Starts one that keeps its files in this folder, which the caller deletes afterwards. */
    public static ControlPlane start(Path folder) throws IOException {
        ControlPlane plane = new ControlPlane(Files.createDirectories(folder).toAbsolutePath());
        Runtime.getRuntime().addShutdownHook(plane.killOnExit);
        try {
            plane.startApiServer();
            plane.installDefinitions();
            return plane;
        } catch (IOException | RuntimeException e) {
            plane.close();
            throw e;
        }
    }

    /** A namespace with the shipped Role, for brokers of these clusters. */
    public Namespace newNamespace(String... clusters) throws IOException {
        return new Namespace(this, "test-" + serial.incrementAndGet(), List.of(clusters));
    }

    public void installDefinitions() throws IOException {
        for (String definition : DEFINITIONS) {
            kubectlWithInput(manifest(definition), "apply", "-f", "-");
        }
        awaitAnswer("get", "--raw", "/apis/weir.dev/v1alpha1/metadatashards");
    }

    /** Connections stay open, and get no answer. */
    public void freezeApiServer() throws IOException {
        apiServer.signal("STOP");
    }

    public void thawApiServer() throws IOException {
        apiServer.signal("CONT");
        awaitAnswer("get", "--raw", "/readyz");
    }

    /** Connections are refused. */
    public void stopApiServer() {
        apiServer.kill();
    }

    /** Starts it on the same port, and returns when it is ready. */
    public void startApiServer() throws IOException {
        etcd.start();
        apiServer.start();
        awaitAnswer("get", "--raw", "/readyz");
    }

    /** Copies etcd's files. Restoring them restarts both servers, and sets resource versions back too. */
    public Backup backUpEtcd() throws IOException {
        Path copy = folder.resolve("etcd-backup-" + serial.incrementAndGet());
        etcd.signal("STOP");
        try (Stream<Path> files = Files.walk(folder.resolve("etcd"))) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(folder.resolve("etcd").relativize(file)));
            }
        } finally {
            etcd.signal("CONT");
        }
        return () -> {
            kill();
            Files.move(folder.resolve("etcd"), folder.resolve("etcd-replaced-" + serial.incrementAndGet()));
            Files.move(copy, folder.resolve("etcd"));
            startApiServer();
        };
    }

    public int port() {
        return port;
    }

    /** What clients must trust. */
    public Path certificate() {
        return folder.resolve("apiserver.crt");
    }

    /** Writes a kubeconfig for this server, or for something on another loopback port that relays to it. */
    public Path kubeconfig(int serverPort, String token, String namespace) throws IOException {
        return Files.writeString(
                folder.resolve(serial.incrementAndGet() + ".kubeconfig"), """
                apiVersion: v1
                kind: Config
                current-context: test
                contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
                clusters: [{name: test, cluster: {server: 'https://127.0.0.1:%d', certificate-authority: apiserver.crt}}]
                users: [{name: test, user: {token: '%s'}}]
                """.formatted(namespace, serverPort, token));
    }

    /** Runs kubectl as an administrator, and returns what it prints. */
    public String kubectl(String... arguments) throws IOException {
        return kubectlWithInput("", arguments);
    }

    public String kubectlWithInput(String input, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Program.locate("kubectl").toString(),
                "--kubeconfig=" + adminKubeconfig,
                "--cache-dir=" + folder.resolve("cache"),
                "--request-timeout=30s"));
        command.addAll(List.of(arguments));
        Path errors = Files.createTempFile(folder, "kubectl", ".log");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(errors.toFile());
        builder.environment().clear();
        Process kubectl = builder.start();
        try (var in = kubectl.getOutputStream()) {
            in.write(input.getBytes(UTF_8));
        }
        String output = new String(kubectl.getInputStream().readAllBytes(), UTF_8);
        if (kubectl.onExit().join().exitValue() != 0) {
            throw new IOException("kubectl " + String.join(" ", arguments) + ": " + Files.readString(errors));
        }
        Files.delete(errors);
        return output;
    }

    /** Runs kubectl until it succeeds: the API server announces nothing about its own caches. */
    public void awaitAnswer(String... arguments) throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                kubectl(arguments);
                return;
            } catch (IOException e) {
                etcd.requireAlive();
                apiServer.requireAlive();
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException("Gave up on the API server. " + apiServer.endOfLog(), e);
                }
                LockSupport.parkNanos(PROBE_INTERVAL.toNanos());
            }
        }
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(killOnExit);
    }

    private void kill() {
        apiServer.kill();
        etcd.kill();
    }

    static String manifest(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(ControlPlane.class.getResourceAsStream("/k8s/" + name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private static String newPrivateKey() throws IOException {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            byte[] key = generator.generateKeyPair().getPrivate().getEncoded();
            return "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                    + "\n-----END PRIVATE KEY-----\n";
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }
}
