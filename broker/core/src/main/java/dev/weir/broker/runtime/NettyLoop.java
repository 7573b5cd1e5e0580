package dev.weir.broker.runtime;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** A real event loop. Tasks given to it after the broker has stopped are dropped. */
public final class NettyLoop implements Loop {
    private final int index;
    private final EventLoop eventLoop;
    private final UnaryOperator<Runnable> guard;

    NettyLoop(int index, EventLoop eventLoop, UnaryOperator<Runnable> guard) {
        this.index = index;
        this.eventLoop = eventLoop;
        this.guard = guard;
    }

    public EventLoop eventLoop() {
        return eventLoop;
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public boolean isCurrent() {
        return eventLoop.inEventLoop();
    }

    @Override
    public void execute(Runnable task) {
        try {
            eventLoop.execute(guard.apply(task));
        } catch (RejectedExecutionException stopped) {
            // Nobody is left to wait for the task.
        }
    }

    @Override
    public Timer schedule(long delayMs, Runnable task) {
        try {
            Future<?> scheduled = eventLoop.schedule(guard.apply(task), delayMs, TimeUnit.MILLISECONDS);
            return () -> scheduled.cancel(false);
        } catch (RejectedExecutionException stopped) {
            return () -> {};
        }
    }
}
