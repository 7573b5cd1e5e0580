package dev.weir.broker.runtime;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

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

    /** The same outcome, delivered on this loop. */
    default <T> Future<T> receive(Future<T> outcome) {
        Promise<T> here = Promise.promise();
        outcome.onComplete(result -> dispatch(() -> here.handle(result)));
        return here.future();
    }

    /** The same outcome, delivered on this loop, or a {@link TimeoutException} if it does not come in time. */
    default <T> Future<T> within(long timeoutMs, Future<T> outcome) {
        Promise<T> here = Promise.promise();
        Timer timer =
                schedule(timeoutMs, () -> here.tryFail(new TimeoutException("no result in " + timeoutMs + " ms")));
        receive(outcome).onComplete(_ -> timer.cancel()).onComplete(here::tryComplete, here::tryFail);
        return here.future();
    }

    /** Completes on this loop, after the delay. */
    default Future<Void> after(long delayMs) {
        Promise<Void> due = Promise.promise();
        schedule(delayMs, due::complete);
        return due.future();
    }

    /** Runs the step on this loop. What it throws becomes the failure of the result. */
    default <T> Future<T> call(Supplier<Future<T>> step) {
        Promise<T> result = Promise.promise();
        dispatch(() -> Future.succeededFuture().compose(_ -> step.get()).onComplete(result));
        return result.future();
    }

    /** Runs blocking work on a worker, and delivers its outcome on this loop. */
    default <T> Future<T> offload(Executor worker, Callable<T> work) {
        Promise<T> result = Promise.promise();
        worker.execute(() -> {
            try {
                T value = work.call();
                execute(() -> result.complete(value));
            } catch (Exception e) {
                execute(() -> result.fail(e));
            }
        });
        return result.future();
    }

    interface Timer {
        void cancel();
    }
}
