package dev.weir.systemtest.vertxclient;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.ClientOptions;
import dev.weir.client.Deserializer;
import dev.weir.client.RefusedException;
import dev.weir.client.Serializer;
import dev.weir.client.admin.Admin;
import dev.weir.client.admin.AdminOptions;
import dev.weir.client.admin.Lag;
import dev.weir.client.admin.NewTopic;
import dev.weir.client.consumer.Consumer;
import dev.weir.client.consumer.ConsumerOptions;
import dev.weir.client.internal.Memory;
import dev.weir.client.producer.Producer;
import dev.weir.client.producer.ProducerOptions;
import dev.weir.client.producer.ProducerRecord;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Bootstrap;
import dev.weir.systemtest.fixture.Shared;
import io.netty.buffer.PooledByteBufAllocator;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A Vert.x with one event loop, and clients on it. Closing it closes them, and checks what every test must keep to:
 * nothing held the loop, nothing was thrown on it, and every buffer went back.
 */
final class Rig implements AutoCloseable {
    /** Counted in the loop's own processor time and waits, so that a busy machine does not add to it. */
    private static final Duration LONGEST_TASK = Duration.ofSeconds(1);

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    final Context context = vertx.getOrCreateContext();
    final Admin admin;

    private final String address;
    private final List<Supplier<Future<Void>>> closers = new CopyOnWriteArrayList<>();
    private final List<Throwable> unhandled = new CopyOnWriteArrayList<>();
    private final AtomicLong longestTaskNanos = new AtomicLong();
    private long usedNanos = -1;

    Rig(Bootstrap brokers) {
        address = brokers.address();
        THREADS.setThreadContentionMonitoringEnabled(true);
        vertx.exceptionHandler(unhandled::add);
        vertx.setPeriodic(5, id -> measure());
        admin = admin(options(new AdminOptions()));
    }

    static <T> T await(Future<T> future) {
        return Await.result(future.toCompletionStage().toCompletableFuture());
    }

    static Throwable failureOf(Future<?> future) {
        Throwable failure = await(future.transform(outcome -> Future.succeededFuture(outcome.cause())));
        assertThat(failure).as("the future's failure").isNotNull();
        return failure;
    }

    static void assertRefused(Future<?> future, ErrorCode code) {
        assertThat(failureOf(future))
                .isInstanceOfSatisfying(
                        RefusedException.class,
                        refusal -> assertThat(refusal.errorCode()).isEqualTo(code));
    }

    static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    <T> T onLoop(Supplier<Future<T>> task) {
        Promise<Void> turn = Promise.promise();
        Future<T> result = turn.future().compose(started -> task.get());
        context.runOnContext(turn::complete);
        return await(result);
    }

    <O extends ClientOptions<O>> O options(O options) {
        return options.setBootstrapServers(address)
                .setRetryBackoff(Duration.ofMillis(20), Duration.ofMillis(200))
                .setApiTimeout(Await.PATIENCE);
    }

    ProducerOptions producerOptions() {
        return options(new ProducerOptions());
    }

    ConsumerOptions consumerOptions() {
        return options(new ConsumerOptions())
                .setAutoOffsetReset(ConsumerOptions.Reset.EARLIEST)
                .setFetchMaxWait(Duration.ofMillis(50))
                .setHeartbeatInterval(Duration.ofMillis(100));
    }

    Admin admin(AdminOptions options) {
        Admin created = Admin.create(vertx, options);
        closers.add(created::close);
        return created;
    }

    Producer<String, String> producer(ProducerOptions options) {
        var producer = Producer.create(vertx, options, Serializer.string(), Serializer.string());
        closers.add(() -> producer.close(Duration.ZERO).otherwiseEmpty());
        return producer;
    }

    Consumer<String, String> consumer(ConsumerOptions options) {
        return consumer(options, Deserializer.string());
    }

    <V> Consumer<String, V> consumer(ConsumerOptions options, Deserializer<V> values) {
        var consumer = Consumer.create(vertx, options, Deserializer.string(), values);
        closers.add(() -> consumer.close(Duration.ofSeconds(1)));
        return consumer;
    }

    String topic(int partitions) {
        return topic(partitions, 1, Map.of());
    }

    String topic(int partitions, int copies, Map<String, String> settings) {
        String name = Shared.uniqueName("vertx");
        await(admin.createTopic(new NewTopic(name, partitions, copies, settings)));
        return name;
    }

    /** Writes the numbers from one up to another to a partition. */
    void fill(TopicPartition partition, int from, int to) {
        var producer = producer(producerOptions());
        numbers(from, to)
                .forEach(value -> producer.write(ProducerRecord.<String, String>of(partition.topic(), value)
                        .withPartition(partition.partition())));
        await(producer.close());
    }

    /** The values that a consumer's handler gets from now on. */
    static Queue<String> collect(Consumer<String, String> consumer) {
        Queue<String> values = new ConcurrentLinkedQueue<>();
        consumer.handler(record -> values.add(record.value()));
        return values;
    }

    static void awaitSize(Collection<?> items, int size) {
        Await.value(size + " items have come", items::size, now -> now >= size);
    }

    /** The group's committed offset, or -1. */
    long committed(String group, TopicPartition partition) {
        Lag lag = await(admin.groupLag(group)).get(partition);
        return lag == null ? -1 : lag.committedOffset();
    }

    @Override
    public void close() {
        try {
            await(Future.join(closers.stream().map(Supplier::get).toList()));
            Await.value(
                    "every buffer is released",
                    ((PooledByteBufAllocator) Memory.POOL)::pinnedDirectMemory,
                    bytes -> bytes == 0);
        } finally {
            await(vertx.close());
        }
        assertThat(unhandled).isEmpty();
        assertThat(Duration.ofNanos(longestTaskNanos.get()))
                .as("the longest time that the loop was held")
                .isLessThan(LONGEST_TASK);
    }

    private void measure() {
        long waitedMs = THREADS.getThreadInfo(Thread.currentThread().threadId()).getWaitedTime();
        long now = THREADS.getCurrentThreadUserTime() + TimeUnit.MILLISECONDS.toNanos(waitedMs);
        if (usedNanos >= 0) {
            longestTaskNanos.accumulateAndGet(now - usedNanos, Math::max);
        }
        usedNanos = now;
    }
}
