package dev.weir.client.internal;

/**
 * Runs one task by the earliest time asked for, however often it is asked, so that a busy client sets few timers. The
 * task works out what is due, and asks again for the rest. It belongs to its loop.
 */
public final class Alarm {
    private static final long NEVER = Long.MAX_VALUE;

    private final Loop loop;
    private final Runnable task;
    private long dueMs = NEVER;
    private long timer;
    private boolean queued;
    private boolean stopped;

    public Alarm(Loop loop, Runnable task) {
        this.loop = loop;
        this.task = task;
    }

    /** After what the loop is doing now. */
    public void ringSoon() {
        if (!queued && !stopped) {
            queued = true;
            loop.later(() -> {
                queued = false;
                if (!stopped) {
                    task.run();
                }
            });
        }
    }

    /** The time is that of {@link Loop#nowMs}. */
    public void ringBy(long timeMs) {
        if (timeMs < dueMs && !stopped) {
            cancel();
            dueMs = timeMs;
            timer = loop.vertx().setTimer(Math.max(1, timeMs - Loop.nowMs()), id -> {
                dueMs = NEVER;
                task.run();
            });
        }
    }

    public void ringWithin(long ms) {
        ringBy(Loop.nowMs() + ms);
    }

    /** For good. */
    public void stop() {
        stopped = true;
        cancel();
    }

    private void cancel() {
        if (dueMs != NEVER) {
            loop.vertx().cancelTimer(timer);
            dueMs = NEVER;
        }
    }
}
