package dev.weir.client.consumer;

import dev.weir.client.ClientMetrics;
import dev.weir.client.Deserializer;
import dev.weir.client.Header;
import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.Loop;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Decodes fetched records and gives them to the handler, as far as there is demand. Partitions take turns, and the loop
 * is given back every few milliseconds. It belongs to the consumer's loop.
 */
final class Dispatcher<K, V> {
    private static final long SLICE_NANOS = 2_000_000;
    private static final int RECORDS_PER_CLOCK_READ = 64;

    /** Returns the future to wait for, or null if the work is done. */
    interface Sink<T> {
        @Nullable
        Future<?> accept(T item);
    }

    private final Loop loop;
    private final Deserializer<K> keys;
    private final Deserializer<V> values;
    private final Failures failures;
    private final Runnable roomFreed;
    private final ClientMetrics metrics;
    private final int maxBatchRecords;
    private final int maxConcurrency;
    private final boolean skipFailures;
    private final Alarm alarm;
    private final Queue<Feed> line = new ArrayDeque<>();

    private @Nullable Sink<ConsumerRecord<K, V>> recordSink;
    private @Nullable Sink<List<ConsumerRecord<K, V>>> batchSink;
    private long demand = Long.MAX_VALUE;
    private int unfinished;
    private boolean closed;

    Dispatcher(
            Loop loop,
            ConsumerOptions options,
            Deserializer<K> keys,
            Deserializer<V> values,
            Failures failures,
            Runnable roomFreed) {
        this.loop = loop;
        this.keys = keys;
        this.values = values;
        this.failures = failures;
        this.roomFreed = roomFreed;
        metrics = options.getMetrics();
        maxBatchRecords = options.get(ConsumerOptions.MAX_POLL_RECORDS);
        maxConcurrency = options.get(ConsumerOptions.MAX_CONCURRENCY);
        skipFailures = options.get(ConsumerOptions.FAILURE_POLICY) == ConsumerOptions.FailurePolicy.SKIP;
        alarm = new Alarm(loop, this::dispatch);
    }

    void sendRecordsTo(@Nullable Sink<ConsumerRecord<K, V>> sink) {
        recordSink = sink;
        batchSink = null;
        alarm.ringSoon();
    }

    void sendBatchesTo(@Nullable Sink<List<ConsumerRecord<K, V>>> sink) {
        recordSink = null;
        batchSink = sink;
        alarm.ringSoon();
    }

    void pause() {
        demand = 0;
    }

    void demand(long amount) {
        demand = demand + amount < 0 ? Long.MAX_VALUE : demand + amount;
        alarm.ringSoon();
    }

    /** Whether anyone is asking for records. */
    boolean isFlowing() {
        return demand > 0 && !closed && (recordSink != null || batchSink != null);
    }

    /** Says that the partition may have something to deliver. */
    void offer(Feed feed) {
        if (enqueue(feed)) {
            alarm.ringSoon();
        }
    }

    void close() {
        closed = true;
        alarm.stop();
    }

    private boolean enqueue(Feed feed) {
        if (!feed.queued && feed.canDeliver()) {
            feed.queued = true;
            line.add(feed);
        }
        return feed.queued;
    }

    private void dispatch() {
        long deadline = System.nanoTime() + SLICE_NANOS;
        while (!line.isEmpty() && isFlowing() && unfinished < maxConcurrency) {
            if (System.nanoTime() - deadline > 0) {
                alarm.ringSoon();
                return;
            }
            Feed feed = line.remove();
            feed.queued = false;
            int chunks = feed.chunkCount();
            int delivered = batchSink == null ? deliverRecords(feed, deadline) : deliverBatch(feed, batchSink);
            metrics.consumed(feed.id.topic(), delivered);
            enqueue(feed);
            if (feed.chunkCount() < chunks) {
                roomFreed.run();
            }
        }
    }

    private int deliverRecords(Feed feed, long deadline) {
        int delivered = 0;
        while (delivered < maxBatchRecords && recordSink != null && isFlowing() && feed.canDeliver()) {
            Sink<ConsumerRecord<K, V>> sink = recordSink;
            ConsumerRecord<K, V> record = next(feed, true);
            if (record == null) {
                break;
            }
            deliver(feed, record.offset(), record, sink);
            delivered++;
            // Often at first, in case the handler is slow.
            boolean look = Integer.bitCount(delivered) == 1 || delivered % RECORDS_PER_CLOCK_READ == 0;
            if (look && System.nanoTime() - deadline > 0) {
                break;
            }
        }
        return delivered;
    }

    private int deliverBatch(Feed feed, Sink<List<ConsumerRecord<K, V>>> sink) {
        List<ConsumerRecord<K, V>> records = new ArrayList<>();
        while (records.size() < maxBatchRecords && feed.canDeliver()) {
            ConsumerRecord<K, V> record = next(feed, records.isEmpty());
            if (record == null) {
                break;
            }
            records.add(record);
        }
        int count = records.size();
        if (count > 0) {
            deliver(feed, records.get(0).offset(), records, sink);
        }
        return count;
    }

    /** Null if there is none, or it is bad. A bad one is left for the next turn while good ones before it are held. */
    private @Nullable ConsumerRecord<K, V> next(Feed feed, boolean nothingHeld) {
        RecordReader reader;
        try {
            reader = feed.peek();
        } catch (ApiException | LinkageError e) {
            // No policy skips this: the offsets in a damaged batch cannot be trusted.
            if (nothingHeld) {
                failures.stop(feed, e);
            } else {
                feed.dropFetched();
            }
            return null;
        }
        if (reader == null) {
            return null;
        }
        long offset = reader.offset();
        try {
            ConsumerRecord<K, V> record = decode(feed.id, reader);
            feed.take(offset);
            return record;
        } catch (RuntimeException e) {
            if (nothingHeld) {
                feed.take(offset);
                onFailure(feed, offset, e);
            }
            return null;
        }
    }

    private ConsumerRecord<K, V> decode(TopicPartition partition, RecordReader reader) {
        byte[] key = reader.copyKey();
        byte[] value = reader.copyValue();
        var headers = reader.headers();
        return new ConsumerRecord<>(
                partition,
                reader.offset(),
                reader.timestamp(),
                key == null ? null : keys.deserialize(key),
                value == null ? null : values.deserialize(value),
                headers.isEmpty()
                        ? List.of()
                        : headers.stream().map(Dispatcher::copy).toList());
    }

    private static Header copy(dev.weir.protocol.record.Header header) {
        ByteBuf value = header.value();
        return new Header(header.key(), value == null ? null : ByteBufUtil.getBytes(value));
    }

    private <T> void deliver(Feed feed, long firstOffset, T item, Sink<T> sink) {
        if (demand != Long.MAX_VALUE) {
            demand--;
        }
        feed.unfinishedOffset = firstOffset;
        Future<?> result;
        try {
            result = sink.accept(item);
        } catch (Throwable e) {
            // Whatever it is, even a checked exception from another language, the record must not count as done.
            result = Future.failedFuture(e);
        }
        if (result == null || result.succeeded()) {
            feed.unfinishedOffset = Feed.UNKNOWN;
        } else if (result.failed()) {
            onFailure(feed, firstOffset, result.cause());
        } else {
            await(feed, firstOffset, result);
        }
    }

    private void await(Feed feed, long firstOffset, Future<?> result) {
        Promise<Void> handled = Promise.promise();
        feed.handling = handled.future();
        unfinished++;
        result.onComplete(outcome -> loop.run(() -> {
            unfinished--;
            feed.handling = null;
            feed.unfinishedOffset = Feed.UNKNOWN;
            if (outcome.failed()) {
                onFailure(feed, firstOffset, outcome.cause());
            }
            enqueue(feed);
            alarm.ringSoon();
            handled.complete();
        }));
    }

    private void onFailure(Feed feed, long offset, Throwable cause) {
        feed.unfinishedOffset = Feed.UNKNOWN;
        if (skipFailures) {
            failures.report(new PartitionException(feed.id, offset, true, cause));
        } else {
            feed.seek(offset);
            failures.stop(feed, cause);
        }
    }
}
