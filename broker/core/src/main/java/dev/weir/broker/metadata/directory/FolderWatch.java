package dev.weir.broker.metadata.directory;

import dev.weir.broker.metadata.MetadataStore.Watcher;
import dev.weir.broker.runtime.Platform;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Turns changes in the folder into events. It lists the folder when the bell has rung, and now and then in any case,
 * since a writer can die before ringing and {@code rm} rings nothing. Its state belongs to its one worker.
 */
final class FolderWatch {
    private static final Logger LOG = Logger.getLogger(FolderWatch.class);

    /** How often it looks at the bell while it has company, where the system does not tell of writes. */
    private static final long BELL_INTERVAL_MS = 20;

    /** Other brokers ring with every renewal. After this long without them, it is alone and can look less often. */
    private static final long COMPANY_MS = 5000;

    private static final long LIST_INTERVAL_MS = 1000;

    /** How often it opens every file, to notice one that was replaced under the same name. */
    private static final long AUDIT_INTERVAL_MS = 5000;

    private final Platform platform;
    private final Folder folder;
    private final Watcher watcher;
    private final Runnable onSecretMissing;
    private final Executor worker;
    private final AtomicBoolean lookQueued = new AtomicBoolean();
    private volatile @Nullable Closeable notifier;
    private volatile boolean closed;
    private volatile long companyUntilMs;

    /** Null at first and during an outage, when the watcher is owed everything. */
    private @Nullable Map<String, Version> delivered;

    private boolean outageReported;
    private byte @Nullable [] bell;
    private long listDueMs = Long.MIN_VALUE;
    private long auditDueMs = Long.MIN_VALUE;

    FolderWatch(Platform platform, Folder folder, Watcher watcher, Runnable onSecretMissing) {
        this.platform = platform;
        this.folder = folder;
        this.watcher = watcher;
        this.onSecretMissing = onSecretMissing;
        this.worker = platform.workers("metadata-watch", 1);
        this.companyUntilMs = platform.clock().monotonicMillis() + COMPANY_MS;
    }

    void start() {
        worker.execute(() -> {
            look(); // Creates the folder, which the notifier needs.
            notifier = folder.onRing(this::wake);
            tick();
        });
    }

    /** Any thread may ask for a look. */
    void wake() {
        if (!closed && lookQueued.compareAndSet(false, true)) {
            worker.execute(() -> {
                lookQueued.set(false);
                look();
            });
        }
    }

    void close() {
        closed = true;
        Closeable running = notifier;
        try {
            if (running != null) {
                running.close();
            }
        } catch (IOException e) {
            LOG.debugf(e, "Could not stop watching %s", folder.path());
        }
    }

    private void tick() {
        look();
        if (closed) {
            close(); // The notifier may have started after the first call.
            return;
        }
        boolean mustPoll = notifier == null && platform.clock().monotonicMillis() < companyUntilMs;
        platform.controlLoop()
                .schedule(mustPoll ? BELL_INTERVAL_MS : LIST_INTERVAL_MS, () -> worker.execute(this::tick));
    }

    private void look() {
        if (closed) {
            return;
        }
        Runnable events;
        try {
            events = findEvents();
        } catch (IOException | RuntimeException e) {
            boolean isNews = !outageReported;
            delivered = null;
            outageReported = true;
            events = isNews ? () -> watcher.onUnreachable(e) : () -> {};
        }
        if (!closed) {
            events.run();
        }
    }

    private Runnable findEvents() throws IOException {
        folder.open();
        long nowMs = platform.clock().monotonicMillis();
        byte[] bellNow = folder.bell();
        boolean hasRung = !Arrays.equals(bellNow, bell);
        if (!hasRung && nowMs < listDueMs) {
            return () -> {};
        }
        if (hasRung && !folder.isOwnRing(bellNow)) {
            companyUntilMs = nowMs + COMPANY_MS;
        }
        bell = bellNow;
        listDueMs = nowMs + LIST_INTERVAL_MS - BELL_INTERVAL_MS;
        Listing listing = folder.list();
        if (listing.newest(FileName.SECRET) == 0) {
            onSecretMissing.run();
        }
        Map<String, Version> known = delivered;
        if (known == null || hasLost(known, listing, nowMs)) {
            return everything(listing);
        }
        Collection<Stored> changed = folder.read(
                listing,
                key -> listing.newest(key)
                        > known.getOrDefault(key, Version.ABSENT).number());
        changed.forEach(object -> known.put(object.key(), object.version()));
        return () -> changed.forEach(this::deliver);
    }

    private boolean hasLost(Map<String, Version> known, Listing listing, long nowMs) throws IOException {
        boolean audit = nowMs >= auditDueMs;
        if (audit) {
            auditDueMs = nowMs + AUDIT_INTERVAL_MS;
        }
        for (Map.Entry<String, Version> object : known.entrySet()) {
            String key = object.getKey();
            Version version = object.getValue();
            long newest = listing.newest(key);
            if (newest < version.number() || (audit && newest == version.number() && wasReplaced(key, version))) {
                return true;
            }
        }
        return false;
    }

    /** A file that is gone may just have been pruned. */
    private boolean wasReplaced(String key, Version version) throws IOException {
        return !folder.holds(key, version) && folder.list().newest(key) <= version.number();
    }

    private Runnable everything(Listing listing) throws IOException {
        Collection<Stored> objects = folder.read(listing, key -> true);
        Map<String, Version> versions = new HashMap<>();
        objects.forEach(object -> versions.put(object.key(), object.version()));
        delivered = versions;
        outageReported = false;
        return () -> watcher.onContents(Stored.contents(objects));
    }

    private void deliver(Stored object) {
        if (object.isShard()) {
            watcher.onShard(object.asShard());
        } else if (object.isLease()) {
            watcher.onLease(object.asLease());
        }
    }
}
