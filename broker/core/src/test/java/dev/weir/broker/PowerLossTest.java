package dev.weir.broker;

import static dev.weir.broker.network.TestServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.disk.SimulatedDisk;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A whole broker and Apache's clients on real sockets, over a disk that loses whatever was not synced. */
class PowerLossTest {
    private static final String TOPIC = "events";
    private static final int PARTITIONS = 4;
    private static final int POWER_LOSSES = 8;

    private final SimulatedDisk disk = new SimulatedDisk();
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();
    private final AtomicLong acknowledged = new AtomicLong();
    private final Map<String, Object> client = new HashMap<>();
    private BrokerConfig config;
    private Broker broker;
    private volatile boolean sending = true;

    @AfterEach
    void stop() {
        sending = false;
        broker.abort();
    }

    @ParameterizedTest(name = "seed {0}, {1} loops, native transport: {2}")
    @CsvSource({"1, 1, true", "2, 3, false"})
    void everyAcknowledgedRecordAndOffsetSurvives(long seed, int loops, boolean nativeTransport) throws Exception {
        Random random = new Random(seed);
        configure(loops, nativeTransport);
        start();
        try (Admin admin = Admin.create(client)) {
            NewTopic topic = new NewTopic(TOPIC, PARTITIONS, (short) 1).configs(Map.of("segment.bytes", "1048576"));
            admin.createTopics(List.of(topic)).all().get();
        }
        CompletableFuture<Long> sent = CompletableFuture.supplyAsync(this::produce, Thread.ofPlatform()::start);

        TopicPartition tracked = new TopicPartition(TOPIC, 0);
        for (int loss = 0; loss < POWER_LOSSES; loss++) {
            long target = acknowledged.get() + 1 + random.nextInt(6000);
            long committed = 0;
            try (KafkaConsumer<Long, byte[]> committer = consumer()) {
                while (committed == 0 || (acknowledged.get() < target && failures.isEmpty())) {
                    committed = loss * 1_000_000L + committed % 1_000_000 + 1;
                    committer.commitSync(Map.of(tracked, new OffsetAndMetadata(committed)));
                }
                disk.losePower(random.nextLong());
                broker.abort();
                start();
            }
            try (KafkaConsumer<Long, byte[]> reader = consumer()) {
                assertThat(reader.committed(Set.of(tracked)).get(tracked).offset())
                        .isEqualTo(committed);
            }
        }
        sending = false;
        long total = sent.get();

        assertThat(failures).isEmpty();
        assertThat(acknowledged).hasValue(total);
        List<List<Long>> stored = readAll();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            assertThat(stored.get(partition))
                    .isEqualTo(LongStream.iterate(partition, n -> n < total, n -> n + PARTITIONS)
                            .boxed()
                            .toList());
        }
    }

    private void configure(int loops, boolean nativeTransport) throws IOException {
        String address;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + free.getLocalPort();
        }
        config = BrokerConfig.of(Map.of(
                "listeners",
                "PLAINTEXT://" + address,
                "log.dirs",
                "/data",
                "event.loops",
                String.valueOf(loops),
                "network.native.transport",
                String.valueOf(nativeTransport),
                "storage.journal.bytes",
                String.valueOf(16 << 20),
                "offsets.topic.num.partitions",
                "2"));
        client.putAll(Map.of(
                "bootstrap.servers", address,
                "retry.backoff.ms", 5,
                "retry.backoff.max.ms", 20,
                "reconnect.backoff.ms", 5,
                "reconnect.backoff.max.ms", 20));
    }

    private void start() {
        SimulatedDisk run = disk.forProcess();
        // The power goes before the threads do, so a run may find its disk gone, and ask to halt.
        broker = Broker.start(config, run, Broker.directoryStore(config, run), (reason, cause) -> {});
    }

    private long produce() {
        Semaphore window = new Semaphore(500);
        long next = 0;
        try (var producer = new KafkaProducer<>(client, new LongSerializer(), new ByteArraySerializer())) {
            for (; sending; next++) {
                window.acquireUninterruptibly();
                var record = new ProducerRecord<>(TOPIC, (int) (next % PARTITIONS), next, valueOf(next));
                var _ = producer.send(record, (metadata, failure) -> {
                    if (failure == null) {
                        acknowledged.incrementAndGet();
                    } else {
                        failures.add(failure);
                    }
                    window.release();
                });
            }
        }
        return next;
    }

    private List<List<Long>> readAll() {
        List<TopicPartition> partitions = IntStream.range(0, PARTITIONS)
                .mapToObj(index -> new TopicPartition(TOPIC, index))
                .toList();
        List<List<Long>> keys =
                partitions.stream().<List<Long>>map(_ -> new ArrayList<>()).toList();
        try (KafkaConsumer<Long, byte[]> consumer = consumer()) {
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            eventually(() -> {
                for (ConsumerRecord<Long, byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    assertThat(record.value()).isEqualTo(valueOf(record.key()));
                    keys.get(record.partition()).add(record.key());
                }
                return partitions.stream().allMatch(partition -> consumer.position(partition) >= ends.get(partition));
            });
        }
        return keys;
    }

    private KafkaConsumer<Long, byte[]> consumer() {
        Map<String, Object> settings = new HashMap<>(client);
        settings.putAll(Map.of("group.id", "readers", "enable.auto.commit", false, "fetch.max.wait.ms", 50));
        return new KafkaConsumer<>(settings, new LongDeserializer(), new ByteArrayDeserializer());
    }

    private static byte[] valueOf(long key) {
        Random random = new Random(key);
        byte[] value = new byte[random.nextInt(2000)];
        random.nextBytes(value);
        return value;
    }
}
