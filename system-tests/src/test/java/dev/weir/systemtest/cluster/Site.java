package dev.weir.systemtest.cluster;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Bootstrap;
import dev.weir.systemtest.fixture.Broker;
import dev.weir.systemtest.fixture.Folders;
import dev.weir.systemtest.fixture.Requests;
import dev.weir.systemtest.fixture.Shared;
import dev.weir.systemtest.fixture.Store;
import dev.weir.systemtest.fixture.Topics;
import dev.weir.systemtest.fixture.WeirBroker;
import dev.weir.systemtest.fixture.WeirCluster;
import dev.weir.systemtest.fixture.Wire;
import dev.weir.systemtest.fixture.WirePartition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.RecordBatch;

/** A cluster with its store and an admin client, and what tests ask of it. Its brokers' answers are the only source. */
final class Site implements Bootstrap, AutoCloseable {
    private final Store store;
    private final WeirCluster cluster;

    private Admin admin;

    /** Lays the brokers out without starting them. */
    Site(Store.Kind kind, int size, Map<String, ?> settings) throws IOException {
        store = kind.open();
        Map<String, Object> all = new HashMap<>(store.settings());
        all.put("cluster.size", size);
        all.put("offsets.topic.num.partitions", 6);
        all.put("group.initial.rebalance.delay.ms", 0);
        all.put("storage.journal.bytes", 16 << 20);
        all.putAll(settings);
        cluster = new WeirCluster(size, all);
    }

    static Site start(Store.Kind kind, int size, Map<String, ?> settings) throws IOException {
        var site = new Site(kind, size, settings);
        site.cluster.start();
        return site;
    }

    Store store() {
        return store;
    }

    WeirCluster cluster() {
        return cluster;
    }

    WeirBroker broker(int id) {
        return cluster.broker(id);
    }

    @Override
    public String address() {
        return cluster.address();
    }

    /** A client that knows only the brokers that are awake now. It lasts until the next call. */
    Admin adminNow() {
        closeAdmin();
        Bootstrap awake = () -> cluster.awake().stream().map(Broker::address).collect(joining(","));
        admin = awake.admin(Map.of("request.timeout.ms", 10_000));
        return admin;
    }

    /** Starts or thaws whatever an earlier test left down. */
    void repair() {
        cluster.brokers().stream()
                .filter(broker -> broker.isRunning() && broker.isFrozen())
                .forEach(WeirBroker::thaw);
        cluster.start();
    }

    /** The controller, once all brokers that are awake name the same one of them. */
    int controller() {
        return Await.value(
                        "the brokers agree on a controller",
                        () -> cluster.awake().stream()
                                .map(broker -> metadata(broker).controllerId())
                                .collect(toSet()),
                        ids -> ids.size() == 1)
                .iterator()
                .next();
    }

    /** The ids of all brokers, with the controller's last. */
    List<Integer> controllerLast() {
        int controller = controller();
        return cluster.brokers().stream()
                .map(Broker::id)
                .sorted(Comparator.comparing(id -> id == controller))
                .toList();
    }

    /** Creates a topic whose partitions all have the same replicas, the first of which leads. */
    String createTopic(int partitions, List<Integer> replicas, Map<String, String> settings) {
        String name = Shared.uniqueName("topic");
        var assignment = IntStream.range(0, partitions).boxed().collect(toMap(index -> index, _ -> replicas));
        Await.result(adminNow()
                .createTopics(List.of(new NewTopic(name, assignment).configs(settings)))
                .all());
        awaitInSync(name, replicas);
        try (Wire wire = broker(replicas.getFirst()).connect()) {
            Topics.awaitLed(wire, name, partitions);
        }
        return name;
    }

    /** A topic's partitions, as one broker knows them. */
    static List<MetadataResponsePartition> partitions(Broker broker, String topic) {
        return metadata(broker, topic).topics().find(topic).partitions();
    }

    /** Waits until something is true of each partition in the eyes of each broker that is awake. Returns the first. */
    MetadataResponsePartition await(String what, String topic, Predicate<MetadataResponsePartition> condition) {
        return Await.value(
                        topic + " " + what,
                        () -> cluster.awake().stream()
                                .map(broker -> partitions(broker, topic))
                                .toList(),
                        views -> views.stream()
                                .allMatch(
                                        view -> !view.isEmpty() && view.stream().allMatch(condition)))
                .getFirst()
                .getFirst();
    }

    MetadataResponsePartition awaitInSync(String topic, Collection<Integer> ids) {
        return await(
                "has " + ids + " in sync",
                topic,
                partition ->
                        Set.copyOf(partition.isrNodes()).equals(Set.copyOf(ids)) && ids.contains(partition.leaderId()));
    }

    /** Waits until each broker that is awake reports a value. */
    void awaitGauge(String name, long expected) {
        for (WeirBroker broker : cluster.awake()) {
            Await.value(
                    broker + " has " + name + " " + expected,
                    () -> broker.metrics().sum(name),
                    value -> value == expected);
        }
    }

    /** Waits until the segment files of each partition's replicas hold the same batches, up to the log's end. */
    void awaitIdenticalReplicas(String topic) {
        Await.untilAsserted(() -> {
            for (var partition : partitions(cluster.awake().getFirst(), topic)) {
                int index = partition.partitionIndex();
                WeirBroker leader = broker(partition.leaderId());
                byte[] expected = segments(leader, topic, index);
                try (var log = new WirePartition(leader, topic, index)) {
                    var last = MemoryRecords.readableRecords(ByteBuffer.wrap(expected))
                            .lastBatch();
                    assertThat(last.map(RecordBatch::nextOffset)).contains(log.endOffset());
                }
                for (int replica : partition.replicaNodes()) {
                    assertThat(Arrays.mismatch(segments(broker(replica), topic, index), expected))
                            .as("where broker %d's copy of %s-%d differs", replica, topic, index)
                            .isEqualTo(-1);
                }
            }
        });
    }

    static MetadataResponseData metadata(Broker broker, String... topics) {
        try (Wire wire = broker.connect()) {
            return wire.call(Requests.metadata(topics).setAllowAutoTopicCreation(false));
        }
    }

    @Override
    public void close() {
        closeAdmin();
        cluster.close();
        store.close();
    }

    private void closeAdmin() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }

    /** A replica's segments, joined, since replicas need not roll at the same places. */
    private static byte[] segments(Broker broker, String topic, int partition) throws IOException {
        var batches = new ByteArrayOutputStream();
        for (Path segment : Folders.list(broker.dataFolder().resolve(topic + "-" + partition), ".log")) {
            batches.write(Files.readAllBytes(segment));
        }
        return batches.toByteArray();
    }
}
