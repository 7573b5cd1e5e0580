package dev.weir.broker.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.LocalDisk;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.VertxPlatform;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The store on real threads and real files, with several laps of its memory and its journal. */
class LocalStoreTest {
    private static final int BYTES_PER_PARTITION = 6 << 20;

    private final Promise<Void> halted = Promise.promise();

    @ParameterizedTest
    @CsvSource({"true, fsync", "false, fsync", "true, replicated"})
    void storesWhatItIsGiven(boolean directIo, String durability, @TempDir Path path) throws Exception {
        BrokerConfig config = BrokerConfig.of(Map.of(
                "durability", durability, "storage.memory.bytes", "4194304", "storage.journal.bytes", "8388608"));
        TopicConfig topic = TopicConfig.resolve(config, Map.of());
        Disk disk = new LocalDisk(directIo);
        try (VertxPlatform platform = new VertxPlatform(2, false, (reason, cause) -> halted.tryFail(cause));
                DataFolder folder = DataFolder.open(disk, path, 0, platform.random())) {
            LogStore store = JournaledLogStore.open(platform, disk, folder, config);
            List<Writer> writers = IntStream.range(0, 4)
                    .mapToObj(partition -> new ReplicaId("t", new UUID(1, 2), partition, 1))
                    .map(replica -> new Writer(replica, platform.loops().get(replica.loopIndex(2))))
                    .toList();
            await(Future.all(
                    writers.stream().map(writer -> writer.start(store, topic)).toList()));
            await(store.close());

            LogStore reopened = JournaledLogStore.open(platform, disk, folder, config);
            for (Writer writer : writers) {
                byte[] expected = writer.written.toByteArray();
                Path segment = path.resolve(writer.replica + "/00000000000000000000.log");
                assertThat(Arrays.mismatch(Files.readAllBytes(segment), expected))
                        .isEqualTo(-1);
                assertThat(Arrays.mismatch(readAll(reopened, topic, writer), expected))
                        .isEqualTo(-1);
            }
            await(reopened.close());
        }
    }

    private byte[] readAll(LogStore store, TopicConfig topic, Writer writer) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        for (long next = 0; next < writer.batches; ) {
            long offset = next;
            Records records = await(writer.loop.call(
                    () -> store.open(writer.replica, topic).read(offset, Long.MAX_VALUE, 1 << 20, true)));
            byte[] bytes = Batches.bytesOf(records);
            records.release();
            all.writeBytes(bytes);
            next = Batches.parse(bytes).getLast().nextOffset();
        }
        return all.toByteArray();
    }

    private <T> T await(Future<T> future) {
        Promise<T> outcome = Promise.promise();
        future.onSuccess(outcome::tryComplete).onFailure(outcome::tryFail);
        halted.future().onFailure(outcome::tryFail);
        return outcome.future()
                .toCompletionStage()
                .toCompletableFuture()
                .orTimeout(2, TimeUnit.MINUTES)
                .join();
    }

    private static final class Writer {
        final ReplicaId replica;
        final Loop loop;
        final ByteArrayOutputStream written = new ByteArrayOutputStream();
        long batches;
        private final SplittableRandom random;
        private final Promise<Void> durable = Promise.promise();

        Writer(ReplicaId replica, Loop loop) {
            this.replica = replica;
            this.loop = loop;
            this.random = new SplittableRandom(replica.partition());
        }

        Future<Void> start(LogStore store, TopicConfig topic) {
            return loop.call(() -> {
                PartitionLog log = store.open(replica, topic);
                log.onDurable(() -> {
                    if (written.size() >= BYTES_PER_PARTITION && log.durableOffset() == batches) {
                        durable.tryComplete();
                    }
                });
                writeWhileRoom(store, log);
                return durable.future();
            });
        }

        private void writeWhileRoom(LogStore store, PartitionLog log) {
            while (written.size() < BYTES_PER_PARTITION) {
                if (!store.memory().hasRoom()) {
                    store.memory().whenRoom(() -> loop.execute(() -> writeWhileRoom(store, log)));
                    return;
                }
                ByteBuf batch = Batches.ofSize(random.nextInt(random.nextInt(20) == 0 ? 400_000 : 9_000), batches);
                log.appendAsLeader(batch, 0);
                written.writeBytes(Batches.stored(batch, batches++, 0));
            }
        }
    }
}
