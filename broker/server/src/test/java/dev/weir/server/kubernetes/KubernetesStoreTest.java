package dev.weir.server.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.ConflictException;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import dev.weir.broker.metadata.MetadataStoreContract;
import dev.weir.broker.metadata.RecordingWatcher;
import dev.weir.broker.runtime.StartupException;
import dev.weir.broker.runtime.VertxPlatform;
import dev.weir.controlplane.ControlPlane;
import dev.weir.controlplane.Namespace;
import dev.weir.controlplane.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract against a real API server, as a service account with the shipped Role, and what is special here. */
class KubernetesStoreTest extends MetadataStoreContract {
    private static final List<Throwable> HALTS = new CopyOnWriteArrayList<>();

    private static ControlPlane plane;
    private static VertxPlatform platform;

    private Namespace namespace;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        plane = ControlPlane.start(folder);
        platform = new VertxPlatform(1, false, (reason, cause) -> HALTS.add(cause));
    }

    @AfterAll
    static void stop() {
        if (plane != null) {
            plane.close();
            platform.close();
        }
        assertThat(HALTS).isEmpty();
    }

    @BeforeEach
    void takeNamespace() throws IOException {
        namespace = plane.newNamespace("weir", "weir-broker");
    }

    @Override
    protected MetadataStore connect() throws IOException {
        return KubernetesStore.connect(platform, "weir", null, namespace.kubeconfig());
    }

    @Override
    protected void wipe() throws IOException {
        namespace.wipe("weir");
    }

    @Override
    protected Step backUp() throws IOException {
        return namespace.backUp("weir")::restore;
    }

    @Override
    protected Step takeAway() throws IOException {
        plane.freezeApiServer();
        return plane::thawApiServer;
    }

    private MetadataStore connectThrough(Relay relay) throws IOException {
        return KubernetesStore.connect(
                platform, "weir", null, plane.kubeconfig(relay.port(), namespace.token(), namespace.name()));
    }

    private static AbstractThrowableAssert<?, ?> refusalOf(String cluster, String namespace, Path kubeconfig) {
        return assertThatThrownBy(() -> KubernetesStore.connect(platform, cluster, namespace, kubeconfig))
                .isInstanceOf(StartupException.class)
                .hasMessageNotContaining("\n");
    }

    @Test
    void clustersInOneNamespaceStayApart() throws Exception {
        MetadataStore one = open();
        RecordingWatcher watcher = RecordingWatcher.of(one);
        await(watcher.isCurrent());
        try (MetadataStore other = KubernetesStore.connect(platform, "weir-broker", null, namespace.kubeconfig())) {
            await(other.writeShard(0, bytes("other"), null));
            await(other.writeLease("1", "other", Map.of(), null));
            Shard shard = await(one.writeShard(0, bytes("one"), null));
            Lease lease = await(one.writeLease("broker-1", "one", Map.of(), null));

            await(watcher.sees(shard));
            await(watcher.sees(lease));
            assertThat(watcher.events(Lease.class)).isSubsetOf(lease);
            assertThat(await(one.read()).shards()).hasSize(1);
            assertThat(await(one.peerSecret())).isNotEqualTo(await(other.peerSecret()));
        }
    }

    @Test
    void aWatchThatFallsSilentIsReplaced() throws Exception {
        try (Relay relay = new Relay(plane.port());
                MetadataStore store = connectThrough(relay)) {
            RecordingWatcher watcher = RecordingWatcher.of(store);
            await(watcher.isCurrent());

            relay.stallWatches();
            Shard shard = await(open().writeShard(0, bytes("x"), null));

            await(watcher.sees(shard));
            assertThat(watcher.events(Shard.class)).isEmpty();
            await(watcher.sees(await(store.writeShard(0, bytes("y"), shard.version()))));
        }
    }

    @Test
    void aWriteWhoseAnswerIsLostIsNotAConflict() throws Exception {
        try (Relay relay = new Relay(plane.port());
                MetadataStore store = connectThrough(relay)) {
            Shard first = await(store.writeShard(0, bytes("first"), null));

            relay.cutNextAnswer();
            Throwable failure = failureOf(store.writeShard(0, bytes("second"), first.version()));

            assertThat(failure).isNotInstanceOf(ConflictException.class);
            assertThat(await(store.read()).shards().getFirst().payload()).isEqualTo(bytes("second"));
        }
    }

    @Test
    void anAnswerThatStopsHalfwayTimesOut() throws Exception {
        try (Relay relay = new Relay(plane.port());
                MetadataStore store = connectThrough(relay)) {
            relay.stallNextLongAnswer();

            assertThat(failureOf(store.writeLease("long", "1", Map.of("padding", "x".repeat(200_000)), null)))
                    .hasMessageContaining("did not answer in time");
        }
    }

    @Test
    void followsAnEtcdRestoreAndTheRestartThatComesWithIt() throws Exception {
        MetadataStore store = open();
        RecordingWatcher watcher = RecordingWatcher.of(store);
        Shard kept = await(store.writeShard(0, bytes("kept"), null));
        ControlPlane.Backup backup = plane.backUpEtcd();
        await(watcher.sees(await(store.writeShard(0, bytes("lost"), kept.version()))));

        plane.stopApiServer();
        try {
            await(watcher.isCutOff());
            connect().close();
        } finally {
            backup.restore();
        }

        await(watcher.sees(kept));
        await(watcher.sees(await(store.writeShard(0, bytes("new"), kept.version()))));
    }

    @Test
    void theWatchAloneBringsTheSecretBackAndTellsOfANewOne() throws Exception {
        MetadataStore store = open();
        byte[] secret = await(store.peerSecret());
        RecordingWatcher watcher = RecordingWatcher.of(store);
        await(watcher.isCurrent());

        wipe();
        plane.awaitAnswer("get", "secret", "weir.peer-secret", "-n", namespace.name());
        assertThat(await(open().peerSecret())).isEqualTo(secret);

        int pictures = watcher.events(Contents.class).size();
        String patch = "{\"stringData\": {\"secret\": \"another secret, long enough\"}}";
        plane.kubectl("patch", "secret", "weir.peer-secret", "-n", namespace.name(), "-p", patch);
        await(watcher.when(() -> watcher.events(Contents.class).size() > pictures));
        assertThat(await(store.peerSecret())).isEqualTo(bytes("another secret, long enough"));
    }

    @Test
    void aPodUsesItsServiceAccountAndFollowsANewToken(@TempDir Path account) throws Exception {
        Map<String, String> environment =
                Map.of("KUBERNETES_SERVICE_HOST", "127.0.0.1", "KUBERNETES_SERVICE_PORT", "" + plane.port());
        assertThatThrownBy(() -> Connection.fromPod(environment, account))
                .hasMessageContaining("set kubernetes.kubeconfig");
        Files.copy(plane.certificate(), account.resolve("ca.crt"));
        Files.writeString(account.resolve("namespace"), namespace.name());
        Files.writeString(account.resolve("token"), namespace.token());
        assertThatThrownBy(() -> Connection.fromPod(Map.of(), account)).isInstanceOf(StartupException.class);

        try (MetadataStore store =
                KubernetesStore.connectWith(platform, "weir", null, Connection.fromPod(environment, account))) {
            Lease lease = await(store.writeLease("broker-0", "0", Map.of(), null));
            assertThat(await(open().read()).leases()).containsExactly(lease);

            Files.writeString(account.resolve("token"), "expired");
            assertThat(failureOf(store.read())).hasMessageContaining("401");
        }
    }

    @Test
    void aMissingPermissionNamesTheFix() throws Exception {
        Path kubeconfig = namespace.kubeconfig();

        refusalOf("third", null, kubeconfig)
                .hasMessage(
                        "In namespace %1$s, this broker may not get the secret third.peer-secret."
                                + " Grant that as in: kubectl apply -n %1$s -f k8s/broker-rbac.yaml",
                        namespace.name());
        refusalOf("weir", "default", kubeconfig)
                .hasMessageContaining("may not list leases, watch leases, create leases");
    }

    @Test
    void aMissingDefinitionNamesTheFix() throws Exception {
        plane.kubectl("delete", "crd", "metadatashards.weir.dev");
        try {
            refusalOf("weir", null, namespace.kubeconfig()).hasMessageEndingWith("kubectl apply -f k8s/crds/");
        } finally {
            plane.installDefinitions();
        }
    }

    @Test
    void wrongSettingsAndCredentialsAreNamed(@TempDir Path folder) throws Exception {
        Path good = namespace.kubeconfig();
        Path noAuthority = Files.writeString(
                folder.resolve("a"), Files.readString(good).replace(", certificate-authority: apiserver.crt", ""));

        refusalOf("My/Cluster", null, good).hasMessageStartingWith("kubernetes.cluster must be");
        refusalOf("weir", "../x", good).hasMessageStartingWith("kubernetes.namespace must be");
        refusalOf("weir", null, folder.resolve("absent")).hasMessageContaining("not a readable file");
        refusalOf("weir", null, plane.kubeconfig(plane.port(), "wrong", "default"))
                .hasMessageContaining("credentials");
        refusalOf("weir", null, noAuthority).hasMessageContaining("is not trusted");
        Map.of("[not yaml", "not a valid kubeconfig", "apiVersion: v1\nkind: Config\n", "names no server")
                .forEach((content, reason) -> assertThatThrownBy(
                                () -> Connection.fromKubeconfig(Files.writeString(folder.resolve("b"), content)))
                        .hasMessageContaining(reason));
    }
}
