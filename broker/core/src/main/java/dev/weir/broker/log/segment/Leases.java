package dev.weir.broker.log.segment;

import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.disk.FileRange;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The reads and sends that rely on a log's files staying as they are. Safe on any thread. */
public final class Leases {
    private final Set<Lease> held = new LinkedHashSet<>();
    private @Nullable Promise<Void> allReleased;

    public synchronized Lease take() {
        Lease lease = new Lease();
        held.add(lease);
        return lease;
    }

    /** Ends the sends in flight. Completes, on any thread, when every lease is released; take none until then. */
    public Future<Void> revokeAll() {
        Promise<Void> released = Promise.promise();
        List<Lease> revoked;
        synchronized (this) {
            if (held.isEmpty()) {
                return Future.succeededFuture();
            }
            allReleased = released;
            revoked = List.copyOf(held);
        }
        revoked.forEach(Lease::revoke);
        return released.future();
    }

    public final class Lease {
        private @Nullable Runnable endSend;
        private boolean revoked;

        private Lease() {}

        /** Returns false if it was released before. */
        public boolean release() {
            Promise<Void> waiting = null;
            synchronized (Leases.this) {
                if (!held.remove(this)) {
                    return false;
                }
                if (held.isEmpty()) {
                    waiting = allReleased;
                    allReleased = null;
                }
            }
            if (waiting != null) {
                waiting.complete();
            }
            return true;
        }

        private void revoke() {
            synchronized (Leases.this) {
                revoked = true;
            }
            endSendIfRevoked();
        }

        private void onRevoked(Runnable task) {
            synchronized (Leases.this) {
                endSend = task;
            }
            endSendIfRevoked();
        }

        private void endSendIfRevoked() {
            Runnable task;
            synchronized (Leases.this) {
                if (!revoked || endSend == null || !held.contains(this)) {
                    return;
                }
                task = endSend;
                endSend = null;
            }
            task.run();
        }
    }

    /** A range that owns both its pin and its lease. */
    record LeasedRange(Lease lease, CachedFile.Pin pin, long position, int sizeInBytes) implements FileRange {
        @Override
        public DiskFile file() {
            return pin.file();
        }

        @Override
        public void onRevoked(Runnable endSend) {
            lease.onRevoked(endSend);
        }

        @Override
        public void release() {
            if (lease.release()) {
                pin.close();
            }
        }
    }
}
