package dev.weir.client.producer;

import dev.weir.client.ClientOptions;
import dev.weir.client.ClosedException;
import dev.weir.client.RefusedException;
import dev.weir.client.Serializer;
import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Metadata;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.RecordBatch;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Serializes on the caller's thread, and brings records onto the loop, where all other state lives. */
final class ProducerClient<K, V> implements Producer<K, V> {
    private final Loop loop;
    private final Serializer<K> keys;
    private final Serializer<V> values;
    private final int maxRecordBytes;
    private final RecordClock clock;
    private final Brokers brokers;
    private final Retries retries;
    private final BufferGauge buffer;
    private final Outcomes outcomes;
    private final Metadata metadata;
    private final Sender sender;
    private final Router router;
    private @Nullable Future<Void> closed;

    ProducerClient(Loop loop, ProducerOptions options, Serializer<K> keys, Serializer<V> values) {
        this.loop = loop;
        this.keys = keys;
        this.values = values;
        maxRecordBytes =
                Math.min(options.get(ProducerOptions.MAX_REQUEST_SIZE), options.get(ProducerOptions.BUFFER_MEMORY));
        clock = new RecordClock(loop);
        brokers = new Brokers(loop, options);
        retries = new Retries(loop, options);
        buffer = new BufferGauge(loop, options.get(ProducerOptions.BUFFER_MEMORY), options.getMetrics());
        outcomes = new Outcomes(loop, buffer, options.getMetrics());
        metadata = new Metadata(
                loop, brokers, retries, options.get(ClientOptions.METADATA_MAX_AGE_MS), true, this::onMetadata);
        sender = new Sender(loop, options, brokers, metadata, retries, outcomes);
        router = new Router(loop, options, metadata, sender, buffer, outcomes);
    }

    @Override
    public Future<RecordMetadata> send(ProducerRecord<K, V> record) {
        Promise<RecordMetadata> result = Promise.promise();
        try {
            boolean onLoop = loop.isCurrent();
            Encoded encoded = encode(record, onLoop);
            if (onLoop) {
                accept(encoded, result);
            } else {
                handOver(encoded, result);
            }
        } catch (RuntimeException e) {
            refuse(result, e);
        }
        return result.future();
    }

    @Override
    public Future<Void> write(ProducerRecord<K, V> record) {
        if (!loop.isCurrent() || closed != null || !router.knows(record.topic())) {
            return send(record).mapEmpty();
        }
        try {
            return router.append(encode(record, true), null).written();
        } catch (RuntimeException e) {
            Promise<Void> result = Promise.promise();
            refuse(result, e);
            return result.future();
        }
    }

    /** Vert.x 4 has this form too. */
    @Override
    public void write(ProducerRecord<K, V> record, @Nullable Handler<AsyncResult<Void>> handler) {
        notifyOf(write(record), handler);
    }

    @Override
    public Future<Void> flush() {
        return loop.call(this::settleAll);
    }

    @Override
    public Future<Void> end() {
        return close();
    }

    /** Vert.x 4 has this form too. */
    @Override
    public void end(@Nullable Handler<AsyncResult<Void>> handler) {
        notifyOf(close(), handler);
    }

    @Override
    public Future<Void> close() {
        return loop.call(() -> {
            if (closed == null) {
                Future<Void> settled = settleAll();
                closed = settled.transform(outcome -> disconnect()).transform(disconnected -> settled);
            }
            return closed;
        });
    }

    @Override
    public Future<Void> close(Duration timeout) {
        return loop.call(() -> {
            Future<Void> closing = close();
            return loop.awaitAtMost(timeout.toMillis(), closing).compose(over -> {
                loop.later(this::abandon);
                return closing;
            });
        });
    }

    @Override
    public boolean writeQueueFull() {
        return buffer.isFull();
    }

    @Override
    public Producer<K, V> setWriteQueueMaxSize(int bytes) {
        buffer.setFullAt(bytes);
        return this;
    }

    @Override
    public Producer<K, V> drainHandler(@Nullable Handler<Void> handler) {
        buffer.onDrain(handler == null ? null : loop.onCallersContext(handler));
        return this;
    }

    @Override
    public Producer<K, V> exceptionHandler(@Nullable Handler<Throwable> handler) {
        outcomes.onFailure(handler == null ? null : loop.onCallersContext(handler));
        return this;
    }

    private Encoded encode(ProducerRecord<K, V> record, boolean onLoop) {
        long timestamp = record.timestamp();
        if (timestamp == ProducerRecord.NOW) {
            timestamp = onLoop ? clock.nowMs() : System.currentTimeMillis();
        }
        K key = record.key();
        V value = record.value();
        var encoded = new Encoded(
                record,
                timestamp,
                key == null ? null : keys.serialize(key),
                value == null ? null : values.serialize(value));
        if (encoded.bytes > maxRecordBytes - RecordBatch.HEADER_BYTES) {
            throw new RefusedException(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "Topic " + record.topic(),
                    "A record of " + encoded.bytes + " bytes does not fit the " + maxRecordBytes
                            + " that max.request.size and buffer.memory allow");
        }
        buffer.requireRoom(encoded.bytes);
        return encoded;
    }

    private void accept(Encoded record, Promise<RecordMetadata> result) {
        if (closed != null) {
            throw new ClosedException();
        }
        router.route(record, result);
    }

    private void handOver(Encoded record, Promise<RecordMetadata> result) {
        Promise<RecordMetadata> onLoop = Promise.promise();
        onLoop.future().onComplete(loop.onCallersContext(Loop.into(result)));
        buffer.addInTransit(record.bytes);
        loop.later(() -> {
            buffer.addInTransit(-record.bytes);
            try {
                accept(record, onLoop);
            } catch (RuntimeException e) {
                outcomes.refuse(onLoop, e);
            }
        });
    }

    private void refuse(Promise<?> result, RuntimeException failure) {
        result.fail(failure);
        loop.later(() -> outcomes.announce(failure));
    }

    private Future<Void> settleAll() {
        List<Future<?>> unsettled = new ArrayList<>(router.waiting());
        unsettled.addAll(sender.unsettled());
        Future<Void> settled = Future.join(unsettled).mapEmpty();
        sender.hurryUntil(settled);
        return settled;
    }

    private void onMetadata() {
        router.onMetadata();
        sender.wake();
    }

    private void abandon() {
        router.close();
        sender.close();
    }

    private Future<Void> disconnect() {
        // Later, because the last answer may still be being handled.
        return loop.afterThis().compose(elapsed -> {
            abandon();
            metadata.close();
            retries.close();
            return brokers.close();
        });
    }

    private static void notifyOf(Future<Void> future, @Nullable Handler<AsyncResult<Void>> handler) {
        if (handler != null) {
            future.onComplete(handler);
        }
    }
}
