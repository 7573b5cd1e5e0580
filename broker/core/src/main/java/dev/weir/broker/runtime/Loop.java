package dev.weir.broker.runtime;

import java.util.concurrent.Executor;

/** One thread that owns state. Its tasks run in the order given and never wait for a disk or the store. */
public interface Loop extends Executor {
    /** Its place among the broker's loops, from 0. */
    int index();

    boolean isCurrent();

    /** Queues the task, from any thread. From the loop itself, it runs after the socket reads of this round. */
    @Override
    void execute(Runnable task);

    Timer schedule(long delayMs, Runnable task);

    /** Runs the task at once if the caller is on this loop, and queues it otherwise. */
    default void dispatch(Runnable task) {
        if (isCurrent()) {
            task.run();
        } else {
            execute(task);
        }
    }

    interface Timer {
        void cancel();
    }
}
