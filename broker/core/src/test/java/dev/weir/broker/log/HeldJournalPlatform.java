package dev.weir.broker.log;

import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** A platform on which the journal's thread can be held still while everything else runs. */
final class HeldJournalPlatform implements Platform {
    private final Platform real;
    private final List<Runnable> held = new ArrayList<>();
    private boolean holding;

    HeldJournalPlatform(Platform real) {
        this.real = real;
    }

    void hold() {
        holding = true;
    }

    /** Lets the tasks that are waiting now run, and goes on holding later ones. */
    void releaseWaiting() {
        held.forEach(Runnable::run);
        held.clear();
    }

    @Override
    public Executor workers(String name, int threads) {
        Executor workers = real.workers(name, threads);
        return task -> {
            if (holding && name.equals("journal")) {
                held.add(() -> workers.execute(task));
            } else {
                workers.execute(task);
            }
        };
    }

    @Override
    public Clock clock() {
        return real.clock();
    }

    @Override
    public List<Loop> loops() {
        return real.loops();
    }

    @Override
    public Loop controlLoop() {
        return real.controlLoop();
    }

    @Override
    public ByteBufAllocator allocator() {
        return real.allocator();
    }

    @Override
    public RandomGenerator random() {
        return real.random();
    }

    @Override
    public void halt(String reason, Throwable cause) {
        real.halt(reason, cause);
    }
}
