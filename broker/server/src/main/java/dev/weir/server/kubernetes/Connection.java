package dev.weir.server.kubernetes;

import dev.weir.broker.runtime.StartupException;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Says which API server to use, and as whom. It never searches, as Kubernetes clients do by default: a broker started
 * on a laptop must not write to whatever cluster {@code ~/.kube/config} points at.
 */
final class Connection {
    static final Path POD_ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

    private Connection() {}

    static Config fromKubeconfig(Path file) {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new StartupException("kubernetes.kubeconfig is " + file + ", which is not a readable file");
        }
        try {
            Config config = Config.fromKubeconfig(file.toFile());
            if (namesAServer(file, config.getCurrentContext())) {
                return config;
            }
        } catch (RuntimeException e) {
            // The parser's message quotes the file, which holds credentials.
            throw new StartupException("kubernetes.kubeconfig is " + file + ", which is not a valid kubeconfig");
        }
        throw new StartupException("kubernetes.kubeconfig is " + file + ", whose current-context names no server");
    }

    /** Without one, fabric8 would fall back on the address that Pods use. */
    private static boolean namesAServer(Path file, @Nullable NamedContext context) {
        return context != null
                && KubeConfigUtils.parseConfig(file.toFile()).getClusters().stream()
                        .anyMatch(named ->
                                named.getName().equals(context.getContext().getCluster())
                                        && named.getCluster().getServer() != null);
    }

    static Config fromPod(Map<String, String> environment, Path account) {
        String host = environment.get("KUBERNETES_SERVICE_HOST");
        String port = environment.get("KUBERNETES_SERVICE_PORT");
        if (host == null || port == null || !Files.isReadable(account.resolve("token"))) {
            throw new StartupException("The Kubernetes store found no service account: "
                    + "run the broker in a Pod that mounts its token, or set kubernetes.kubeconfig");
        }
        Config config = Config.empty();
        config.setMasterUrl("https://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port + "/");
        config.setCaCertFile(account.resolve("ca.crt").toString());
        config.setNamespace(read(account.resolve("namespace")));
        // The kubelet replaces the token before it expires.
        config.setOauthTokenProvider(() -> read(account.resolve("token")));
        return config;
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
