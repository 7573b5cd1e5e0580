package dev.weir.client.producer;

import dev.weir.client.ClientMetrics;
import dev.weir.client.internal.Loop;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/** Tells users how their records fared, and keeps what their handlers throw away from the producer. On its loop. */
final class Outcomes {
    private final Loop loop;
    private final BufferGauge buffer;
    private final ClientMetrics metrics;
    private volatile @Nullable Handler<Throwable> failureHandler;

    Outcomes(Loop loop, BufferGauge buffer, ClientMetrics metrics) {
        this.loop = loop;
        this.buffer = buffer;
        this.metrics = metrics;
    }

    /** From any thread. */
    void onFailure(@Nullable Handler<Throwable> handler) {
        failureHandler = handler;
    }

    /** Completes the futures of a batch that has its outcome, unless that has been done. */
    void publish(Batch batch) {
        if (!batch.markPublished()) {
            return;
        }
        Throwable failure = batch.failure();
        if (failure == null) {
            metrics.produced(batch.partition.topic(), batch.count(), batch.sizeInBytes());
        } else {
            metrics.produceFailed(batch.partition.topic(), batch.count());
            announce(failure);
        }
        batch.completeFutures(loop::report);
    }

    /** For a batch that has left its queue. */
    void retire(Batch batch) {
        buffer.add(-batch.chargedBytes());
        publish(batch);
        batch.release();
        buffer.signal();
    }

    /** For a record that never got into a batch. */
    void refuse(Promise<RecordMetadata> result, Throwable failure) {
        announce(failure);
        try {
            result.tryFail(failure);
        } catch (RuntimeException | AssertionError e) {
            loop.report(e);
        }
        buffer.signal();
    }

    void announce(Throwable failure) {
        Handler<Throwable> handler = failureHandler;
        if (handler != null) {
            handler.handle(failure);
        }
    }
}
