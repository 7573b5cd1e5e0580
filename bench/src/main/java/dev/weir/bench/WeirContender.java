package dev.weir.bench;

import static java.util.Objects.requireNonNull;

import dev.weir.client.Deserializer;
import dev.weir.client.Serializer;
import dev.weir.client.admin.Admin;
import dev.weir.client.admin.AdminOptions;
import dev.weir.client.admin.NewTopic;
import dev.weir.client.consumer.Consumer;
import dev.weir.client.consumer.ConsumerOptions;
import dev.weir.client.producer.Producer;
import dev.weir.client.producer.ProducerOptions;
import dev.weir.client.producer.ProducerRecord;
import dev.weir.client.producer.RecordMetadata;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Weir's client, with its default options. All work is on one event loop. */
final class WeirContender implements Contender {
    private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    private final String servers;
    private int sent;
    private int finished;
    private long bytes;

    WeirContender(String servers) {
        this.servers = servers;
    }

    @Override
    public void produce(String topic, int records, byte[] value) {
        onLoop(done -> {
            var producer = Producer.create(
                    vertx, new ProducerOptions().setBootstrapServers(servers), Serializer.bytes(), Serializer.bytes());
            Handler<AsyncResult<RecordMetadata>> count = outcome -> {
                if (outcome.failed()) {
                    done.tryFail(outcome.cause());
                } else if (++finished == records) {
                    producer.close().onComplete(done);
                }
            };
            Runnable pump = () -> {
                for (; sent < records && !producer.writeQueueFull(); sent++) {
                    producer.send(ProducerRecord.of(topic, value)).onComplete(count);
                }
            };
            producer.drainHandler(drained -> pump.run());
            pump.run();
        });
    }

    @Override
    public long consume(String topic, int records) {
        onLoop(done -> {
            var options = new ConsumerOptions()
                    .setBootstrapServers(servers)
                    .setAutoOffsetReset(ConsumerOptions.Reset.EARLIEST);
            var consumer = Consumer.create(vertx, options, Deserializer.bytes(), Deserializer.bytes());
            consumer.exceptionHandler(done::tryFail).handler(record -> {
                bytes += requireNonNull(record.value()).length;
                if (++finished == records) {
                    consumer.close().onComplete(done);
                }
            });
            consumer.partitionsOf(topic).compose(consumer::assign).onFailure(done::tryFail);
        });
        return bytes;
    }

    /** Lends a new topic to some work, and deletes it afterwards. */
    void withTopic(Handler<String> work) {
        String topic = "bench-" + UUID.randomUUID();
        Admin admin = Admin.create(
                vertx, new AdminOptions().setBootstrapServers(servers).setApiTimeout(Duration.ofSeconds(20)));
        await(admin.createTopic(new NewTopic(topic, PARTITIONS)));
        try {
            work.handle(topic);
        } finally {
            await(admin.deleteTopic(topic).eventually(() -> admin.close()));
        }
    }

    @Override
    public void close() {
        await(vertx.close());
    }

    private void onLoop(Handler<Promise<Void>> work) {
        sent = 0;
        finished = 0;
        bytes = 0;
        Promise<Void> done = Promise.promise();
        vertx.runOnContext(started -> work.handle(done));
        await(done.future());
    }

    private static void await(Future<?> future) {
        future.toCompletionStage()
                .toCompletableFuture()
                .orTimeout(10, TimeUnit.MINUTES)
                .join();
    }
}
