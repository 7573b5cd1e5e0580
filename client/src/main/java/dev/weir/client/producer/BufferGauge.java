package dev.weir.client.producer;

import dev.weir.client.ClientMetrics;
import dev.weir.client.internal.Loop;
import io.vertx.core.Handler;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Counts the bytes that a producer holds, and tells writers when to stop and to go on. Any thread may read it. */
final class BufferGauge {
    private final Loop loop;
    private final long limitBytes;
    private final ClientMetrics metrics;
    /** Written only by the loop, so that a record costs no atomic instruction there. */
    private final AtomicLong held = new AtomicLong();
    /** On their way to the loop from other threads. */
    private final AtomicLong inTransit = new AtomicLong();

    private final AtomicBoolean foundFull = new AtomicBoolean();
    private volatile long fullAtBytes;
    private volatile @Nullable Handler<Void> drainHandler;
    private long reportedBytes;

    BufferGauge(Loop loop, long limitBytes, ClientMetrics metrics) {
        this.loop = loop;
        this.limitBytes = limitBytes;
        this.metrics = metrics;
        this.fullAtBytes = limitBytes / 2;
    }

    boolean isFull() {
        boolean full = total() >= fullAtBytes;
        // On another thread, the buffer may have drained since it was measured.
        if (full && !foundFull.getAndSet(true)) {
            loop.later(this::signal);
        }
        return full;
    }

    void requireRoom(long bytes) {
        if (total() + bytes > limitBytes) {
            throw new BufferFullException(limitBytes);
        }
    }

    void setFullAt(int bytes) {
        if (bytes < 1 || bytes > limitBytes) {
            throw new IllegalArgumentException("The write queue's size must be from 1 to buffer.memory, not " + bytes);
        }
        fullAtBytes = bytes;
    }

    void onDrain(@Nullable Handler<Void> handler) {
        drainHandler = handler;
        loop.later(this::signal);
    }

    void addInTransit(long bytes) {
        inTransit.addAndGet(bytes);
    }

    /** On the loop only. */
    void add(long bytes) {
        held.setRelease(held.getPlain() + bytes);
    }

    /** Tells whoever waits, after bytes were let go. On the loop only. */
    @SuppressWarnings("NullAway") // Vert.x's Handler<Void> is always called with null.
    void signal() {
        long bytes = held.get();
        metrics.bufferChanged(bytes - reportedBytes);
        reportedBytes = bytes;
        Handler<Void> handler = drainHandler;
        if (handler != null && total() <= fullAtBytes / 2 && foundFull.getAndSet(false)) {
            handler.handle(null);
        }
    }

    private long total() {
        return held.get() + inTransit.get();
    }
}
