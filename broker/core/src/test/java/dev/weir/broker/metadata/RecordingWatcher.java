package dev.weir.broker.metadata;

import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** Keeps the picture that a watch's events add up to. Safe on any thread. */
public final class RecordingWatcher implements MetadataStore.Watcher {
    private record Waiter(BooleanSupplier condition, Promise<Void> met) {}

    private final Map<Integer, Shard> shards = new TreeMap<>();
    private final Map<String, Lease> leases = new TreeMap<>();
    private final List<Object> events = new ArrayList<>();
    private final List<Waiter> waiters = new ArrayList<>();
    private boolean current;

    public static RecordingWatcher of(MetadataStore store) {
        RecordingWatcher watcher = new RecordingWatcher();
        store.watch(watcher);
        return watcher;
    }

    @Override
    public synchronized void onContents(Contents contents) {
        shards.clear();
        leases.clear();
        contents.shards().forEach(shard -> shards.put(shard.index(), shard));
        contents.leases().forEach(lease -> leases.put(lease.name(), lease));
        current = true;
        record(contents);
    }

    @Override
    public synchronized void onShard(Shard shard) {
        shards.put(shard.index(), shard);
        record(shard);
    }

    @Override
    public synchronized void onLease(Lease lease) {
        leases.put(lease.name(), lease);
        record(lease);
    }

    @Override
    public synchronized void onUnreachable(Throwable cause) {
        current = false;
        record(cause);
    }

    public synchronized <T> List<T> events(Class<T> kind) {
        return events.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    public Future<Void> isCurrent() {
        return when(() -> current);
    }

    public Future<Void> isCutOff() {
        return when(() -> !current && !events.isEmpty());
    }

    public Future<Void> seesNothing() {
        return when(() -> current && shards.isEmpty() && leases.isEmpty());
    }

    public Future<Void> sees(Shard shard) {
        return when(() -> current
                && shards.containsKey(shard.index())
                && shards.get(shard.index()).version().equals(shard.version()));
    }

    public Future<Void> sees(Lease lease) {
        return when(() -> current && lease.equals(leases.get(lease.name())));
    }

    /** The condition is checked now and after each event. */
    public synchronized Future<Void> when(BooleanSupplier condition) {
        Waiter waiter = new Waiter(condition, Promise.promise());
        waiters.add(waiter);
        check();
        return waiter.met().future();
    }

    private void record(Object event) {
        events.add(event);
        check();
    }

    private void check() {
        waiters.removeIf(
                waiter -> waiter.condition().getAsBoolean() && waiter.met().tryComplete());
    }
}
