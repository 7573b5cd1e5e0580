package dev.weir.broker.log;

import dev.weir.broker.log.memory.Chunk;
import dev.weir.broker.log.memory.ChunkPool;
import dev.weir.broker.runtime.Loop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/**
 * The chunks that one loop holds. Their age is counted in bytes taken from the pool by any loop, so a busy loop gets
 * the memory of an idle one. At half the budget a chunk is flushed; at seven eighths it is given back, and until then
 * it serves reads. It belongs to that loop.
 */
final class HeldChunks {
    private record Held(Chunk chunk, List<ReplicaLog> logs) {}

    private final Loop loop;
    private final ChunkPool pool;
    private final BiConsumer<Chunk, List<ReplicaLog>> flushChunk;
    private final Runnable onGivenBack;
    private final long flushAgeBytes;
    private final long evictionAgeBytes;
    private final ArrayDeque<Held> young = new ArrayDeque<>();
    private final ArrayDeque<Held> old = new ArrayDeque<>();
    private final AtomicBoolean reviewQueued = new AtomicBoolean();

    /** The pool's {@link ChunkPool#handedOutBytes()} at which there is next something to do. */
    private volatile long nextReview = Long.MAX_VALUE;

    /** @param flushChunk stops appends to the chunk, and has what these logs keep there written out */
    HeldChunks(Loop loop, ChunkPool pool, BiConsumer<Chunk, List<ReplicaLog>> flushChunk, Runnable onGivenBack) {
        this.loop = loop;
        this.pool = pool;
        this.flushChunk = flushChunk;
        this.onGivenBack = onGivenBack;
        this.flushAgeBytes = pool.limitBytes() / 2;
        this.evictionAgeBytes = pool.limitBytes() / 8 * 7;
        pool.watch(this::reviewIfDue);
    }

    Chunk take(int minBytes) {
        Chunk chunk = pool.take(minBytes);
        young.add(new Held(chunk, new ArrayList<>()));
        planReview();
        return chunk;
    }

    /** Notes that the log has batches in the newest chunk. */
    void addToNewest(ReplicaLog log) {
        young.getLast().logs().add(log);
    }

    /** Call it whenever chunks have been unpinned. */
    void giveBackOld() {
        boolean any = false;
        while (!old.isEmpty()
                && isAged(old.getFirst(), evictionAgeBytes)
                && !old.getFirst().chunk().isPinned()) {
            giveBack(old.removeFirst());
            any = true;
        }
        if (any) {
            planReview();
            onGivenBack.run();
        }
    }

    /** For when nothing is pinned and nothing more will be appended. */
    void giveBackAll() {
        old.addAll(young);
        young.clear();
        while (!old.isEmpty()) {
            giveBack(old.removeFirst());
        }
    }

    private void giveBack(Held held) {
        held.logs().forEach(log -> log.tail.evict(held.chunk()));
        pool.giveBack(held.chunk());
    }

    private void reviewIfDue(long handedOutBytes) {
        if (handedOutBytes >= nextReview && reviewQueued.compareAndSet(false, true)) {
            loop.execute(this::review);
        }
    }

    private void review() {
        reviewQueued.set(false);
        while (!young.isEmpty() && isAged(young.getFirst(), flushAgeBytes)) {
            Held held = young.removeFirst();
            old.add(held);
            flushChunk.accept(held.chunk(), held.logs());
        }
        giveBackOld();
        planReview();
    }

    private void planReview() {
        long next = young.isEmpty() ? Long.MAX_VALUE : young.getFirst().chunk().serial() + flushAgeBytes;
        // An overdue chunk that is still pinned waits for its flush, not for a review.
        Held oldest = old.peekFirst();
        if (oldest != null
                && !(isAged(oldest, evictionAgeBytes) && oldest.chunk().isPinned())) {
            next = Math.min(next, oldest.chunk().serial() + evictionAgeBytes);
        }
        nextReview = next;
        reviewIfDue(pool.handedOutBytes());
    }

    private boolean isAged(Held held, long ageBytes) {
        return pool.handedOutBytes() - held.chunk().serial() >= ageBytes;
    }
}
