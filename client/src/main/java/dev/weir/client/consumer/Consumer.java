package dev.weir.client.consumer;

import dev.weir.client.Deserializer;
import dev.weir.client.OffsetQuery;
import dev.weir.client.internal.Loop;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.streams.ReadStream;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads records from a cluster. Any thread may call it, and futures complete on the caller's context. Handlers and
 * listeners run on the event loop of the context that created it, and must not block.
 *
 * <p>It has one record handler at a time, set by {@link #handler}, {@link #process}, {@link #processBatches} or through
 * {@link #batches}. Pausing the stream, for however long, does not cost the consumer its place in its group.
 */
public interface Consumer<K, V> extends ReadStream<ConsumerRecord<K, V>> {
    /**
     * Connects on first use.
     *
     * @throws IllegalArgumentException if options contradict each other
     */
    static <K, V> Consumer<K, V> create(
            Vertx vertx, ConsumerOptions options, Deserializer<K> keys, Deserializer<V> values) {
        return new ConsumerClient<>(new Loop(vertx), new ConsumerOptions(options), keys, values);
    }

    /**
     * Shares these topics with the rest of the group, in place of any earlier ones. Without a {@code group.id} the
     * consumer makes up a group of its own. Completes once it has joined and knows where to start; if that times out,
     * the consumer still keeps trying.
     */
    Future<Void> subscribe(Collection<String> topics);

    default Future<Void> subscribe(String... topics) {
        return subscribe(List.of(topics));
    }

    /** Follows the topics whose whole name matches, now or later, except the internal ones. */
    Future<Void> subscribe(Pattern topics);

    /** Reads exactly these partitions, without joining a group. Completes once it knows where to start. */
    Future<Void> assign(Collection<TopicPartition> partitions);

    /** A record counts as done when the handler returns, and as failed if it throws. */
    @Override
    Consumer<K, V> handler(@Nullable Handler<ConsumerRecord<K, V>> handler);

    /**
     * Sets a handler whose record is done when its future succeeds. A partition's next record waits for that, and up to
     * {@code max.concurrency} partitions are worked on at once.
     */
    Consumer<K, V> process(Function<ConsumerRecord<K, V>, Future<?>> handler);

    /** As {@link #process}, for up to {@code max.poll.records} records of one partition, which fail as one. */
    Consumer<K, V> processBatches(Function<List<ConsumerRecord<K, V>>, Future<?>> handler);

    /** This same stream, with such lists as its items. Demand then counts lists. */
    ReadStream<List<ConsumerRecord<K, V>>> batches();

    Consumer<K, V> rebalanceListener(RebalanceListener listener);

    /** Hears of each {@link PartitionException}, and of what retries cannot mend. Without it, those are logged. */
    @Override
    Consumer<K, V> exceptionHandler(@Nullable Handler<Throwable> handler);

    /** Called when the consumer has closed. */
    @Override
    Consumer<K, V> endHandler(@Nullable Handler<Void> handler);

    @Override
    Consumer<K, V> pause();

    @Override
    Consumer<K, V> resume();

    @Override
    Consumer<K, V> fetch(long amount);

    /** Holds back some partitions, until they are resumed or taken away. */
    Future<Void> pause(Collection<TopicPartition> partitions);

    /** Also restarts a partition that a failure stopped, at the record that failed. */
    Future<Void> resume(Collection<TopicPartition> partitions);

    /** Also restarts a partition that a failure stopped. */
    Future<Void> seek(TopicPartition partition, long offset);

    /** Completes once the offsets are known. Nothing from the old positions is delivered meanwhile. */
    Future<Void> seek(Collection<TopicPartition> partitions, OffsetQuery where);

    /** The offset from which the partition's next record will come. */
    Future<Long> position(TopicPartition partition);

    /** Commits all that is done. Called from a handler, it starts after that handler returns. Needs a group. */
    Future<Void> commit();

    /** Commits the offsets to go on from: for each partition, one past the last record that is done. */
    Future<Void> commit(Map<TopicPartition, Long> offsets);

    Future<Set<TopicPartition>> assignment();

    Future<List<TopicPartition>> partitionsOf(String topic);

    /** Looks offsets up, without seeking to them. */
    Future<Map<TopicPartition, Long>> offsets(Collection<TopicPartition> partitions, OffsetQuery where);

    /** As {@link #close(Duration)}, within the request timeout. */
    Future<Void> close();

    /**
     * Delivers no more, waits for unfinished handlers, commits if that is automatic, leaves the group and disconnects.
     * When the time is up it only disconnects.
     */
    Future<Void> close(Duration timeout);
}
