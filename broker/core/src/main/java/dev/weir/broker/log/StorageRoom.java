package dev.weir.broker.log;

import dev.weir.broker.log.journal.JournalFiles;
import dev.weir.broker.log.memory.ChunkPool;
import dev.weir.broker.runtime.Backpressure;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;

/** Room for more records, in memory and in the journal. Both come back without any append. Safe on any thread. */
final class StorageRoom implements Backpressure {

    private final ChunkPool pool;
    private final JournalFiles journal;
    private final Queue<Runnable> waiters = new ConcurrentLinkedQueue<>();
    private final LongAdder waits = new LongAdder();

    StorageRoom(ChunkPool pool, JournalFiles journal) {
        this.pool = pool;
        this.journal = journal;
    }

    ChunkPool pool() {
        return pool;
    }

    long waits() {
        return waits.sum();
    }

    @Override
    public boolean hasRoom() {
        return pool.hasRoom() && journal.hasRoom();
    }

    @Override
    public void whenRoom(Runnable task) {
        waits.increment();
        waiters.add(task);
        wakeWaiters();
    }

    void wakeWaiters() {
        while (hasRoom()) {
            Runnable waiter = waiters.poll();
            if (waiter == null) {
                return;
            }
            waiter.run();
        }
    }
}
