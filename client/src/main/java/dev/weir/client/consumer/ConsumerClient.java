package dev.weir.client.consumer;

import static java.util.Objects.requireNonNull;

import dev.weir.client.ClientOptions;
import dev.weir.client.ClosedException;
import dev.weir.client.Deserializer;
import dev.weir.client.OffsetQuery;
import dev.weir.client.internal.Loop;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.streams.ReadStream;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Brings each call onto the loop, where the {@link Session} lives. */
final class ConsumerClient<K, V> implements Consumer<K, V> {
    private final Loop loop;
    private final Session<K, V> session;
    private final Duration closeTimeout;
    private @Nullable Handler<Void> endHandler;
    private @Nullable Future<Void> closing;

    ConsumerClient(Loop loop, ConsumerOptions options, Deserializer<K> keys, Deserializer<V> values) {
        this.loop = loop;
        this.session = new Session<>(loop, options, keys, values);
        this.closeTimeout = Duration.ofMillis(options.get(ClientOptions.REQUEST_TIMEOUT_MS));
    }

    @Override
    public Future<Void> subscribe(Collection<String> topics) {
        Set<String> names = Set.copyOf(topics);
        return unlessClosing(() -> session.subscribe(names));
    }

    @Override
    public Future<Void> subscribe(Pattern topics) {
        return unlessClosing(() -> session.subscribe(topics));
    }

    @Override
    public Future<Void> assign(Collection<TopicPartition> partitions) {
        Set<TopicPartition> copy = new TreeSet<>(partitions);
        return unlessClosing(() -> session.assign(copy));
    }

    @Override
    public Consumer<K, V> handler(@Nullable Handler<ConsumerRecord<K, V>> handler) {
        return change(() -> session.dispatcher.sendRecordsTo(sink(handler)));
    }

    @Override
    public Consumer<K, V> process(Function<ConsumerRecord<K, V>, Future<?>> handler) {
        return change(() -> session.dispatcher.sendRecordsTo(record -> requireFuture(handler.apply(record))));
    }

    @Override
    public Consumer<K, V> processBatches(Function<List<ConsumerRecord<K, V>>, Future<?>> handler) {
        return change(() -> session.dispatcher.sendBatchesTo(records -> requireFuture(handler.apply(records))));
    }

    @Override
    public ReadStream<List<ConsumerRecord<K, V>>> batches() {
        return new Batches();
    }

    @Override
    public Consumer<K, V> rebalanceListener(RebalanceListener listener) {
        return change(() -> session.assignment.listener(listener));
    }

    @Override
    public Consumer<K, V> exceptionHandler(@Nullable Handler<Throwable> handler) {
        return change(() -> session.failures.handler(handler));
    }

    @Override
    public Consumer<K, V> endHandler(@Nullable Handler<Void> handler) {
        return change(() -> endHandler = handler == null ? null : loop.onCallersContext(handler));
    }

    @Override
    public Consumer<K, V> pause() {
        return change(session.dispatcher::pause);
    }

    @Override
    public Consumer<K, V> resume() {
        return fetch(Long.MAX_VALUE);
    }

    @Override
    public Consumer<K, V> fetch(long amount) {
        if (amount < 0) {
            throw new IllegalArgumentException("Cannot fetch " + amount + " items");
        }
        return change(() -> session.dispatcher.demand(amount));
    }

    @Override
    public Future<Void> pause(Collection<TopicPartition> partitions) {
        return unlessClosing(() -> session.setPaused(partitions, true));
    }

    @Override
    public Future<Void> resume(Collection<TopicPartition> partitions) {
        return unlessClosing(() -> session.setPaused(partitions, false));
    }

    @Override
    public Future<Void> seek(TopicPartition partition, long offset) {
        if (offset < 0) {
            throw new IllegalArgumentException("Cannot seek to offset " + offset);
        }
        return unlessClosing(() -> session.seek(List.of(partition), feed -> feed.seek(offset)));
    }

    @Override
    public Future<Void> seek(Collection<TopicPartition> partitions, OffsetQuery where) {
        List<TopicPartition> copy = List.copyOf(partitions);
        return unlessClosing(() -> session.seek(copy, feed -> feed.seek(where)));
    }

    @Override
    public Future<Long> position(TopicPartition partition) {
        return unlessClosed(() -> session.position(partition));
    }

    @Override
    public Future<Void> commit() {
        return unlessClosed(() -> loop.afterThis().compose(returned -> session.commits.commitDone()));
    }

    @Override
    public Future<Void> commit(Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, Long> copy = Map.copyOf(offsets);
        if (copy.values().stream().anyMatch(offset -> offset < 0)) {
            throw new IllegalArgumentException("Cannot commit a negative offset: " + offsets);
        }
        return unlessClosed(() -> session.commits.commit(copy));
    }

    @Override
    public Future<Set<TopicPartition>> assignment() {
        return loop.call(() -> Future.succeededFuture(session.assignment.partitions()));
    }

    @Override
    public Future<List<TopicPartition>> partitionsOf(String topic) {
        return unlessClosed(() -> session.partitionsOf(topic));
    }

    @Override
    public Future<Map<TopicPartition, Long>> offsets(Collection<TopicPartition> partitions, OffsetQuery where) {
        return unlessClosed(() -> session.offsets(partitions, where));
    }

    @Override
    public Future<Void> close() {
        return close(closeTimeout);
    }

    @Override
    public Future<Void> close(Duration timeout) {
        return loop.call(() -> {
            if (closing == null) {
                closing = session.close(timeout.toMillis()).onComplete(closed -> {
                    if (endHandler != null) {
                        endHandler.handle(closed.result());
                    }
                });
            }
            return closing;
        });
    }

    private Consumer<K, V> change(Runnable change) {
        loop.run(change);
        return this;
    }

    private <T extends @Nullable Object> Future<T> unlessClosing(Supplier<Future<T>> call) {
        return loop.call(() -> closing == null ? call.get() : Future.failedFuture(new ClosedException()));
    }

    /** For what handlers and listeners may still do while the consumer closes. */
    private <T extends @Nullable Object> Future<T> unlessClosed(Supplier<Future<T>> call) {
        return loop.call(() ->
                closing == null || !closing.isComplete() ? call.get() : Future.failedFuture(new ClosedException()));
    }

    private static Future<?> requireFuture(@Nullable Future<?> result) {
        return requireNonNull(result, "The handler returned null, and not a future");
    }

    private static <T> Dispatcher.@Nullable Sink<T> sink(@Nullable Handler<T> handler) {
        if (handler == null) {
            return null;
        }
        return item -> {
            handler.handle(item);
            return null;
        };
    }

    private final class Batches implements ReadStream<List<ConsumerRecord<K, V>>> {
        @Override
        public Batches handler(@Nullable Handler<List<ConsumerRecord<K, V>>> handler) {
            loop.run(() -> session.dispatcher.sendBatchesTo(sink(handler)));
            return this;
        }

        @Override
        public Batches exceptionHandler(@Nullable Handler<Throwable> handler) {
            ConsumerClient.this.exceptionHandler(handler);
            return this;
        }

        @Override
        public Batches endHandler(@Nullable Handler<Void> handler) {
            ConsumerClient.this.endHandler(handler);
            return this;
        }

        @Override
        public Batches pause() {
            ConsumerClient.this.pause();
            return this;
        }

        @Override
        public Batches resume() {
            return fetch(Long.MAX_VALUE);
        }

        @Override
        public Batches fetch(long amount) {
            ConsumerClient.this.fetch(amount);
            return this;
        }
    }
}
