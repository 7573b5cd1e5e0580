package dev.weir.broker.controller;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * What waits for the controller. It is dealt with in slices of time, because the same loop renews the Lease: a burst of
 * costly requests must not get the controller taken for dead. It belongs to the control loop.
 */
final class Agenda<T> {
    private static final long SLICE_MS = 200;
    private static final int MAX_ITEMS = 10_000;

    private final LongSupplier monotonicMillis;
    private final Queue<T> items = new ArrayDeque<>();

    Agenda(LongSupplier monotonicMillis) {
        this.monotonicMillis = monotonicMillis;
    }

    boolean isEmpty() {
        return items.isEmpty();
    }

    boolean isFull() {
        return items.size() >= MAX_ITEMS;
    }

    void add(T item) {
        items.add(item);
    }

    /** Takes items in order, until none is left or the slice is used up. */
    void workThrough(Consumer<T> work) {
        long startMs = monotonicMillis.getAsLong();
        while (!items.isEmpty()) {
            work.accept(items.remove());
            if (monotonicMillis.getAsLong() - startMs >= SLICE_MS) {
                return;
            }
        }
    }

    List<T> takeAll() {
        List<T> all = List.copyOf(items);
        items.clear();
        return all;
    }
}
