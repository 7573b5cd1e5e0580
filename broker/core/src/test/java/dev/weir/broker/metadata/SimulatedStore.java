package dev.weir.broker.metadata;

import dev.weir.broker.metadata.MetadataStore.ConflictException;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import dev.weir.broker.metadata.MetadataStore.Watcher;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.broker.runtime.Simulation;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The store that the brokers of a {@link Simulation} share. Faults name a broker id, and outlast its restarts. Like
 * etcd, it hands out the same versions again after a wipe or a rollback.
 */
public final class SimulatedStore {
    private static final long TIMEOUT_MS = 2_000;

    /** What a backup holds. */
    @SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
    public record Backup(Contents contents, long lastVersion, byte[] secret) {}

    private final Simulation simulation;
    private final Map<Integer, Shard> shards = new TreeMap<>();
    private final Map<String, Lease> leases = new TreeMap<>();
    private final List<Client> clients = new ArrayList<>();
    private final Set<Integer> cutOff = new HashSet<>();
    private final Set<Integer> stalled = new HashSet<>();
    private byte[] secret;
    private long lastVersion;
    private boolean down;
    private long maxDelayNanos = 1_000_000;
    private double lostAnswerRate;
    private double lateWriteRate;
    private long shardWrites;
    private long shardBytesWritten;
    private long leaseWrites;
    private BiConsumer<Integer, Shard> onShardWritten = (writer, shard) -> {};

    public SimulatedStore(Simulation simulation) {
        this.simulation = simulation;
    }

    /** The store as one process sees it. */
    public MetadataStore open(int brokerId, SimulatedPlatform process) {
        Client client = new Client(brokerId, process);
        clients.add(client);
        process.onKilled(client::close);
        return client;
    }

    /** Each request, answer and event takes a random time up to this. */
    public void delayUpTo(long micros) {
        maxDelayNanos = Math.max(1, micros * 1000);
    }

    /** This share of calls take effect, and then fail with a timeout. */
    public void loseAnswers(double rate) {
        lostAnswerRate = rate;
    }

    /** This share of calls fail with a timeout, and reach the store some time after that. */
    public void delayPastTimeout(double rate) {
        lateWriteRate = rate;
    }

    /** An outage for everyone. */
    public void goDown() {
        changeReach(() -> down = true);
    }

    public void comeBack() {
        changeReach(() -> down = false);
    }

    /** An outage for one broker. */
    public void cutOff(int brokerId) {
        changeReach(() -> cutOff.add(brokerId));
    }

    public void reconnect(int brokerId) {
        changeReach(() -> cutOff.remove(brokerId));
    }

    /** The broker's calls work, but its watch falls silent without a word. */
    public void stallWatch(int brokerId) {
        stalled.add(brokerId);
    }

    public void resumeWatch(int brokerId) {
        stalled.remove(brokerId);
        clients.stream().filter(client -> client.brokerId == brokerId).forEach(Client::relist);
    }

    public Backup backup() {
        return new Backup(contents(), lastVersion, secret);
    }

    public void rollBackTo(Backup backup) {
        shards.clear();
        leases.clear();
        backup.contents().shards().forEach(shard -> shards.put(shard.index(), shard));
        backup.contents().leases().forEach(lease -> leases.put(lease.name(), lease));
        lastVersion = backup.lastVersion();
        secret = backup.secret();
        clients.forEach(Client::relist);
    }

    public void wipe() {
        rollBackTo(new Backup(new Contents(List.of(), List.of()), 0, null));
    }

    public Contents contents() {
        return new Contents(List.copyOf(shards.values()), List.copyOf(leases.values()));
    }

    public long shardWrites() {
        return shardWrites;
    }

    public long shardBytesWritten() {
        return shardBytesWritten;
    }

    public long leaseWrites() {
        return leaseWrites;
    }

    /** Told the writer's broker id and the shard, at the moment of each successful write. */
    public void onShardWritten(BiConsumer<Integer, Shard> observer) {
        onShardWritten = observer;
    }

    private void changeReach(Runnable change) {
        List<Client> reachedBefore = clients.stream().filter(Client::reaches).toList();
        change.run();
        for (Client client : clients) {
            if (client.reaches() != reachedBefore.contains(client)) {
                client.relist();
            }
        }
    }

    private String nextVersion(String what, String actual, String expected) {
        if (!Objects.equals(actual, expected)) {
            throw new ConflictException(what + " is at version " + actual + ", not " + expected);
        }
        return Long.toString(++lastVersion);
    }

    private long afterDelay() {
        return simulation.nowNanos() + simulation.random().nextLong(maxDelayNanos);
    }

    private boolean happens(double rate) {
        return rate > 0 && simulation.random().nextDouble() < rate;
    }

    private final class Client implements MetadataStore {
        private final int brokerId;
        private final Executor thread;
        private Watcher watcher;
        private long lastEventNanos;

        Client(int brokerId, SimulatedPlatform process) {
            this.brokerId = brokerId;
            this.thread = process.workers("store", 1);
        }

        @Override
        public Future<Contents> read() {
            return call(SimulatedStore.this::contents);
        }

        @Override
        public Future<Shard> writeShard(int index, byte[] payload, String expectedVersion) {
            return call(() -> {
                if (payload.length > MAX_SHARD_BYTES) {
                    throw new IllegalArgumentException("shard " + index + " has " + payload.length + " bytes");
                }
                Shard old = shards.get(index);
                String version = nextVersion("shard " + index, old == null ? null : old.version(), expectedVersion);
                Shard shard = new Shard(index, payload, version);
                shards.put(index, shard);
                shardWrites++;
                shardBytesWritten += payload.length;
                onShardWritten.accept(brokerId, shard);
                clients.forEach(client -> client.announce(watching -> watching.onShard(shard)));
                return shard;
            });
        }

        @Override
        public Future<Lease> writeLease(
                String name, String holder, Map<String, String> annotations, String expectedVersion) {
            return call(() -> {
                Lease old = leases.get(name);
                String version = nextVersion("lease " + name, old == null ? null : old.version(), expectedVersion);
                Lease lease = new Lease(name, holder, Map.copyOf(annotations), version);
                leases.put(name, lease);
                leaseWrites++;
                clients.forEach(client -> client.announce(watching -> watching.onLease(lease)));
                return lease;
            });
        }

        @Override
        public Future<byte[]> peerSecret() {
            return call(() -> {
                if (secret == null) {
                    secret = new byte[32];
                    simulation.random().nextBytes(secret);
                }
                return secret.clone();
            });
        }

        @Override
        public void watch(Watcher newWatcher) {
            watcher = newWatcher;
            relist();
        }

        @Override
        public void close() {
            watcher = null;
            clients.remove(this);
        }

        boolean reaches() {
            return !down && !cutOff.contains(brokerId);
        }

        void relist() {
            if (reaches()) {
                Contents contents = contents();
                announce(watching -> watching.onContents(contents));
            } else {
                deliver(watching -> watching.onUnreachable(new IOException("the store is unreachable")));
            }
        }

        void announce(Consumer<Watcher> event) {
            if (reaches()) {
                deliver(event);
            }
        }

        private void deliver(Consumer<Watcher> event) {
            if (watcher == null || stalled.contains(brokerId)) {
                return;
            }
            lastEventNanos = Math.max(lastEventNanos, afterDelay());
            simulation.at(
                    lastEventNanos,
                    () -> thread.execute(() -> {
                        if (watcher != null) {
                            event.accept(watcher);
                        }
                    }));
        }

        private <T> Future<T> call(Supplier<T> operation) {
            Promise<T> answer = Promise.promise();
            simulation.at(afterDelay(), () -> {
                if (!reaches()) {
                    timeOut(answer);
                } else if (happens(lateWriteRate)) {
                    timeOut(answer);
                    simulation.after(TIMEOUT_MS + simulation.random().nextLong(TIMEOUT_MS), () -> attempt(operation));
                } else {
                    Future<T> outcome = attempt(operation);
                    if (happens(lostAnswerRate)) {
                        timeOut(answer);
                    } else {
                        simulation.at(afterDelay(), () -> thread.execute(() -> answer.handle(outcome)));
                    }
                }
            });
            return answer.future();
        }

        private <T> Future<T> attempt(Supplier<T> operation) {
            try {
                return Future.succeededFuture(operation.get());
            } catch (ConflictException | IllegalArgumentException e) {
                return Future.failedFuture(e);
            }
        }

        private void timeOut(Promise<?> answer) {
            simulation.after(
                    simulation.random().nextLong(TIMEOUT_MS),
                    () -> thread.execute(() -> answer.fail(new IOException("the store did not answer"))));
        }
    }
}
