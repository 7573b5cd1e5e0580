package dev.weir.client.producer;

import dev.weir.client.ClosedException;
import dev.weir.client.Serializer;
import dev.weir.client.WeirException;
import dev.weir.client.internal.Loop;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.streams.WriteStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Writes records to a cluster. Any thread may call it, and futures complete on the caller's context; it is fastest on
 * the context that created it. Records that one caller sends to one partition are stored in that order.
 *
 * <p>Nothing blocks. {@link #writeQueueFull} turns true at half of {@code buffer.memory}, and a record that would pass
 * all of it fails with {@link BufferFullException}.
 */
public interface Producer<K, V> extends WriteStream<ProducerRecord<K, V>> {
    /**
     * Connects on first use.
     *
     * @throws IllegalArgumentException if options contradict each other
     */
    static <K, V> Producer<K, V> create(
            Vertx vertx, ProducerOptions options, Serializer<K> keys, Serializer<V> values) {
        return new ProducerClient<>(new Loop(vertx), new ProducerOptions(options), keys, values);
    }

    /** Completes when the record is acknowledged. It fails with a {@link WeirException}, or with what a serializer threw. */
    Future<RecordMetadata> send(ProducerRecord<K, V> record);

    /** As {@link #send}, and cheaper: the records of a batch share one future. */
    @Override
    Future<Void> write(ProducerRecord<K, V> record);

    /** Sends what is waiting without lingering. Completes when all that is settled, and fails if any of it failed. */
    Future<Void> flush();

    /** Takes no more records, flushes, and disconnects. The delivery timeout bounds it. */
    Future<Void> close();

    /** As {@link #close()}, but what is not settled in time fails with {@link ClosedException}. */
    Future<Void> close(Duration timeout);

    /** Hears of records that failed, as their futures do: once for each batch. */
    @Override
    Producer<K, V> exceptionHandler(@Nullable Handler<Throwable> handler);

    /** The bytes at which {@link #writeQueueFull} turns true. */
    @Override
    Producer<K, V> setWriteQueueMaxSize(int bytes);

    /** Called when a queue that was found full is half empty again. */
    @Override
    Producer<K, V> drainHandler(@Nullable Handler<Void> handler);
}
