package dev.weir.server.kubernetes;

import static dev.weir.server.kubernetes.ClusterObjects.LONG_TIMEOUT;
import static dev.weir.server.kubernetes.ClusterObjects.SHORT_TIMEOUT;

import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.StartupException;
import dev.weir.server.kubernetes.ClusterObjects.Listed;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Keeps a cluster's state in Leases, MetadataShards and a Secret of one namespace. Safe on any thread. */
public final class KubernetesStore implements MetadataStore {
    private static final int SHARD_WORKERS = 8;

    /** For the broker's own Lease and the controller's. They never wait behind shards. */
    private static final int LEASE_WORKERS = 2;

    private final Platform platform;
    private final ApiServer api;
    private final ClusterObjects objects;
    private final PeerSecret secret;
    private final Executor workers;
    private final Executor leaseWorkers;
    private final AtomicReference<@Nullable ClusterWatch> watch = new AtomicReference<>();
    private volatile boolean closed;

    private KubernetesStore(Platform platform, ApiServer api, ClusterObjects objects) {
        this.platform = platform;
        this.api = api;
        this.objects = objects;
        secret = new PeerSecret(objects, platform.random());
        workers = platform.workers("metadata", SHARD_WORKERS);
        leaseWorkers = platform.workers("metadata-lease", LEASE_WORKERS);
    }

    /**
     * Connects and checks permissions. It blocks, so it is not for a loop.
     *
     * @param namespace null for the Pod's or the kubeconfig's
     * @param kubeconfig null for the Pod's service account
     * @throws StartupException if a setting, the credentials, a permission or the resource definition is wrong
     */
    public static MetadataStore connect(
            Platform platform, String cluster, @Nullable String namespace, @Nullable Path kubeconfig) {
        requireLabel("kubernetes.cluster", cluster);
        Config config = kubeconfig == null
                ? Connection.fromPod(System.getenv(), Connection.POD_ACCOUNT)
                : Connection.fromKubeconfig(kubeconfig);
        return connectWith(platform, cluster, namespace, config);
    }

    static MetadataStore connectWith(Platform platform, String cluster, @Nullable String namespace, Config config) {
        String chosen = namespace != null ? namespace : Objects.requireNonNullElse(config.getNamespace(), "default");
        requireLabel("kubernetes.namespace", chosen);
        ApiServer api;
        try {
            api = new ApiServer(config);
        } catch (RuntimeException e) {
            throw new StartupException(
                    "The certificates or keys for the Kubernetes API cannot be used: "
                            + Objects.requireNonNullElse(e.getCause(), e),
                    e);
        }
        ClusterObjects objects = new ClusterObjects(platform, api, chosen, cluster);
        try {
            new Preflight(api, objects, chosen).check();
        } catch (RuntimeException e) {
            api.close();
            throw e;
        }
        return new KubernetesStore(platform, api, objects);
    }

    /** These go into paths, selectors and names. Kubernetes has the same rule for them as Weir for its Leases. */
    private static void requireLabel(String setting, String value) {
        if (!LEASE_NAME.matcher(value).matches()) {
            throw new StartupException(
                    setting + " must be up to 63 lower-case letters, digits and inner dashes, not '" + value + "'");
        }
    }

    @Override
    public Future<Contents> read() {
        return call(workers, LONG_TIMEOUT, () -> {
            Listed leases = objects.list(Kind.LEASE);
            return objects.contents(objects.list(Kind.SHARD), leases);
        });
    }

    @Override
    public Future<Shard> writeShard(int index, byte[] payload, @Nullable String expectedVersion) {
        Exception refusal = MetadataStore.refusalOfShard(index, payload);
        return refusal != null
                ? Future.failedFuture(refusal)
                : call(workers, LONG_TIMEOUT, () -> objects.writeShard(index, payload, expectedVersion));
    }

    @Override
    public Future<Lease> writeLease(
            String name, String holder, Map<String, String> annotations, @Nullable String expectedVersion) {
        Exception refusal = MetadataStore.refusalOfLease(name);
        return refusal != null
                ? Future.failedFuture(refusal)
                : call(
                        leaseWorkers,
                        SHORT_TIMEOUT,
                        () -> objects.writeLease(name, holder, annotations, expectedVersion));
    }

    @Override
    public Future<byte[]> peerSecret() {
        return call(workers, LONG_TIMEOUT, secret::readOrCreate);
    }

    @Override
    public void watch(Watcher watcher) {
        ClusterWatch started = new ClusterWatch(platform, objects, secret, watcher);
        if (!watch.compareAndSet(null, started)) {
            throw new IllegalStateException("The store is watched already");
        }
        if (!closed) {
            started.start();
        }
    }

    @Override
    public void close() {
        closed = true;
        ClusterWatch running = watch.get();
        if (running != null) {
            running.close();
        }
        api.close();
    }

    /** A call that has waited too long for a worker is not sent, so an outage cannot build up a backlog. */
    private <T> Future<T> call(Executor executor, Duration patience, Callable<T> work) {
        if (closed) {
            return Future.failedFuture(new IllegalStateException("The Kubernetes store is closed"));
        }
        long queuedNanos = platform.clock().monotonicNanos();
        Promise<T> result = Promise.promise();
        executor.execute(() -> {
            T value;
            try {
                if (platform.clock().monotonicNanos() - queuedNanos > patience.toNanos()) {
                    throw new IOException("The Kubernetes API at " + api.url() + " is too slow to take this call");
                }
                value = work.call();
            } catch (Exception e) {
                result.fail(e);
                return;
            }
            result.complete(value);
        });
        return result.future();
    }
}
