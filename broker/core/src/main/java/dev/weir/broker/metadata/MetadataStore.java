package dev.weir.broker.metadata;

import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a cluster keeps its state: shards and Leases, each changed by compare-and-swap. No call blocks. Results and
 * events arrive on any thread. A write that fails with anything but {@link ConflictException} may have happened.
 *
 * <p>A version is opaque: equal or not, never ordered. A null version means "must not exist yet".
 */
public interface MetadataStore extends AutoCloseable {
    /** The most that a shard's payload may hold. */
    int MAX_SHARD_BYTES = 1_000_000;

    Pattern LEASE_NAME = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    /** Everything, as the store has it now, never from a cache. */
    Future<Contents> read();

    Future<Shard> writeShard(int index, byte[] payload, @Nullable String expectedVersion);

    /**
     * Every write, even of the same content, gives the Lease a new version: that is what renews it. Kubernetes takes
     * only annotation names of up to 63 letters, digits and inner dots, dashes and underscores.
     */
    Future<Lease> writeLease(
            String name, String holder, Map<String, String> annotations, @Nullable String expectedVersion);

    /**
     * The secret with which brokers prove themselves to each other. The first to ask creates it, and a watching store
     * puts it back after a wipe. If a starting broker gets there first, it has changed, so ask again after each
     * {@link Watcher#onContents}.
     */
    Future<byte[]> peerSecret();

    /** Starts the one watch, which lasts until the store is closed and mends itself. */
    void watch(Watcher watcher);

    @Override
    void close();

    /** Why no store takes this shard, or null if all do. */
    static @Nullable IllegalArgumentException refusalOfShard(int index, byte[] payload) {
        return index >= 0 && payload.length <= MAX_SHARD_BYTES
                ? null
                : new IllegalArgumentException("A shard has an index from 0 and at most " + MAX_SHARD_BYTES
                        + " bytes, but shard " + index + " has " + payload.length);
    }

    /** Why no store takes a Lease of this name, or null if all do. The name goes into file and resource names. */
    static @Nullable IllegalArgumentException refusalOfLease(String name) {
        return LEASE_NAME.matcher(name).matches()
                ? null
                : new IllegalArgumentException(
                        "A Lease's name is up to 63 lower-case letters, digits and inner dashes, not '" + name + "'");
    }

    @SuppressWarnings("ArrayRecordComponent") // Shards are told apart by version, and too large to copy.
    record Shard(int index, byte[] payload, String version) {}

    /** An empty holder means that the Lease was given up. */
    record Lease(String name, String holder, Map<String, String> annotations, String version) {}

    record Contents(List<Shard> shards, List<Lease> leases) {}

    /** Called one event at a time. Versions of one object come in order, though some may be skipped. */
    interface Watcher {
        /** Everything: at first, after an outage or a stalled watch, and when something has vanished. */
        void onContents(Contents contents);

        void onShard(Shard shard);

        void onLease(Lease lease);

        /** Events may be missing from now until the next {@link #onContents}. */
        void onUnreachable(Throwable cause);
    }

    /** The write did not happen, because the object was not at the expected version. */
    final class ConflictException extends RuntimeException {
        private static final long serialVersionUID = 1;

        public ConflictException(String message) {
            super(message, null, false, false);
        }
    }
}
