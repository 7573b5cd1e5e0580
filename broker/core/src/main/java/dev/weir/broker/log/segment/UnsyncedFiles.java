package dev.weir.broker.log.segment;

import dev.weir.broker.runtime.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** The files and folders with changes that a power loss could undo. Safe on any thread. */
public final class UnsyncedFiles {
    /** Syncs mostly wait, and a file system commits those that wait together as one. */
    private static final int HELPER_THREADS = 7;

    interface Syncable {
        Path path();

        void sync() throws IOException;
    }

    private final Executor helpers;
    private final Set<Syncable> changed = new LinkedHashSet<>();

    public UnsyncedFiles(Platform platform) {
        this.helpers = platform.workers("sync", HELPER_THREADS);
    }

    /** Call it after the change, so that no sync can come between the two unnoticed. */
    synchronized void add(Syncable file) {
        changed.add(file);
    }

    /**
     * Syncs all that has changed so far, and stops at the first failure. The caller does the work and helpers join in,
     * so it waits for syncs that are under way, but never for a task to start.
     */
    public void syncAll() throws IOException {
        Round round = new Round();
        int files;
        synchronized (this) {
            files = changed.size();
            round.queue.addAll(changed);
            changed.clear();
        }
        for (int helper = Math.min(HELPER_THREADS, files - 1); helper > 0; helper--) {
            helpers.execute(round::work);
        }
        round.work();
        round.awaitOthers();
    }

    private static final class Round {
        final Queue<Syncable> queue = new ConcurrentLinkedQueue<>();
        private final ReadWriteLock working = new ReentrantReadWriteLock();
        private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();

        void work() {
            working.readLock().lock();
            try {
                for (Syncable next = queue.poll(); next != null; next = queue.poll()) {
                    sync(next);
                }
            } finally {
                working.readLock().unlock();
            }
        }

        private void sync(Syncable file) {
            try {
                file.sync();
            } catch (IOException | RuntimeException e) {
                failure.compareAndSet(null, new IOException(file.path() + " cannot be synced (" + e + ")", e));
                queue.clear();
            }
        }

        void awaitOthers() throws IOException {
            working.writeLock().lock();
            try {
                IOException first = failure.get();
                if (first != null) {
                    throw first;
                }
            } finally {
                working.writeLock().unlock();
            }
        }
    }
}
