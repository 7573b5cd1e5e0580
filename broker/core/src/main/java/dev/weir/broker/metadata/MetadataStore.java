package dev.weir.broker.metadata;

import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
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

    /** Everything, as the store has it now, never from a cache. */
    Future<Contents> read();

    Future<Shard> writeShard(int index, byte[] payload, @Nullable String expectedVersion);

    /** Every write, even of the same content, gives the Lease a new version: that is what renews it. */
    Future<Lease> writeLease(
            String name, String holder, Map<String, String> annotations, @Nullable String expectedVersion);

    /** The secret with which brokers prove themselves to each other. The first to ask creates it. */
    Future<byte[]> peerSecret();

    /** Starts the one watch, which lasts until the store is closed and mends itself. */
    void watch(Watcher watcher);

    @Override
    void close();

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
