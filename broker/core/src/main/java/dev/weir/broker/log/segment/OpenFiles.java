package dev.weir.broker.log.segment;

import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.runtime.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.Executor;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the files that are open. Those in use are pinned, and count towards the limit but are never closed; of the
 * rest, the least recently used go first. Safe on any thread, and its lock is never held during I/O.
 */
public final class OpenFiles {
    private static final Logger LOG = Logger.getLogger(OpenFiles.class);

    /** One file's place in the cache, guarded by the cache. */
    static final class Slot {
        private @Nullable DiskFile file;
        private int pins;
        private long idleSinceMs;
        private boolean retired;
    }

    private final int limit;
    private final Clock clock;
    private final Executor background;
    private final LinkedHashSet<Slot> idle = new LinkedHashSet<>();
    private int open;
    private boolean shut;

    public OpenFiles(int limit, Clock clock, Executor background) {
        this.limit = limit;
        this.clock = clock;
        this.background = background;
    }

    public synchronized int count() {
        return open;
    }

    /** Blocks. */
    public void closeIdleFor(long millis) {
        closeIdle(clock.monotonicMillis() - millis);
    }

    /** Closes what is idle, and from now on every file as soon as it is. Blocks. */
    public void shut() {
        synchronized (this) {
            shut = true;
        }
        closeIdle(Long.MAX_VALUE);
    }

    /** Null if the file is not open. */
    synchronized @Nullable DiskFile pinIfOpen(Slot slot) {
        if (slot.file != null && slot.pins++ == 0) {
            idle.remove(slot);
        }
        return slot.file;
    }

    synchronized void addPinned(Slot slot, DiskFile file) {
        slot.file = file;
        slot.pins = 1;
        open++;
    }

    /** Never blocks, so a loop may call it. Closing a deleted file is what frees its blocks, which takes time. */
    synchronized void unpin(Slot slot) {
        if (--slot.pins > 0) {
            return;
        }
        if (slot.retired || shut) {
            DiskFile file = take(slot);
            background.execute(() -> close(file));
        } else {
            slot.idleSinceMs = clock.monotonicMillis();
            idle.add(slot);
        }
    }

    /** Closes the file as soon as nobody uses it. */
    void retire(Slot slot) {
        DiskFile file;
        synchronized (this) {
            slot.retired = true;
            file = idle.remove(slot) ? take(slot) : null;
        }
        close(file);
    }

    void closeSurplus() {
        closeIdle(Long.MIN_VALUE);
    }

    private void closeIdle(long sinceMs) {
        List<@Nullable DiskFile> closing = new ArrayList<>();
        synchronized (this) {
            while (!idle.isEmpty() && (open > limit || idle.getFirst().idleSinceMs <= sinceMs)) {
                closing.add(take(idle.removeFirst()));
            }
        }
        closing.forEach(OpenFiles::close);
    }

    private @Nullable DiskFile take(Slot slot) {
        DiskFile file = slot.file;
        slot.file = null;
        open--;
        return file;
    }

    private static void close(@Nullable DiskFile file) {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            LOG.warn("A segment file could not be closed", e);
        }
    }
}
