package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.EVENTS;
import static dev.weir.broker.log.StoreRig.JOURNAL;
import static dev.weir.broker.log.StoreRig.ORDERS;
import static dev.weir.broker.log.StoreRig.ROOT;
import static dev.weir.broker.log.StoreRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.runtime.StartupException;
import dev.weir.protocol.ErrorCode;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage is reported and never trimmed silently; only a torn end is. */
class DamageTest {
    private static final int BLOCK = DiskFile.BLOCK_BYTES;
    private static final int IN_FRAME_HEADER = 20;
    private static final int IN_ENTRY_HEADER = 70;
    private static final int IN_RECORDS = 400;
    private static final Path FIRST_JOURNAL_FILE = JOURNAL.resolve("0.journal");

    private final StoreRig rig = new StoreRig(1);

    /** Leaves a frame for the creation, then one for each of offsets 0 to 2, in the first blocks of the journal. */
    private void writeThreeFrames() {
        // Without a spare file to move on to, the journal stays in its first.
        rig.disk.failWrites(path -> path.endsWith("1.journal"));
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        rig.simulation.runFor(10);
        for (int frame = 0; frame < 3; frame++) {
            log.fill(1, 1000);
        }
    }

    private StoreRig.Log writeThreeSegments() throws IOException {
        rig.topicSettings.put("internal.segment.bytes", "11000");
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        log.fill(30, 1000);
        rig.open(EVENTS).fill(1, 10);
        rig.checkpoint();
        assertThat(rig.namesIn(log.folder(), ".log")).hasSize(3);
        return log;
    }

    @ParameterizedTest
    @ValueSource(ints = {IN_FRAME_HEADER, IN_ENTRY_HEADER, IN_RECORDS})
    void aTornEndIsTrimmed(int within) throws IOException {
        writeThreeFrames();
        rig.kill();
        rig.disk.flipByte(FIRST_JOURNAL_FILE, 3L * BLOCK + within);

        rig.start();

        assertThat(rig.store.damaged()).isEmpty();
        assertThat(rig.open(ORDERS).baseOffsets()).containsExactly(0L, 1L);
    }

    @ParameterizedTest
    @ValueSource(ints = {IN_FRAME_HEADER, IN_ENTRY_HEADER})
    void aBadFrameBeforeTheSyncedMarkRefusesStartUp(int within) throws IOException {
        writeThreeFrames();
        rig.kill();
        rig.disk.flipByte(FIRST_JOURNAL_FILE, 2L * BLOCK + within);

        assertStartRefused(FIRST_JOURNAL_FILE + " is damaged at byte 8192");

        rig.disk.flipByte(FIRST_JOURNAL_FILE, 2L * BLOCK + within);
        rig.start();
        assertThat(rig.open(ORDERS).baseOffsets()).containsExactly(0L, 1L, 2L);
    }

    @Test
    void afterALullEvenTheLastFrameIsBeforeTheSyncedMark() throws IOException {
        writeThreeFrames();
        rig.simulation.runFor(600);
        rig.kill();
        rig.disk.flipByte(FIRST_JOURNAL_FILE, 3L * BLOCK + IN_FRAME_HEADER);

        assertStartRefused("is damaged at byte 12288");
    }

    @Test
    void aJournalFileThatIsCutShortOrGoneRefusesStartUp() throws IOException {
        rig.start();
        for (int frame = 0; frame < 30; frame++) {
            rig.open(ORDERS).fill(1, 1000);
        }
        rig.kill();

        rig.cutFile(FIRST_JOURNAL_FILE, 0);
        assertStartRefused("0.journal is damaged at byte 0");
        rig.disk.delete(FIRST_JOURNAL_FILE);
        assertStartRefused("0.journal is missing");
    }

    @Test
    void badRecordsInTheJournalDamageTheirReplicaAlone() throws IOException {
        writeThreeFrames();
        rig.open(EVENTS).fill(1, 10);
        rig.kill();
        rig.disk.flipByte(FIRST_JOURNAL_FILE, 2L * BLOCK + IN_RECORDS);

        rig.start();

        assertThat(rig.store.damaged()).containsExactly(ORDERS);
        StoreRig.Log log = rig.open(ORDERS);
        assertThat(log.get(PartitionLog::intactEndOffset)).isOne();
        assertThat(Batches.baseOffsets(log.read(2, 3, 10_000, true))).containsExactly(2L);
        assertThat(rig.open(EVENTS).baseOffsets()).containsExactly(0L);
    }

    @Test
    void aMissingSegmentLeavesAHoleThatIsRememberedUntilItIsHealed() throws IOException {
        StoreRig.Log log = writeThreeSegments();
        byte[] whole = log.readAll();
        byte[] fromHole = Arrays.copyOfRange(whole, whole.length / 3, whole.length);
        rig.kill();
        rig.disk.delete(log.file(10, ".log"));
        rig.start();
        rig.losePower();
        rig.start();

        log = rig.open(ORDERS);
        assertThat(rig.store.damaged()).containsExactly(ORDERS);
        assertThat(log.get(PartitionLog::intactEndOffset)).isEqualTo(10);
        assertThat(log.baseOffsets()).hasSize(20).contains(9L, 20L, 29L);

        log.await(opened -> opened.truncateTo(opened.intactEndOffset()));
        log.run(opened -> opened.appendAsFollower(Unpooled.wrappedBuffer(fromHole)));
        assertThat(rig.store.damaged()).containsExactly(ORDERS);
        log.run(PartitionLog::markWhole);
        log.awaitDurable();
        rig.losePower();
        rig.start();

        assertThat(rig.store.damaged()).isEmpty();
        assertThat(rig.open(ORDERS).readAll()).isEqualTo(whole);
    }

    @Test
    void aShortSegmentKeepsItsWholeBatchesAndThoseInTheJournalHoweverOftenRecoveryIsCutShort() throws IOException {
        rig.start();
        StoreRig.Log log = rig.open(ORDERS);
        log.fill(10, 1000);
        rig.checkpoint();
        log.fill(20, 1000);
        rig.kill();
        rig.cutFile(log.file(0, ".log"), 2500);

        for (int operations = 0; !rig.startsWithin(operations); operations++) {
            rig.losePower();
        }

        assertThat(rig.store.damaged()).containsExactly(ORDERS);
        log = rig.open(ORDERS);
        assertThat(log.get(PartitionLog::intactEndOffset)).isEqualTo(2);
        assertThat(log.baseOffsets()).hasSize(22).startsWith(0L, 1L, 10L).endsWith(29L);
    }

    @Test
    void aMissingFolderIsDamageAndItsOffsetsAreNotGivenOutAgain() throws IOException {
        StoreRig.Log log = writeThreeSegments();
        rig.kill();
        rig.disk.rename(log.folder(), ROOT.resolve("elsewhere"));

        rig.start();

        assertThat(rig.store.damaged()).containsExactly(ORDERS);
        log = rig.open(ORDERS);
        assertThat(log.get(PartitionLog::intactEndOffset)).isZero();
        log.fill(1, 10);
        assertThat(log.baseOffsets()).containsExactly(30L);
        rig.restartCleanly();
        assertThat(rig.open(ORDERS).baseOffsets()).containsExactly(30L);
    }

    @Test
    void aSegmentThatIsPutBackIsNotDeleted() throws IOException {
        StoreRig.Log log = writeThreeSegments();
        rig.kill();
        rig.disk.rename(log.file(10, ".log"), ROOT.resolve("kept"));
        rig.start();
        rig.kill();
        rig.disk.rename(ROOT.resolve("kept"), log.file(10, ".log"));

        rig.start();

        assertThat(Batches.baseOffsets(rig.disk.read(log.file(10, ".log.aside"))))
                .hasSize(10);
    }

    @Test
    void damageThatAReadMeetsIsAnErrorAndIsRemembered() throws IOException {
        StoreRig.Log written = writeThreeSegments();
        rig.restartCleanly();
        rig.disk.flipByte(written.file(10, ".log"), 16);
        StoreRig.Log log = rig.open(ORDERS);

        assertRefused(ErrorCode.KAFKA_STORAGE_ERROR, () -> log.read(15, 30, 10_000, true));

        rig.restartCleanly();
        assertThat(rig.store.damaged()).containsExactly(ORDERS);
        StoreRig.Log healing = rig.open(ORDERS);
        healing.await(opened -> opened.truncateTo(opened.intactEndOffset()));
        assertThat(healing.baseOffsets()).hasSize(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"checkpoint", "1.snapshot"})
    void aDamagedOrMissingCheckpointRefusesStartUp(String name) throws IOException {
        writeThreeSegments();
        rig.kill();

        rig.disk.flipByte(JOURNAL.resolve(name), 30);
        assertStartRefused(name + " is damaged");
        rig.disk.delete(JOURNAL.resolve(name));
        assertStartRefused(name + " is missing");
    }

    @Test
    void aNewerFormatIsRefusedByName() throws IOException {
        rig.start();
        rig.stop();
        ByteBuffer newer = ByteBuffer.allocate(12).putInt(2).putInt(0);
        CRC32C checksum = new CRC32C();
        checksum.update(newer.array(), 0, 8);
        rig.disk.replace(
                JOURNAL.resolve("checkpoint"),
                newer.putInt((int) checksum.getValue()).array());

        assertStartRefused("has format 2, but this Weir reads up to 1");
    }

    private void assertStartRefused(String reason) {
        assertThatThrownBy(rig::start).isInstanceOf(StartupException.class).hasMessageContaining(reason);
        rig.kill();
    }
}
