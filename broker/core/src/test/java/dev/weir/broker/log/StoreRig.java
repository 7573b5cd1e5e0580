package dev.weir.broker.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.broker.runtime.Simulation;
import dev.weir.broker.runtime.StartupException;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A log store on a simulated platform and disk, with little memory and a small journal. */
final class StoreRig {
    static final Path ROOT = Path.of("/data");
    static final Path JOURNAL = ROOT.resolve("journal");
    static final ReplicaId ORDERS = new ReplicaId("orders", new UUID(1, 1), 0, 1);
    static final ReplicaId EVENTS = new ReplicaId("events", new UUID(2, 2), 0, 1);

    final Simulation simulation;
    final SimulatedDisk disk = new SimulatedDisk();
    final Map<String, String> settings =
            new HashMap<>(Map.of("storage.memory.bytes", "1048576", "storage.journal.bytes", "1048576"));
    final Map<String, String> topicSettings = new HashMap<>();
    final List<String> halts = new ArrayList<>();
    int loops = 2;
    SimulatedPlatform platform;
    HeldJournalPlatform journal;
    LogStore store;
    private DataFolder folder;

    StoreRig(long seed) {
        simulation = new Simulation(seed);
    }

    void start() {
        platform = simulation.platform(loops);
        platform.onHalt((reason, cause) -> {
            if (!(cause instanceof IOException)) {
                throw new AssertionError(reason, cause);
            }
            halts.add(reason);
        });
        SimulatedDisk view = disk.forProcess();
        folder = DataFolder.open(view, ROOT, 0, platform.random());
        journal = new HeldJournalPlatform(platform);
        store = JournaledLogStore.open(journal, view, folder, BrokerConfig.of(settings));
    }

    /** False if the disk crashed, after this many operations, before start-up was over. */
    boolean startsWithin(long operations) {
        disk.crashAfter(operations);
        try {
            start();
        } catch (StartupException e) {
            if (!disk.hasCrashed()) {
                throw e;
            }
        }
        if (disk.hasCrashed()) {
            return false;
        }
        disk.crashAfter(Integer.MAX_VALUE);
        return true;
    }

    void kill() {
        platform.kill();
        disk.killProcess();
    }

    void losePower() {
        platform.kill();
        disk.losePower(simulation.random().nextLong());
    }

    void stop() throws IOException {
        simulation.await(store.close());
        folder.close();
        platform.kill();
    }

    /** A restart that leaves nothing in memory or in the journal. */
    void restartCleanly() throws IOException {
        stop();
        start();
    }

    Log open(ReplicaId replica) {
        return new Log(replica);
    }

    List<Log> openPartitions(int count) {
        return IntStream.range(0, count)
                .mapToObj(partition -> open(new ReplicaId("wide", new UUID(3, 3), partition, 1)))
                .toList();
    }

    static void assertRefused(ErrorCode code, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        ApiException.class,
                        refusal -> assertThat(refusal.errorCode()).isEqualTo(code));
    }

    /** Runs until the next checkpoint has finished. */
    void checkpoint() {
        double before = metric("weir_checkpoint_seconds");
        simulation.runUntil(() -> metric("weir_checkpoint_seconds") > before || platform.isDead());
    }

    /** For a histogram, its count. */
    double metric(String name) {
        Map<String, Double> values = new HashMap<>();
        store.collect(new MetricSink() {
            @Override
            public void value(Metric metric, double value, String... labelValues) {
                values.put(metric.name(), value);
            }

            @Override
            public void histogram(Metric metric, LatencyHistogram latencies, String... labelValues) {
                values.put(metric.name(), (double) latencies.count());
            }
        });
        return values.get(name);
    }

    List<String> namesIn(Path directory, String suffix) throws IOException {
        return disk.list(directory).stream()
                .filter(name -> name.endsWith(suffix))
                .toList();
    }

    void cutFile(Path file, long size) throws IOException {
        try (DiskFile open = disk.open(file)) {
            open.truncate(size);
            open.sync();
        }
    }

    /** One log, with every call made on its loop. */
    final class Log {
        final ReplicaId replica;
        private final PartitionLog log;
        private final SimulatedPlatform owner = platform;

        private Log(ReplicaId replica) {
            this.replica = replica;
            TopicConfig config = TopicConfig.resolve(BrokerConfig.of(settings), topicSettings);
            this.log = get(_ -> store.open(replica, config));
        }

        <T> T get(Function<PartitionLog, T> call) {
            return owner.on(owner.loops().get(replica.loopIndex(owner.loops().size())), () -> call.apply(log));
        }

        void run(Consumer<PartitionLog> call) {
            get(log -> {
                call.accept(log);
                return null;
            });
        }

        <T> T await(Function<PartitionLog, Future<T>> call) {
            return simulation.await(get(call));
        }

        Appended append(ByteBuf batch) {
            return append(batch, 0);
        }

        Appended append(ByteBuf batch, int epoch) {
            return get(log -> log.appendAsLeader(batch, epoch));
        }

        /** Appends batches of one record, whose timestamp is its offset, until they are durable. */
        void fill(int batches, int valueBytes) {
            for (int batch = 0; batch < batches; batch++) {
                simulation.runUntil(store.memory()::hasRoom);
                append(Batches.ofSize(valueBytes, endOffset()));
            }
            awaitDurable();
        }

        void awaitDurable() {
            simulation.runUntil(() -> log.durableOffset() == log.endOffset());
        }

        long startOffset() {
            return log.startOffset();
        }

        long endOffset() {
            return log.endOffset();
        }

        byte[] read(long offset, long limitOffset, int maxBytes, boolean atLeastOne) {
            Records records = await(log -> log.read(offset, limitOffset, maxBytes, atLeastOne));
            byte[] bytes = Batches.bytesOf(records);
            records.release();
            return bytes;
        }

        /** From the start offset on, as a consumer would read it. */
        byte[] readAll() {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            for (long offset = startOffset(); offset < endOffset(); ) {
                byte[] bytes = read(offset, Long.MAX_VALUE, 200_000, true);
                if (bytes.length == 0) {
                    break;
                }
                all.writeBytes(bytes);
                offset = Batches.parse(bytes).getLast().nextOffset();
            }
            return all.toByteArray();
        }

        List<Long> baseOffsets() {
            return Batches.baseOffsets(readAll());
        }

        Path folder() {
            return ROOT.resolve(replica.toString());
        }

        Path file(long baseOffset, String suffix) {
            return folder().resolve("%020d%s".formatted(baseOffset, suffix));
        }
    }
}
