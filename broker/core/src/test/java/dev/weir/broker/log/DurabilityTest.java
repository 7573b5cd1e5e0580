package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.JOURNAL;
import static dev.weir.broker.log.StoreRig.ORDERS;
import static dev.weir.broker.log.StoreRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.protocol.ErrorCode;
import java.io.IOException;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an acknowledgement promises, and what happens when the disk fails to keep it. */
class DurabilityTest {
    private final StoreRig rig = new StoreRig(1);

    @Test
    void withFsyncADurableRecordSurvivesAPowerLossThatVeryMoment() {
        rig.start();
        for (int round = 1; round <= 20; round++) {
            rig.open(ORDERS).fill(1, 3000);
            rig.losePower();
            rig.start();
            assertThat(rig.open(ORDERS).baseOffsets()).hasSize(round);
        }
    }

    @Test
    void replicatedAnswersBeforeTheSyncYetSurvivesAKill() {
        rig.settings.put("durability", "replicated");
        rig.start();
        double syncs = rig.metric("weir_journal_sync_seconds");
        rig.open(ORDERS).fill(3, 100);
        assertThat(rig.metric("weir_journal_sync_seconds")).isEqualTo(syncs);

        rig.kill();
        rig.start();

        assertThat(rig.open(ORDERS).baseOffsets()).containsExactly(0L, 1L, 2L);
    }

    @Test
    void replicatedSyncsSoonAfter() {
        rig.settings.put("durability", "replicated");
        rig.start();
        rig.open(ORDERS).fill(3, 100);
        rig.simulation.runFor(300);

        rig.losePower();
        rig.start();

        assertThat(rig.open(ORDERS).endOffset()).isEqualTo(3);
    }

    @Test
    void oneSyncCoversEveryPartitionOfALoop() {
        rig.loops = 1;
        rig.start();
        List<StoreRig.Log> logs = rig.openPartitions(100);
        int[] calls = {0};
        for (StoreRig.Log log : logs) {
            log.run(opened -> opened.onDurable(() -> calls[0]++));
            log.append(Batches.at(1));
            log.append(Batches.at(2));
        }
        logs.forEach(StoreRig.Log::awaitDurable);

        assertThat(calls[0]).isEqualTo(100);
        assertThat(rig.metric("weir_journal_sync_seconds")).isOne();
    }

    @Test
    void aFailedJournalSyncStopsTheBrokerAndAcknowledgesNothing() {
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        int[] attempts = {0};
        rig.disk.failSyncs(path -> path.toString().endsWith("0.journal") && attempts[0]++ == 0);

        log.append(Batches.at(1));
        rig.simulation.runFor(5000);

        assertThat(rig.halts).singleElement().asString().contains("0.journal", "synced");
        assertThat(attempts[0]).isOne();
        assertThat(log.get(PartitionLog::durableOffset)).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"00000000000000000000.log", "orders-0", "data", "1.snapshot", "checkpoint.new"})
    void theJournalIsKeptUnlessEverythingElseIsSynced(String failing) {
        rig.start();
        rig.open(ORDERS).fill(5, 3000);
        rig.disk.failSyncs(path -> path.endsWith(failing));

        rig.checkpoint();

        assertThat(rig.halts).singleElement().asString().contains("checkpoint failed", failing);
        rig.disk.failSyncs(path -> false);
        rig.losePower();
        rig.start();
        assertThat(rig.open(ORDERS).baseOffsets()).hasSize(5);
    }

    @Test
    void aFailedSegmentWriteStopsTheBrokerAndLosesNothing() {
        rig.start();
        rig.disk.failWrites(path -> path.toString().endsWith(".log"));
        rig.open(ORDERS).fill(5, 100);
        rig.simulation.runFor(2000);
        assertThat(rig.halts).singleElement().asString().contains("orders-0/00000000000000000000.log");

        rig.disk.failWrites(path -> false);
        rig.kill();
        rig.start();

        assertThat(rig.open(ORDERS).baseOffsets()).hasSize(5);
    }

    @Test
    void oldFramesInReusedJournalFilesAreNeverReplayed() throws IOException {
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        // Frames of one block each, so that an old frame begins wherever the new ones end.
        for (int batch = 0; batch < 1000; batch++) {
            log.fill(1, 100);
        }
        assertThat(rig.metric("weir_journal_written_bytes_total")).isGreaterThan(3 << 20);
        assertThat(rig.namesIn(JOURNAL, ".journal")).hasSizeLessThanOrEqualTo(16);

        for (int restart = 1; restart <= 3; restart++) {
            rig.kill();
            rig.start();
            rig.open(ORDERS).fill(1, 100);
            assertThat(rig.open(ORDERS).baseOffsets())
                    .isEqualTo(LongStream.range(0, 1000 + restart).boxed().toList());
        }
    }

    @Test
    void recoveryNeverReadsASegment() throws IOException {
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        log.append(Batches.from(7, 0, 0, 1), 3);
        log.run(opened -> opened.markCommitted(1));
        rig.checkpoint();
        log.append(Batches.from(7, 0, 1, 1), 4);
        log.awaitDurable();
        rig.kill();
        rig.disk.flipByte(log.file(0, ".log"), 16);

        rig.start();

        StoreRig.Log recovered = rig.open(ORDERS);
        assertThat(rig.store.damaged()).isEmpty();
        assertThat(recovered.get(PartitionLog::committedOffset)).isOne();
        assertThat(recovered.<EpochEnd>get(opened -> opened.endOf(3))).isEqualTo(new EpochEnd(3, 1));
        assertThat(recovered.append(Batches.from(7, 0, 0, 1), 4).baseOffset()).isZero();
    }

    @Test
    void aCleanStopLeavesKafkaSegmentsAndNothingToReplay() throws IOException {
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        log.fill(200, 5000);
        byte[] written = log.readAll();
        rig.stop();
        assertRefused(ErrorCode.NOT_LEADER_OR_FOLLOWER, () -> log.append(Batches.at(1)));
        assertThat(rig.disk.openFiles()).isZero();
        assertThat(rig.platform.allocatedBytes()).isZero();

        rig.losePower();
        for (String name : rig.namesIn(JOURNAL, ".journal")) {
            rig.disk.delete(JOURNAL.resolve(name));
        }
        assertThat(rig.disk.read(log.file(0, ".log"))).isEqualTo(written);
        rig.start();
        assertThat(rig.open(ORDERS).readAll()).isEqualTo(written);
    }
}
