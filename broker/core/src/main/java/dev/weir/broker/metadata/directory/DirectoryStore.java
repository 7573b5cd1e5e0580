package dev.weir.broker.metadata.directory;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.runtime.Platform;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a cluster's state in a folder that any number of processes share. It takes no lock, so a frozen process holds
 * up nobody; {@link Writer} says how. Safe on any thread. The folder is created on first use.
 */
public final class DirectoryStore implements MetadataStore {
    private static final Logger LOG = Logger.getLogger(DirectoryStore.class);
    private static final int SHARD_WORKERS = 4;
    private static final int SECRET_BYTES = 32;

    private final Platform platform;
    private final Folder folder;
    private final Executor workers;
    private final Writer shardWriter;

    /** Has its own worker, so that a burst of shard writes cannot make a Lease expire. */
    private final Writer leaseWriter;

    private final AtomicReference<@Nullable FolderWatch> watch = new AtomicReference<>();
    private final AtomicReference<byte @Nullable []> lastSecret = new AtomicReference<>();
    private volatile boolean closed;

    public DirectoryStore(Platform platform, Disk disk, Path path) {
        this.platform = platform;
        folder = new Folder(platform, disk, path);
        workers = platform.workers("metadata", SHARD_WORKERS);
        shardWriter = new Writer(platform, disk, folder, workers, this::wakeWatch);
        leaseWriter = new Writer(platform, disk, folder, platform.workers("metadata-lease", 1), this::wakeWatch);
    }

    @Override
    public Future<Contents> read() {
        return read(key -> !key.equals(FileName.SECRET)).map(Stored::contents);
    }

    @Override
    public Future<Shard> writeShard(int index, byte[] payload, @Nullable String expectedVersion) {
        Exception refusal = MetadataStore.refusalOfShard(index, payload);
        return refusal != null
                ? Future.failedFuture(refusal)
                : write(shardWriter, FileName.SHARD + index, payload, expectedVersion)
                        .map(Stored::asShard);
    }

    @Override
    public Future<Lease> writeLease(
            String name, String holder, Map<String, String> annotations, @Nullable String expectedVersion) {
        Exception refusal = MetadataStore.refusalOfLease(name);
        return refusal != null
                ? Future.failedFuture(refusal)
                : write(leaseWriter, FileName.LEASE + name, Stored.leaseBody(holder, annotations), expectedVersion)
                        .map(Stored::asLease);
    }

    @Override
    public Future<byte[]> peerSecret() {
        return read(FileName.SECRET::equals)
                .compose(found -> found.isEmpty()
                        ? createSecret()
                        : Future.succeededFuture(found.iterator().next().body()))
                .map(secret -> {
                    lastSecret.set(secret);
                    return secret.clone();
                });
    }

    @Override
    public void watch(Watcher watcher) {
        FolderWatch started = new FolderWatch(platform, folder, watcher, this::putSecretBack);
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
        FolderWatch running = watch.get();
        if (running != null) {
            running.close();
        }
    }

    private Future<Collection<Stored>> read(Predicate<String> wanted) {
        if (closed) {
            return closedFailure();
        }
        Promise<Collection<Stored>> result = Promise.promise();
        workers.execute(() -> {
            Collection<Stored> found;
            try {
                folder.open();
                found = folder.read(folder.list(), wanted);
            } catch (IOException | RuntimeException e) {
                result.fail(e);
                return;
            }
            result.complete(found);
        });
        return result.future();
    }

    private Future<Stored> write(Writer writer, String key, byte[] body, @Nullable String expectedVersion) {
        if (closed) {
            return closedFailure();
        }
        if (expectedVersion == null) {
            return writer.write(key, body, Version.ABSENT);
        }
        Version expected = Version.parse(expectedVersion);
        return expected == null
                ? Future.failedFuture(Writer.conflict(key, expectedVersion))
                : writer.write(key, body, expected);
    }

    private Future<byte[]> createSecret() {
        byte[] secret = lastSecret.get();
        if (secret == null) {
            secret = new byte[SECRET_BYTES];
            platform.random().nextBytes(secret);
        }
        return write(shardWriter, FileName.SECRET, secret, null)
                .map(Stored::body)
                .recover(failure -> failure instanceof ConflictException ? peerSecret() : Future.failedFuture(failure));
    }

    /** Otherwise a broker that starts after a wipe would make a new secret, and be a stranger to those still running. */
    private void putSecretBack() {
        if (lastSecret.get() != null) {
            peerSecret().onFailure(failure -> LOG.debug("Could not put the peer secret back", failure));
        }
    }

    private void wakeWatch() {
        FolderWatch running = watch.get();
        if (running != null) {
            running.wake();
        }
    }

    private <T> Future<T> closedFailure() {
        return Future.failedFuture(new IllegalStateException("The store in " + folder.path() + " is closed"));
    }
}
