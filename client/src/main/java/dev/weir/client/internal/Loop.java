package dev.weir.client.internal;

import io.vertx.core.AsyncResult;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.lang.System.Logger.Level;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The event-loop context that owns all of one client's state: that of its creator, or a new one if the creator runs on
 * a worker or a virtual thread. Calls from elsewhere come in, and their results go back, through here.
 */
public final class Loop {
    private static final System.Logger LOG = System.getLogger("dev.weir.client");

    private final Vertx vertx;
    private final Context context;

    public Loop(Vertx vertx) {
        this.vertx = vertx;
        Context creator = vertx.getOrCreateContext();
        context = creator.isEventLoopContext()
                ? VertxInternals.unwrap(creator)
                : VertxInternals.newEventLoopContext(vertx);
    }

    public static long nowMs() {
        return System.nanoTime() / 1_000_000;
    }

    @SuppressWarnings("ReferenceEquality") // Only this very context will do.
    public boolean isCurrent() {
        return Vertx.currentContext() == context && Context.isOnEventLoopThread();
    }

    /** Runs the task at once if this is the current context, and otherwise soon. */
    public void run(Runnable task) {
        if (isCurrent()) {
            task.run();
        } else {
            later(task);
        }
    }

    /** Runs the task after what the loop is doing now. */
    public void later(Runnable task) {
        context.runOnContext(unused -> task.run());
    }

    /** Starts an operation here, and completes the result on the caller's context. */
    public <T extends @Nullable Object> Future<T> call(Supplier<Future<T>> operation) {
        Promise<T> result = Promise.promise();
        Handler<AsyncResult<T>> reply = onCallersContext(into(result));
        run(() -> attempt(operation).onComplete(reply));
        return result.future();
    }

    /** Wraps a user's handler, to be called from this loop and to run on the context that is current now. */
    @SuppressWarnings("ReferenceEquality") // As above.
    public <T extends @Nullable Object> Handler<T> onCallersContext(Handler<T> handler) {
        Context caller = Vertx.currentContext();
        if (caller != null && caller != context) {
            return event -> caller.runOnContext(unused -> handler.handle(event));
        }
        return event -> {
            try {
                handler.handle(event);
            } catch (RuntimeException | AssertionError e) {
                report(e);
            }
        };
    }

    /** A user's future, which may complete on any thread, as one that completes here. */
    public Future<Void> adopt(Supplier<? extends Future<?>> operation) {
        Promise<Void> result = Promise.promise();
        attempt(() -> operation.get().<Void>mapEmpty()).onComplete(outcome -> run(() -> result.handle(outcome)));
        return result.future();
    }

    /** Completes after what the loop is doing now. */
    public Future<Void> afterThis() {
        Promise<Void> turn = Promise.promise();
        later(turn::complete);
        return turn.future();
    }

    /** A handler that completes the promise. The promise itself is one only in Vert.x 4. */
    public static <T extends @Nullable Object> Handler<AsyncResult<T>> into(Promise<T> promise) {
        return outcome -> promise.handle(outcome);
    }

    public Future<Void> delay(long ms) {
        Promise<Void> elapsed = Promise.promise();
        vertx.setTimer(Math.max(1, ms), id -> elapsed.complete());
        return elapsed.future();
    }

    /** Succeeds when the future completes, however it does, or else when the time is up. */
    public Future<Void> awaitAtMost(long ms, Future<?> future) {
        Promise<Void> over = Promise.promise();
        long timer = vertx.setTimer(Math.max(1, ms), id -> over.tryComplete());
        future.onComplete(outcome -> {
            vertx.cancelTimer(timer);
            over.tryComplete();
        });
        return over.future();
    }

    /** For a failure that has no future or handler to go to. */
    public void report(Throwable failure) {
        Handler<Throwable> handler = context.exceptionHandler();
        if (handler == null) {
            handler = vertx.exceptionHandler();
        }
        if (handler == null) {
            LOG.log(Level.ERROR, "Unhandled failure in a Weir client", failure);
        } else {
            handler.handle(failure);
        }
    }

    Vertx vertx() {
        return vertx;
    }

    static <T extends @Nullable Object> Future<T> attempt(Supplier<Future<T>> operation) {
        try {
            return operation.get();
        } catch (RuntimeException | AssertionError e) {
            return Future.failedFuture(e);
        }
    }
}
