package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.ORDERS;
import static dev.weir.broker.log.StoreRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.disk.FileRange;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Records;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What followers and new leaders ask of a log. */
class ReplicationRulesTest {
    private final StoreRig rig = new StoreRig(1);
    private StoreRig.Log log;

    @BeforeEach
    void openLog() {
        rig.start();
        log = rig.open(ORDERS);
    }

    private void follow(byte[]... batches) {
        log.run(opened ->
                opened.appendAsFollower(Unpooled.wrappedBuffer(batches).copy()));
    }

    private EpochEnd endOf(int epoch) {
        return log.get(opened -> opened.endOf(epoch));
    }

    @Test
    void aFollowerStoresNoneOfABadDelivery() {
        follow(Batches.stored(Batches.at(1, 2), 0, 3));
        byte[] good = Batches.stored(Batches.at(3), 2, 3);
        byte[] next = Batches.stored(Batches.at(4), 3, 3);
        byte[] flipped = next.clone();
        flipped[flipped.length - 3] ^= 1;

        for (byte[] bad : List.of(
                flipped,
                Arrays.copyOf(next, next.length - 1),
                Arrays.copyOf(next, 10),
                Batches.stored(Batches.at(4), 2, 3),
                Batches.stored(Batches.at(4), 3, 2))) {
            assertRefused(ErrorCode.CORRUPT_MESSAGE, () -> follow(good, bad));
        }

        assertThat(log.endOffset()).isEqualTo(2);
    }

    @Test
    void aRestartedLogMayBeginInsideABatchAndReadsPassOverGaps() throws IOException {
        log.fill(3, 10);
        log.await(opened -> opened.restartAt(101));
        assertThat(log.get(PartitionLog::durableOffset)).isEqualTo(101);
        follow(Batches.stored(Batches.at(1, 2, 3), 100, 1), Batches.stored(Batches.at(4), 200, 1));
        follow(Batches.stored(Batches.at(5), 5_000_000_000L, 1));
        log.awaitDurable();
        rig.losePower();
        rig.start();

        log = rig.open(ORDERS);
        assertThat(log.startOffset()).isEqualTo(101);
        assertThat(log.baseOffsets()).containsExactly(100L, 200L, 5_000_000_000L);
        assertThat(rig.namesIn(log.folder(), ".log")).hasSize(2);

        log.await(opened -> opened.truncateTo(150));
        follow(Batches.stored(Batches.at(5), 6_000_000_000L, 1));
        rig.restartCleanly();
        assertThat(rig.open(ORDERS).baseOffsets()).containsExactly(100L, 6_000_000_000L);
    }

    @Test
    void epochsEndWhereTheNextBegins() {
        assertThat(log.get(PartitionLog::lastEpoch)).isEqualTo(new EpochEnd(-1, 0));
        log.append(Batches.at(1, 1), 2);
        log.append(Batches.at(1, 1, 1), 5);

        assertThat(endOf(1)).isEqualTo(new EpochEnd(1, 0));
        assertThat(endOf(4)).isEqualTo(new EpochEnd(2, 2));
        assertThat(endOf(9)).isEqualTo(new EpochEnd(5, 5));
        assertRefused(ErrorCode.FENCED_LEADER_EPOCH, () -> log.append(Batches.at(1), 4));

        log.await(opened -> opened.truncateTo(3));

        assertThat(log.get(PartitionLog::lastEpoch)).isEqualTo(new EpochEnd(2, 2));
        assertThat(log.get(PartitionLog::durableOffset)).isEqualTo(2);
    }

    @Test
    void aTruncationEndsSendsAndWaitsForThemBeforeAnyByteChanges() throws IOException {
        log.fill(20, 10_000);
        rig.restartCleanly();
        log = rig.open(ORDERS);
        FileRange sending = (FileRange) log.await(opened -> opened.read(0, 20, 1 << 20, true));
        byte[] bytes = Batches.bytesOf(sending);
        int[] revoked = {0};

        Future<Void> truncated = log.get(opened -> opened.truncateTo(5));
        rig.simulation.runFor(5000);
        sending.onRevoked(() -> revoked[0]++);

        assertThat(revoked[0]).isOne();
        assertThat(truncated.isComplete()).isFalse();
        assertThat(Batches.bytesOf(sending)).isEqualTo(bytes);
        sending.release();
        rig.simulation.await(truncated);
        assertThat(Batches.baseOffsets(rig.disk.read(log.file(0, ".log")))).hasSize(5);
    }

    @Test
    void aSendOutlivesTheDeletionOfItsFile() throws IOException {
        log.fill(20, 10_000);
        rig.restartCleanly();
        Records sending = rig.open(ORDERS).await(opened -> opened.read(0, 20, 1 << 20, true));

        rig.simulation.await(rig.store.delete(ORDERS));

        assertThat(Batches.baseOffsets(Batches.bytesOf(sending))).hasSize(20);
        sending.release();
        rig.simulation.runFor(10);
        assertThat(rig.metric("weir_storage_open_files")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"truncate", "advance", "delete"})
    void filesChangeOnlyAfterTheJournalIsSynced(String change) throws IOException {
        rig.settings.put("durability", "replicated");
        log.fill(10, 100);
        rig.restartCleanly();
        log = rig.open(ORDERS);
        byte[] before = rig.disk.read(log.file(0, ".log"));
        rig.disk.failSyncs(path -> path.toString().endsWith(".journal"));

        Future<Void> done = log.get(opened -> switch (change) {
            case "truncate" -> opened.truncateTo(4);
            case "advance" -> opened.advanceStartOffset(10);
            default -> rig.store.delete(ORDERS);
        });
        rig.simulation.runFor(5000);

        assertThat(done.isComplete()).isFalse();
        assertThat(rig.disk.read(log.file(0, ".log"))).isEqualTo(before);
    }

    @Test
    void truncationsQueueAndTheStartMayMoveMeanwhile() {
        log.fill(30, 100);
        Future<Void> first = log.get(opened -> opened.truncateTo(20));
        Future<Void> started = log.get(opened -> opened.advanceStartOffset(4));
        Future<Void> second = log.get(opened -> opened.truncateTo(6));
        assertThatThrownBy(() -> log.append(Batches.at(1))).isInstanceOf(IllegalStateException.class);
        rig.simulation.await(Future.all(first, started, second));

        rig.losePower();
        rig.start();

        assertThat(rig.open(ORDERS).baseOffsets()).containsExactly(4L, 5L);
    }
}
