package dev.weir.broker.controller;

import dev.weir.broker.runtime.Loop;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Sends items in batches, one batch at a time: what arrives meanwhile makes the next. It belongs to its loop. */
final class Batcher<T> {
    private final Loop loop;
    private final Function<List<T>, Future<?>> send;
    private List<T> next = new ArrayList<>();
    private boolean busy;

    /** @param send must complete in bounded time, on the loop */
    Batcher(Loop loop, Function<List<T>, Future<?>> send) {
        this.loop = loop;
        this.send = send;
    }

    void add(T item) {
        next.add(item);
        if (!busy) {
            busy = true;
            loop.execute(this::flush);
        }
    }

    private void flush() {
        List<T> batch = next;
        busy = !batch.isEmpty();
        if (busy) {
            next = new ArrayList<>();
            send.apply(batch).onComplete(_ -> loop.execute(this::flush));
        }
    }
}
