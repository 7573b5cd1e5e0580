package dev.weir.controlplane;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.weir.controlplane.ControlPlane.Backup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** One test's namespace, where brokers have the shipped Role and nothing more. Any thread may use it. */
public final class Namespace {
    private static final String ACCOUNT = "weir-broker";
    private static final String KINDS = "secrets,leases,metadatashards";

    private final ControlPlane plane;
    private final String name;
    private final String token;

    Namespace(ControlPlane plane, String name, List<String> clusters) throws IOException {
        this.plane = plane;
        this.name = name;
        String secrets =
                clusters.stream().map(cluster -> cluster + ".peer-secret").collect(Collectors.joining(", ", "[", "]"));
        String manifests = "apiVersion: v1\nkind: Namespace\nmetadata: {name: " + name + "}\n---\n"
                + ControlPlane.manifest("broker-rbac.yaml").replace("[weir.peer-secret]", secrets);
        plane.kubectlWithInput(manifests, "create", "--validate=false", "-n", name, "-f", "-");
        token = plane.kubectl("create", "token", ACCOUNT, "-n", name, "--duration=24h")
                .strip();
        plane.awaitAnswer("auth", "can-i", "update", "leases", "-n", name, "--as=" + user());
    }

    public String name() {
        return name;
    }

    /** The name under which RBAC knows the brokers. */
    public String user() {
        return "system:serviceaccount:" + name + ":" + ACCOUNT;
    }

    /** The token of the brokers' service account. */
    public String token() {
        return token;
    }

    /** A value for a broker's {@code kubernetes.kubeconfig}. It names this namespace. */
    public Path kubeconfig() throws IOException {
        return plane.kubeconfig(plane.port(), token, name);
    }

    /** Deletes the cluster's Secret, Leases and shards. */
    public void wipe(String cluster) throws IOException {
        plane.kubectl("delete", KINDS, "-n", name, "-l", "weir.dev/cluster=" + cluster, "--wait=false");
    }

    /** Copies the cluster's objects. Restoring deletes what is there and creates them anew, as backup tools do. */
    public Backup backUp(String cluster) throws IOException {
        JsonNode list = new ObjectMapper()
                .readTree(plane.kubectl("get", KINDS, "-n", name, "-l", "weir.dev/cluster=" + cluster, "-o", "json"));
        for (JsonNode object : list.path("items")) {
            ((ObjectNode) object.path("metadata")).remove(List.of("uid", "resourceVersion"));
        }
        return () -> {
            wipe(cluster);
            // Running brokers may have made some of them again already.
            plane.kubectlWithInput(
                    list.toString(), "apply", "--server-side", "--force-conflicts", "--validate=false", "-f", "-");
        };
    }
}
