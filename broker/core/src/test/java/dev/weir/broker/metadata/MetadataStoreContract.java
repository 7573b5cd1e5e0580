package dev.weir.broker.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.metadata.MetadataStore.ConflictException;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What every {@link MetadataStore} promises. Each test starts with an empty store. */
public abstract class MetadataStoreContract {
    private static final long PATIENCE_SECONDS = 120;

    private final List<MetadataStore> opened = new ArrayList<>();

    /** Another broker's connection to the test's store. */
    protected abstract MetadataStore connect() throws Exception;

    /** Removes everything, behind the brokers' backs. */
    protected abstract void wipe() throws Exception;

    /** Notes what the store holds, and returns the step that takes it back there. */
    protected abstract Step backUp() throws Exception;

    /** Starts an outage, and returns the step that ends it. */
    protected abstract Step takeAway() throws Exception;

    protected interface Step {
        void run() throws Exception;
    }

    /** Returns once the future is complete. */
    protected void waitFor(Future<?> future) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        future.onComplete(outcome -> done.complete(null));
        done.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS).join();
    }

    protected final <T> T await(Future<T> future) {
        waitFor(future);
        if (future.failed()) {
            throw new AssertionError("failed", future.cause());
        }
        return future.result();
    }

    protected final Throwable failureOf(Future<?> future) {
        waitFor(future);
        assertThat(future.failed()).as("failed").isTrue();
        return future.cause();
    }

    protected final MetadataStore open() throws Exception {
        opened.add(connect());
        return opened.getLast();
    }

    protected static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    @AfterEach
    protected void closeStores() {
        opened.forEach(MetadataStore::close);
    }

    @Test
    void anotherBrokerReadsWhatWasWritten() throws Exception {
        MetadataStore store = open();
        assertThat(await(store.read())).isEqualTo(new Contents(List.of(), List.of()));
        Map<String, String> annotations = Map.of("rack", "zürich \"a\"\n", "diskId", "", "peer.address", "[::1]:1");
        Shard shard = await(store.writeShard(12, bytes("twelve"), null));
        Shard empty = await(store.writeShard(2, new byte[0], null));
        Lease lease = await(store.writeLease("broker-1", "1/7", annotations, null));
        await(store.peerSecret());

        Contents contents = await(open().read());

        assertThat(contents.shards())
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactlyInAnyOrder(
                        new Shard(2, new byte[0], empty.version()), new Shard(12, bytes("twelve"), shard.version()));
        assertThat(contents.leases()).containsExactly(lease);
        assertThat(lease).isEqualTo(new Lease("broker-1", "1/7", annotations, lease.version()));
    }

    @Test
    void aWriteNeedsTheCurrentVersion() throws Exception {
        MetadataStore store = open();
        Shard first = await(store.writeShard(0, bytes("first"), null));
        Shard second = await(store.writeShard(0, bytes("second"), first.version()));

        assertConflict(store.writeShard(0, bytes("again"), null));
        assertConflict(store.writeShard(0, bytes("stale"), first.version()));
        assertConflict(store.writeShard(0, bytes("second"), first.version()));
        assertConflict(store.writeShard(0, bytes("guess"), "no version"));
        assertConflict(store.writeShard(0, bytes("blank"), ""));
        assertConflict(store.writeShard(1, bytes("absent"), second.version()));

        assertThat(await(store.read()).shards())
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactly(new Shard(0, bytes("second"), second.version()));
    }

    @Test
    void aLeaseNeedsTheCurrentVersion() throws Exception {
        MetadataStore store = open();
        Lease first = await(store.writeLease("controller", "1", Map.of("a", "b"), null));
        Lease givenUp = await(store.writeLease("controller", "", Map.of(), first.version()));

        assertConflict(store.writeLease("controller", "2", Map.of(), null));
        assertConflict(store.writeLease("controller", "1", Map.of("a", "b"), first.version()));
        assertConflict(store.writeLease("absent", "2", Map.of(), givenUp.version()));

        assertThat(await(store.read()).leases())
                .containsExactly(new Lease("controller", "", Map.of(), givenUp.version()));
    }

    @Test
    void writingTheSameAgainGivesANewVersion() throws Exception {
        MetadataStore store = open();
        List<String> leaseVersions = new ArrayList<>();
        List<String> shardVersions = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            leaseVersions.add(
                    await(store.writeLease("broker-0", "0", Map.of(), i == 0 ? null : leaseVersions.getLast()))
                            .version());
            shardVersions.add(await(store.writeShard(0, bytes("same"), i == 0 ? null : shardVersions.getLast()))
                    .version());
        }

        assertThat(leaseVersions).doesNotHaveDuplicates();
        assertThat(shardVersions).doesNotHaveDuplicates();
        assertConflict(store.writeLease("broker-0", "0", Map.of(), leaseVersions.get(18)));
    }

    @Test
    void exactlyOneOfManyRivalsWins() throws Exception {
        List<MetadataStore> rivals = List.of(open(), open(), open());
        String version = null;
        for (int round = 0; round < 20; round++) {
            List<Future<Shard>> attempts = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                attempts.add(rivals.get(i % 3).writeShard(0, bytes(round + "/" + i), version));
            }
            waitFor(Future.join(attempts));

            List<Future<Shard>> winners =
                    attempts.stream().filter(Future::succeeded).toList();
            assertThat(winners).hasSize(1);
            attempts.stream().filter(Future::failed).forEach(this::assertConflict);
            assertThat(await(rivals.get(round % 3).read()).shards())
                    .usingRecursiveFieldByFieldElementComparator()
                    .containsExactly(winners.getFirst().result());
            version = winners.getFirst().result().version();
        }
    }

    @Test
    void takesABurstOfShardsAndTheLargestOne() throws Exception {
        MetadataStore store = open();
        RecordingWatcher watcher = RecordingWatcher.of(open());
        await(watcher.isCurrent());
        byte[] largest = new byte[MetadataStore.MAX_SHARD_BYTES];
        new SplittableRandom(1).nextBytes(largest);

        List<Future<Shard>> burst = IntStream.range(0, 64)
                .mapToObj(index -> store.writeShard(index, index == 0 ? largest : bytes("small"), null))
                .toList();

        burst.forEach(write -> await(watcher.sees(await(write))));
        assertThat(await(store.read()).shards())
                .hasSize(64)
                .filteredOn(shard -> shard.index() == 0)
                .singleElement()
                .satisfies(shard -> assertThat(shard.payload()).isEqualTo(largest));
    }

    @Test
    void refusesWhatItCannotHold() throws Exception {
        MetadataStore store = open();

        assertThat(List.of(
                        store.writeShard(0, new byte[MetadataStore.MAX_SHARD_BYTES + 1], null),
                        store.writeShard(-1, new byte[1], null),
                        store.writeLease("../x", "1", Map.of(), null),
                        store.writeLease("", "1", Map.of(), null)))
                .allSatisfy(write -> assertThat(failureOf(write)).isInstanceOf(IllegalArgumentException.class));
        assertThat(await(store.read())).isEqualTo(new Contents(List.of(), List.of()));
    }

    @Test
    void theWatchStartsWithEverythingAndFollowsInOrder() throws Exception {
        MetadataStore writer = open();
        Shard shard = await(writer.writeShard(0, new byte[] {0}, null));
        Lease lease = await(writer.writeLease("broker-0", "0", Map.of(), null));
        RecordingWatcher own = RecordingWatcher.of(writer);
        RecordingWatcher other = RecordingWatcher.of(open());
        await(Future.all(own.isCurrent(), other.isCurrent()));
        assertThat(other.events(Contents.class).getFirst().leases()).containsExactly(lease);

        for (byte i = 1; i <= 30; i++) {
            shard = await(writer.writeShard(0, new byte[] {i}, shard.version()));
            lease = await(writer.writeLease("broker-0", "0", Map.of(), lease.version()));
        }

        for (RecordingWatcher watcher : List.of(own, other)) {
            await(Future.all(watcher.sees(shard), watcher.sees(lease)));
            assertThat(watcher.events(Shard.class).stream()
                            .map(seen -> seen.payload()[0])
                            .toList())
                    .isNotEmpty()
                    .isSorted()
                    .doesNotHaveDuplicates();
            assertThat(watcher.events(Lease.class)).isNotEmpty().doesNotHaveDuplicates();
        }
        assertThatThrownBy(() -> writer.watch(own)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aWipeIsReportedAndOldVersionsNeverMatchAgain() throws Exception {
        MetadataStore store = open();
        RecordingWatcher watcher = RecordingWatcher.of(store);
        Shard before = await(store.writeShard(0, bytes("before"), null));
        await(watcher.sees(before));

        wipe();

        await(watcher.seesNothing());
        assertConflict(store.writeShard(0, bytes("stale"), before.version()));
        await(watcher.sees(await(open().writeShard(0, bytes("after"), null))));
        assertConflict(store.writeShard(0, bytes("stale"), before.version()));
    }

    @Test
    void aRollBackIsReportedAndLostVersionsNeverMatchAgain() throws Exception {
        MetadataStore store = open();
        RecordingWatcher watcher = RecordingWatcher.of(store);
        Shard kept = await(store.writeShard(0, bytes("kept"), null));
        Step rollBack = backUp();
        Shard lost = await(store.writeShard(0, bytes("lost"), kept.version()));
        await(watcher.sees(lost));
        int pictures = watcher.events(Contents.class).size();

        rollBack.run();

        await(watcher.when(() -> watcher.events(Contents.class).size() > pictures));
        Shard restored = await(store.read()).shards().getFirst();
        assertThat(restored.payload()).isEqualTo(bytes("kept"));
        await(watcher.sees(restored));
        await(watcher.sees(await(store.writeShard(0, bytes("other history"), restored.version()))));
        assertConflict(store.writeShard(0, bytes("stale"), lost.version()));
    }

    @Test
    void anOutageIsReportedAndMends() throws Exception {
        MetadataStore store = open();
        RecordingWatcher watcher = RecordingWatcher.of(store);
        Shard shard = await(store.writeShard(0, bytes("kept"), null));
        await(watcher.sees(shard));

        Step bringBack = takeAway();
        try {
            Future<Lease> write = store.writeLease("broker-0", "0", Map.of(), null);
            Future<Contents> read = store.read();
            await(watcher.isCutOff());
            assertThat(failureOf(write)).isNotInstanceOf(ConflictException.class);
            assertThat(failureOf(read)).isNotInstanceOf(ConflictException.class);
        } finally {
            bringBack.run();
        }

        await(watcher.sees(shard));
        assertThat(watcher.events(Contents.class).getLast().shards()).hasSize(1);
        await(watcher.sees(await(store.writeShard(0, bytes("later"), shard.version()))));
    }

    @Test
    void allBrokersGetOneSecret() throws Exception {
        List<Future<byte[]>> asked = List.of(open().peerSecret(), open().peerSecret(), open().peerSecret());

        byte[] secret = await(asked.getFirst());

        assertThat(secret).hasSize(32).isNotEqualTo(new byte[32]);
        assertThat(asked).allSatisfy(answer -> assertThat(await(answer)).isEqualTo(secret));
    }

    @Test
    void aRunningBrokerPutsTheSecretBackAfterAWipe() throws Exception {
        MetadataStore running = open();
        RecordingWatcher watcher = RecordingWatcher.of(running);
        byte[] secret = await(running.peerSecret());
        await(watcher.sees(await(running.writeShard(0, bytes("x"), null))));

        wipe();
        await(watcher.seesNothing());

        assertThat(await(running.peerSecret())).isEqualTo(secret);
        assertThat(await(open().peerSecret())).isEqualTo(secret);
    }

    @Test
    void aClosedStoreFailsEveryCall() throws Exception {
        MetadataStore store = open();
        store.close();

        assertThat(List.of(store.read(), store.writeShard(0, bytes("x"), null), store.peerSecret()))
                .allSatisfy(call -> assertThat(failureOf(call)).hasMessageContaining("closed"));
    }

    private void assertConflict(Future<?> write) {
        assertThat(failureOf(write)).isInstanceOf(ConflictException.class);
    }
}
