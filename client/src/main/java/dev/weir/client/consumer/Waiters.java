package dev.weir.client.consumer;

import dev.weir.client.ClosedException;
import dev.weir.client.TimedOutException;
import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Futures that wait for the consumer to reach some state, each up to the API timeout. On the consumer's loop. */
final class Waiters {
    private record Waiter(BooleanSupplier condition, Promise<Void> result) {}

    private final Loop loop;
    private final long timeoutMs;
    private final Supplier<@Nullable Throwable> obstacle;
    private final List<Waiter> waiters = new ArrayList<>();
    private final Alarm alarm;

    /** The obstacle is asked for the cause of a timeout. */
    Waiters(Loop loop, long timeoutMs, Supplier<@Nullable Throwable> obstacle) {
        this.loop = loop;
        this.timeoutMs = timeoutMs;
        this.obstacle = obstacle;
        this.alarm = new Alarm(loop, this::check);
    }

    /** The condition may throw, to fail the future. */
    Future<Void> until(String what, BooleanSupplier condition) {
        Waiter waiter = new Waiter(condition, Promise.promise());
        waiters.add(waiter);
        loop.awaitAtMost(timeoutMs, waiter.result.future()).onSuccess(over -> {
            if (!waiter.result.future().isComplete()) {
                waiter.result.fail(new TimedOutException(what, timeoutMs, obstacle.get()));
                recheck();
            }
        });
        recheck();
        return waiter.result.future();
    }

    void recheck() {
        if (!waiters.isEmpty()) {
            alarm.ringSoon();
        }
    }

    void close() {
        alarm.stop();
        List.copyOf(waiters).forEach(waiter -> waiter.result.tryFail(new ClosedException()));
    }

    private void check() {
        for (Waiter waiter : List.copyOf(waiters)) {
            try {
                if (waiter.condition.getAsBoolean()) {
                    waiter.result.tryComplete();
                }
            } catch (RuntimeException e) {
                waiter.result.tryFail(e);
            }
        }
        waiters.removeIf(waiter -> waiter.result.future().isComplete());
    }
}
