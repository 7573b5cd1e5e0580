package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.EVENTS;
import static dev.weir.broker.log.StoreRig.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Memory, journal space, open files and disk space all have a bound, and all come back by themselves. */
class BoundsTest {
    private static final int MEGABYTE = 1 << 20;

    private final StoreRig rig = new StoreRig(1);

    private void awaitRoom() {
        boolean[] room = {false};
        rig.store.memory().whenRoom(() -> room[0] = true);
        rig.simulation.runUntil(() -> room[0]);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fsync", "replicated"})
    void aWriterThatHoldsBackStaysWithinTheLimitsOnASlowDisk(String durability) {
        rig.settings.put("durability", durability);
        rig.settings.put("storage.journal.bytes", "" + 4 * MEGABYTE);
        rig.start();
        rig.platform.workerDelayUpTo(50_000);
        List<StoreRig.Log> logs = rig.openPartitions(50);
        ByteBuf batch = Batches.ofSize(8000, 1);

        for (int sent = 0; sent < 2000; sent++) {
            if (!rig.store.memory().hasRoom()) {
                awaitRoom();
            }
            logs.get(sent % logs.size()).append(batch);
            assertThat(rig.metric("weir_storage_memory_bytes")).isLessThanOrEqualTo(MEGABYTE);
            assertThat(rig.metric("weir_journal_live_bytes")).isLessThanOrEqualTo(5.5 * MEGABYTE);
        }

        assertThat(rig.metric("weir_storage_waits_total")).isPositive();
        assertThat(logs.getLast().baseOffsets()).hasSize(40);
    }

    @Test
    void aBusyLoopGetsTheMemoryOfAnIdleOne() {
        rig.start();
        List<StoreRig.Log> logs = rig.openPartitions(2);
        logs.get(0).fill(200, 8000);
        logs.get(1).fill(200, 8000);

        Future<Records> fromMemory = logs.get(1).get(log -> log.read(130, 200, MEGABYTE, true));

        assertThat(fromMemory.result().sizeInBytes()).isGreaterThan(MEGABYTE / 2);
        fromMemory.result().release();
    }

    @Test
    void aBatchMayBeLargerThanMemoryAndJournal() throws IOException {
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        log.fill(2, 3 * MEGABYTE);
        rig.losePower();
        rig.start();
        log = rig.open(ORDERS);
        log.fill(1, 3 * MEGABYTE);

        assertThat(log.baseOffsets()).containsExactly(0L, 1L, 2L);
        rig.simulation.runFor(1000);
        assertThat(rig.store.memory().hasRoom()).isTrue();
        assertThat(rig.platform.allocatedBytes()).isZero();
        assertThat(rig.disk.usedBytes()).isLessThan(11L * MEGABYTE);
    }

    @Test
    void openFilesAreBoundedAndIdlePartitionsKeepNone() {
        rig.settings.put("storage.open.files", "10");
        rig.start();
        rig.openPartitions(100).forEach(log -> log.append(Batches.at(1)));
        rig.simulation.runFor(2000);
        assertThat(rig.metric("weir_segment_written_bytes_total"))
                .isEqualTo(100 * Batches.at(1).readableBytes());
        assertThat(rig.disk.openFiles()).as("with the journal's").isEqualTo(11);

        rig.simulation.runFor(65_000);
        long operations = rig.disk.operations();
        rig.simulation.runFor(65_000);

        assertThat(rig.disk.openFiles()).isOne();
        assertThat(rig.disk.operations()).as("an idle store writes nothing").isEqualTo(operations);
    }

    @Test
    void aNearlyFullDiskKeepsRoomForTheBrokersOwnRecordsAndResumesByItself() {
        rig.disk.setCapacity(12L * MEGABYTE);
        rig.topicSettings.put("internal.segment.bytes", "" + MEGABYTE);
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        while (!rig.store.nearlyFull()) {
            log.fill(1, 50_000);
        }
        rig.open(EVENTS).fill(100, 5000);
        rig.checkpoint();
        assertThat(rig.halts).isEmpty();
        assertThat(rig.store.nearlyFull()).isTrue();
        assertThat(rig.store.space().usableBytes()).isBetween((long) MEGABYTE, 3L * MEGABYTE);

        log.await(opened -> opened.advanceStartOffset(opened.endOffset() / 2));

        rig.simulation.runUntil(() -> !rig.store.nearlyFull());
    }
}
