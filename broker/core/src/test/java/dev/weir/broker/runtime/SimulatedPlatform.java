package dev.weir.broker.runtime;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** One process of a {@link Simulation}, which can be frozen or killed between any two tasks. */
public final class SimulatedPlatform implements Platform, Clock {
    private static final long START_WALL_MS = 1_800_000_000_000L;
    private static final long LOOP_JITTER_NANOS = 20_000;

    private final Simulation simulation;
    private final List<Loop> loops;
    private final Loop controlLoop = new SimulatedLoop(-1);
    private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true);
    private final List<Runnable> heldWhileFrozen = new ArrayList<>();
    private final List<Runnable> onKilled = new ArrayList<>();
    private long workerJitterNanos = 500_000;
    private long wallSkewMs;
    private boolean frozen;
    private boolean dead;
    private BiConsumer<String, Throwable> onHalt = (reason, cause) -> {
        throw new AssertionError(
                "halted: " + reason + ", with seed " + simulation().seed(), cause);
    };

    SimulatedPlatform(Simulation simulation, int loops) {
        this.simulation = simulation;
        this.loops =
                IntStream.range(0, loops).<Loop>mapToObj(SimulatedLoop::new).toList();
    }

    /** A process in a simulation of its own. */
    public SimulatedPlatform(long seed, int loops) {
        this(new Simulation(seed), loops);
    }

    public Simulation simulation() {
        return simulation;
    }

    /** Runs a step at once as if on the loop, for a test that calls into state that the loop owns. */
    public <T> T on(Loop loop, Supplier<T> step) {
        Object outer = simulation.current;
        simulation.current = loop;
        try {
            return step.get();
        } finally {
            simulation.current = outer;
        }
    }

    public void runOn(Loop loop, Runnable step) {
        on(loop, () -> {
            step.run();
            return null;
        });
    }

    /** No task of this process runs again. */
    public void kill() {
        if (!dead) {
            dead = true;
            heldWhileFrozen.clear();
            List.copyOf(onKilled).forEach(Runnable::run);
        }
    }

    public void onKilled(Runnable observer) {
        onKilled.add(observer);
    }

    public boolean isDead() {
        return dead;
    }

    public void freeze() {
        frozen = true;
    }

    public boolean isFrozen() {
        return frozen;
    }

    public void thaw() {
        // Tasks that fall due meanwhile join the backlog, so that each executor keeps its order.
        simulation.after(0, () -> {
            frozen = false;
            List<Runnable> backlog = List.copyOf(heldWhileFrozen);
            heldWhileFrozen.clear();
            backlog.forEach(this::run);
        });
    }

    /** Each worker task waits a random time up to this, as for a disk. */
    public void workerDelayUpTo(long micros) {
        workerJitterNanos = Math.max(1, micros * 1000);
    }

    public void jumpWallClock(long millis) {
        wallSkewMs += millis;
    }

    /** By default a halt fails the test. Either way, it kills the process. */
    public void onHalt(BiConsumer<String, Throwable> observer) {
        onHalt = observer;
    }

    /** What has been taken from {@link #allocator()} and not released. */
    public long allocatedBytes() {
        return allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory();
    }

    @Override
    public Clock clock() {
        return this;
    }

    @Override
    public long wallMillis() {
        return START_WALL_MS + wallSkewMs + simulation.nowMillis();
    }

    @Override
    public long monotonicNanos() {
        return simulation.nowNanos();
    }

    @Override
    public List<Loop> loops() {
        return loops;
    }

    @Override
    public Loop controlLoop() {
        return controlLoop;
    }

    @Override
    public Executor workers(String name, int threads) {
        List<SimulatedThread> pool =
                IntStream.range(0, threads).mapToObj(i -> new SimulatedThread()).toList();
        return task -> pool.get(random().nextInt(threads)).queue(workerJitterNanos, task);
    }

    @Override
    public ByteBufAllocator allocator() {
        return allocator;
    }

    @Override
    public RandomGenerator random() {
        return simulation.random();
    }

    @Override
    public void halt(String reason, Throwable cause) {
        if (!dead) {
            kill();
            onHalt.accept(reason, cause);
        }
    }

    private void run(Runnable task) {
        if (dead) {
            return;
        }
        if (frozen) {
            heldWhileFrozen.add(task);
        } else {
            task.run();
        }
    }

    private class SimulatedThread {
        private long lastDueNanos;

        void queue(long jitterNanos, Runnable task) {
            lastDueNanos = Math.max(lastDueNanos, simulation.nowNanos() + random().nextLong(jitterNanos));
            runAt(lastDueNanos, task);
        }

        void runAt(long nanos, Runnable task) {
            Runnable onThisThread = () -> {
                Object outer = simulation.current;
                simulation.current = this;
                try {
                    task.run();
                } finally {
                    simulation.current = outer;
                }
            };
            simulation.at(nanos, () -> run(onThisThread));
        }
    }

    private final class SimulatedLoop extends SimulatedThread implements Loop {
        private final int index;

        SimulatedLoop(int index) {
            this.index = index;
        }

        @Override
        public int index() {
            return index;
        }

        @Override
        public boolean isCurrent() {
            return this.equals(simulation.current);
        }

        @Override
        public void execute(Runnable task) {
            queue(LOOP_JITTER_NANOS, task);
        }

        @Override
        public Timer schedule(long delayMs, Runnable task) {
            boolean[] cancelled = {false};
            long delayNanos = Math.min(delayMs, Long.MAX_VALUE / 4_000_000) * 1_000_000;
            runAt(simulation.nowNanos() + delayNanos, () -> {
                if (!cancelled[0]) {
                    task.run();
                }
            });
            return () -> cancelled[0] = true;
        }
    }
}
