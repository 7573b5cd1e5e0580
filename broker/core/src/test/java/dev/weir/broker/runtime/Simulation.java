package dev.weir.broker.runtime;

import io.vertx.core.Future;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** Fake time and one thread for any number of processes. The seed decides how their tasks interleave. */
public final class Simulation {
    private static final long NANOS_PER_MS = 1_000_000;
    private static final long PATIENCE_MS = 120_000;

    private record Event(long atNanos, long order, Runnable task) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atNanos != other.atNanos ? Long.compare(atNanos, other.atNanos) : Long.compare(order, other.order);
        }
    }

    private final long seed;
    private final SplittableRandom random;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long nowNanos;
    private long eventCount;
    private Runnable afterEachStep = () -> {};

    /** The executor whose task is running, if any. */
    Object current;

    public Simulation(long seed) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
    }

    public long seed() {
        return seed;
    }

    public RandomGenerator random() {
        return random;
    }

    public long nowNanos() {
        return nowNanos;
    }

    public long nowMillis() {
        return nowNanos / NANOS_PER_MS;
    }

    /** Starts a process. */
    public SimulatedPlatform platform(int loops) {
        return new SimulatedPlatform(this, loops);
    }

    /** Runs a task that belongs to no process. Tasks due at the same time run in the order given. */
    public void at(long nanos, Runnable task) {
        events.add(new Event(Math.max(nanos, nowNanos), eventCount++, task));
    }

    public void after(long delayMs, Runnable task) {
        at(nowNanos + delayMs * NANOS_PER_MS, task);
    }

    public void afterEachStep(Runnable check) {
        afterEachStep = check;
    }

    /** Runs the next task, and returns false if there is none. */
    public boolean step() {
        Event event = events.poll();
        if (event == null) {
            return false;
        }
        nowNanos = event.atNanos();
        event.task().run();
        afterEachStep.run();
        return true;
    }

    public void runFor(long millis) {
        runUntil(() -> false, millis);
    }

    /** Returns whether the condition came to hold within the time. */
    public boolean runUntil(BooleanSupplier condition, long withinMs) {
        long deadline = nowNanos + withinMs * NANOS_PER_MS;
        while (!condition.getAsBoolean()) {
            Event next = events.peek();
            if (next == null || next.atNanos() > deadline) {
                nowNanos = deadline;
                return false;
            }
            step();
        }
        return true;
    }

    public void runUntil(BooleanSupplier condition) {
        if (!runUntil(condition, PATIENCE_MS)) {
            throw new AssertionError("still waiting after " + PATIENCE_MS + " simulated ms, with seed " + seed);
        }
    }

    /** Runs until the future completes, and gives its value or throws its failure. */
    public <T> T await(Future<T> future) {
        runUntil(future::isComplete);
        if (future.succeeded()) {
            return future.result();
        }
        if (future.cause() instanceof RuntimeException failure) {
            throw failure;
        }
        throw new AssertionError("failed with seed " + seed, future.cause());
    }
}
