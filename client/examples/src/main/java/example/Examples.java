package example;

import dev.weir.client.Deserializer;
import dev.weir.client.Serializer;
import dev.weir.client.admin.Admin;
import dev.weir.client.admin.AdminOptions;
import dev.weir.client.admin.NewTopic;
import dev.weir.client.admin.Reassigner;
import dev.weir.client.admin.TopicInfo;
import dev.weir.client.consumer.Consumer;
import dev.weir.client.consumer.ConsumerOptions;
import dev.weir.client.producer.Producer;
import dev.weir.client.producer.ProducerOptions;
import dev.weir.client.producer.ProducerRecord;
import dev.weir.protocol.record.Compression;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.Collections;
import java.util.Iterator;
import java.util.Map;

/** Runs the manual's examples in turn. Its arguments are the bootstrap servers and a name for a new topic. */
public final class Examples {
    private final Vertx vertx;
    private final String servers;
    private final String topic;
    private final Promise<Void> saved = Promise.promise();

    private Examples(Vertx vertx, String servers, String topic) {
        this.vertx = vertx;
        this.servers = servers;
        this.topic = topic;
    }

    public static void main(String[] arguments) {
        Vertx vertx = Vertx.vertx();
        Promise<Void> started = Promise.promise();
        var examples = new Examples(vertx, arguments[0], arguments[1]);
        started.future()
                .compose(done -> examples.createTopic())
                .compose(done -> examples.produce())
                .compose(done -> examples.consume())
                .compose(done -> examples.process())
                .compose(done -> examples.writeMany())
                .compose(done -> examples.rebalance())
                .onSuccess(done -> vertx.close())
                .onFailure(failure -> {
                    failure.printStackTrace();
                    System.exit(1);
                });
        vertx.runOnContext(unused -> started.complete());
    }

    private Future<?> createTopic() {
        Admin admin = Admin.create(vertx, new AdminOptions().setBootstrapServers(servers));
        Future<TopicInfo> created = admin.createTopic(new NewTopic(topic, 3))
                .compose(done -> admin.describeTopic(topic))
                .onSuccess(info -> System.out.println(info.partitions().size() + " partitions"));
        return created.compose(done -> admin.createTopic(new NewTopic(topic + "-lines", 1)))
                .compose(done -> admin.close());
    }

    private Future<?> produce() {
        var options = new ProducerOptions().setBootstrapServers(servers).setCompression(Compression.ZSTD);
        Producer<String, String> producer = Producer.create(vertx, options, Serializer.string(), Serializer.string());
        producer.send(ProducerRecord.of(topic, "order-17", "paid"))
                .onSuccess(stored -> System.out.println("stored at offset " + stored.offset()))
                .onFailure(Throwable::printStackTrace);
        return producer.close();
    }

    private Future<?> consume() {
        Promise<Void> ended = Promise.promise();
        var options = new ConsumerOptions()
                .setBootstrapServers(servers)
                .setAutoOffsetReset(ConsumerOptions.Reset.EARLIEST);
        Consumer<String, String> consumer =
                Consumer.create(vertx, options, Deserializer.string(), Deserializer.string());
        consumer.handler(record -> {
            System.out.println(record.key() + " is " + record.value());
            consumer.close();
        });
        consumer.subscribe(topic);
        consumer.endHandler(ended::complete);
        return ended.future();
    }

    private Future<?> process() {
        Consumer<String, String> consumer = groupMember();
        consumer.process(record -> save(record.key(), record.value()))
                .exceptionHandler(failure -> System.err.println(failure.getMessage()))
                .subscribe(topic);
        return saved.future().compose(done -> consumer.close());
    }

    /** Stands for a call to a database. */
    private Future<?> save(String key, String value) {
        return vertx.timer(10).onSuccess(elapsed -> {
            System.out.println("saved " + key + " as " + value);
            saved.tryComplete();
        });
    }

    private Consumer<String, String> groupMember() {
        var options = new ConsumerOptions()
                .setProperties(Map.of("bootstrap.servers", servers, "group.id", topic, "auto.offset.reset", "earliest"));
        return Consumer.create(vertx, options, Deserializer.string(), Deserializer.string());
    }

    private Future<?> writeMany() {
        var options = new ProducerOptions().setBootstrapServers(servers);
        Producer<String, String> producer = Producer.create(vertx, options, Serializer.string(), Serializer.string());
        Iterator<String> lines = Collections.nCopies(100_000, "x".repeat(200)).iterator();
        Promise<Void> written = Promise.promise();
        Runnable pump = () -> {
            while (lines.hasNext() && !producer.writeQueueFull()) {
                producer.write(ProducerRecord.of(topic + "-lines", lines.next()));
            }
            if (!lines.hasNext()) {
                written.tryComplete();
            }
        };
        producer.exceptionHandler(Throwable::printStackTrace).drainHandler(drained -> pump.run());
        pump.run();
        return written.future().compose(done -> producer.end()).onSuccess(done -> System.out.println("wrote all lines"));
    }

    private Future<?> rebalance() {
        Admin admin = Admin.create(vertx, new AdminOptions().setBootstrapServers(servers));
        Reassigner reassigner = admin.reassigner();
        Future<Void> moved = reassigner
                .planRebalance()
                .compose(plan -> reassigner.run(plan, 50_000_000, progress -> {
                    System.out.println(progress.done() + " of " + progress.moves() + " moves");
                }));
        return moved.compose(done -> admin.close());
    }
}
