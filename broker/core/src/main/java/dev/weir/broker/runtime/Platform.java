package dev.weir.broker.runtime;

import io.netty.buffer.ByteBufAllocator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * What the broker takes from its process. A simulation runs all of it on one thread, so no task on any of these
 * executors may wait for another.
 */
public interface Platform {
    Clock clock();

    /** The loops that own connections and partitions. */
    List<Loop> loops();

    /** The loop that owns membership and the controller. It carries no records, so load cannot starve a Lease. */
    Loop controlLoop();

    /** A new executor for blocking work. With one thread, its tasks run in order. */
    Executor workers(String name, int threads);

    /** Pooled off-heap buffers. */
    ByteBufAllocator allocator();

    /** Safe on any thread, and fit for secrets outside a simulation. */
    RandomGenerator random();

    /** Stops the broker at once, saying why: for a failed sync or a broken invariant, never for bad input. */
    void halt(String reason, Throwable cause);
}
