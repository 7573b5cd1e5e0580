package dev.weir.client.internal;

import dev.weir.client.ClientOptions;
import dev.weir.client.ClosedException;
import dev.weir.client.RefusedException;
import dev.weir.client.TimedOutException;
import dev.weir.client.WeirException;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Repeats operations while a retry can help and time remains. It belongs to its loop. */
public final class Retries {
    private final Loop loop;
    private final long firstBackoffMs;
    private final long longestBackoffMs;
    private final long timeoutMs;
    private final Set<Promise<?>> unfinished = new HashSet<>();
    private boolean closed;

    public Retries(Loop loop, ClientOptions<?> options) {
        this.loop = loop;
        firstBackoffMs = options.get(ClientOptions.RETRY_BACKOFF_MS);
        longestBackoffMs = Math.max(firstBackoffMs, options.get(ClientOptions.RETRY_BACKOFF_MAX_MS));
        timeoutMs = options.get(ClientOptions.API_TIMEOUT_MS);
    }

    public static boolean canHelp(@Nullable Throwable failure) {
        return failure instanceof WeirException known && known.retriable();
    }

    /** Throws unless the code says that all is well. */
    public static void check(short errorCode, String subject, @Nullable String detail) {
        if (errorCode != 0) {
            throw new RefusedException(ErrorCode.forCode(errorCode), subject, detail);
        }
    }

    /** The wait after so many failures in a row, spread out so that clients do not come back together. */
    public long backoffMs(int failures) {
        long ms = Math.min(longestBackoffMs, firstBackoffMs << Math.min(Math.max(0, failures - 1), 20));
        return ms - ThreadLocalRandom.current().nextLong(ms / 5 + 1);
    }

    public <T extends @Nullable Object> Future<T> run(String what, Supplier<Future<T>> operation) {
        return run(what, Retries::canHelp, operation);
    }

    /** As {@link #run}, but a topic that the cluster does not know is an answer, and not something to wait for. */
    public <T extends @Nullable Object> Future<T> runOnKnownTopics(String what, Supplier<Future<T>> operation) {
        return run(
                what,
                failure -> canHelp(failure) && !RefusedException.hasCode(failure, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION),
                operation);
    }

    public void close() {
        closed = true;
        List.copyOf(unfinished).forEach(result -> result.tryFail(new ClosedException()));
    }

    private <T extends @Nullable Object> Future<T> run(
            String what, Predicate<Throwable> retriable, Supplier<Future<T>> operation) {
        return closed ? Future.failedFuture(new ClosedException()) : new Call<T>(what, retriable, operation).start();
    }

    private final class Call<T extends @Nullable Object> {
        private final String what;
        private final Predicate<Throwable> retriable;
        private final Supplier<Future<T>> operation;
        private final Promise<T> result = Promise.promise();
        private final Alarm again = new Alarm(loop, this::attempt);
        private @Nullable Throwable lastFailure;
        private int failures;

        Call(String what, Predicate<Throwable> retriable, Supplier<Future<T>> operation) {
            this.what = what;
            this.retriable = retriable;
            this.operation = operation;
        }

        Future<T> start() {
            Alarm deadline = new Alarm(loop, () -> result.tryFail(new TimedOutException(what, timeoutMs, lastFailure)));
            deadline.ringWithin(timeoutMs);
            unfinished.add(result);
            result.future().onComplete(outcome -> {
                deadline.stop();
                again.stop();
                unfinished.remove(result);
            });
            attempt();
            return result.future();
        }

        private void attempt() {
            Loop.attempt(operation).onComplete(outcome -> {
                if (outcome.succeeded()) {
                    result.tryComplete(outcome.result());
                } else if (retriable.test(outcome.cause())) {
                    lastFailure = outcome.cause();
                    again.ringWithin(backoffMs(++failures));
                } else {
                    result.tryFail(outcome.cause());
                }
            });
        }
    }
}
