package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Orders of events that are too rare for random crashes to find. */
class OrderingTest {
    @Test
    void nothingReachesASegmentBeforeTheJournalHasSyncedIt() throws IOException {
        StoreRig rig = new StoreRig(1);
        rig.start();
        rig.journal.hold();
        StoreRig.Log log = rig.open(ORDERS);

        log.append(Batches.ofSize(700_000, 1));
        rig.simulation.runFor(5000);

        assertThat(rig.disk.exists(log.folder())).isFalse();
    }

    @Test
    void aCheckpointWaitsForTheEntryThatVoidedItsWrites() {
        StoreRig rig = new StoreRig(1);
        rig.start();
        rig.journal.hold();
        rig.open(ORDERS).append(Batches.at(1));
        rig.simulation.runFor(31_000);
        // The checkpoint has noted the batch, and is waiting to write it.
        rig.store.delete(ORDERS);
        rig.simulation.runFor(1);

        rig.journal.releaseWaiting();
        rig.simulation.runFor(1000);
        rig.losePower();
        rig.start();

        assertThat(rig.store.damaged()).isEmpty();
        assertThat(rig.open(ORDERS).baseOffsets()).containsExactly(0L);
    }

    @Test
    void recoverySyncsATruncationBeforeItActsOnIt() throws IOException {
        for (int seed = 0; seed < 120; seed++) {
            StoreRig rig = new StoreRig(seed);
            rig.start();
            rig.open(ORDERS).fill(10, 100);
            rig.restartCleanly();
            rig.disk.failSyncs(path -> path.toString().endsWith(".journal"));
            rig.open(ORDERS).get(log -> log.truncateTo(4));
            rig.simulation.runUntil(rig.platform::isDead);
            rig.disk.failSyncs(path -> false);
            rig.kill();

            rig.startsWithin(seed % 15);
            rig.losePower();
            rig.start();

            assertThat(rig.store.damaged()).as("seed %d", seed).isEmpty();
            assertThat(rig.open(ORDERS).baseOffsets().size()).isIn(4, 10);
        }
    }

    @Test
    void anIndexEntryFromBeforeATruncationNeverComesBack() throws IOException {
        for (int seed = 0; seed < 40; seed++) {
            StoreRig rig = new StoreRig(seed);
            rig.start();
            rig.open(ORDERS).fill(40, 1000);
            rig.restartCleanly();
            rig.disk.syncEverything();
            StoreRig.Log log = rig.open(ORDERS);
            rig.disk.crashAfter(seed % 20);
            var truncated = log.get(opened -> opened.truncateTo(20));
            rig.simulation.runUntil(() -> truncated.isComplete() || rig.disk.hasCrashed());
            rig.losePower();
            rig.start();

            // The old entry for offset 31 would pass its check, and hide the later timestamp at offset 20.
            log = rig.open(ORDERS);
            log.await(opened -> opened.truncateTo(20));
            log.append(Batches.ofSize(1000, 500));
            log.fill(19, 1000);

            assertThat(log.await(opened -> opened.findByTime(100, 40)).offset())
                    .as("seed %d", seed)
                    .isEqualTo(20);
        }
    }
}
