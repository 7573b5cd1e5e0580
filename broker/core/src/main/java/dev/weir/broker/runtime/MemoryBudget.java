package dev.weir.broker.runtime;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A count of bytes in use against a limit. Taking never fails: users ask {@link #hasRoom()} before they start what
 * would take more, so the limit is passed by at most one step of each. Safe on any thread.
 */
public final class MemoryBudget implements Backpressure {
    private final long limitBytes;
    private final AtomicLong usedBytes = new AtomicLong();
    private final AtomicReference<@Nullable Object> overdrawer = new AtomicReference<>();
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

    public MemoryBudget(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    public long usedBytes() {
        return usedBytes.get();
    }

    /** Negative while the limit is passed. */
    public long freeBytes() {
        return limitBytes - usedBytes.get();
    }

    public void take(long bytes) {
        usedBytes.addAndGet(bytes);
    }

    public void giveBack(long bytes) {
        if (usedBytes.addAndGet(-bytes) < limitBytes) {
            wakeAll();
        }
    }

    @Override
    public boolean hasRoom() {
        return usedBytes.get() < limitBytes;
    }

    @Override
    public void whenRoom(Runnable task) {
        waiting.add(task);
        if (hasRoom()) {
            wakeAll();
        }
    }

    /**
     * Lets one user at a time go past the limit. Otherwise users that each hold half of what they need would wait for
     * each other for ever. If it is refused, the task runs when it is worth asking again.
     */
    public boolean overdraw(Object user, Runnable askAgain) {
        if (user.equals(overdrawer.get()) || overdrawer.compareAndSet(null, user)) {
            return true;
        }
        waiting.add(askAgain);
        if (hasRoom() || overdrawer.get() == null) {
            wakeAll();
        }
        return false;
    }

    public boolean isOverdrawnBy(Object user) {
        return user.equals(overdrawer.get()) && !hasRoom();
    }

    public void endOverdraft(Object user) {
        if (overdrawer.compareAndSet(user, null)) {
            wakeAll();
        }
    }

    private void wakeAll() {
        for (Runnable task = waiting.poll(); task != null; task = waiting.poll()) {
            task.run();
        }
    }
}
