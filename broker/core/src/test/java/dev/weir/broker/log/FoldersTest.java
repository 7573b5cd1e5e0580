package dev.weir.broker.log;

import static dev.weir.broker.log.StoreRig.JOURNAL;
import static dev.weir.broker.log.StoreRig.ORDERS;
import static dev.weir.broker.log.StoreRig.ROOT;
import static dev.weir.broker.log.StoreRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.ReplicaId;
import dev.weir.protocol.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FoldersTest {
    private static final ReplicaId NEW_ORDERS = new ReplicaId("orders", new UUID(9, 9), 0, 1);

    private final StoreRig rig = new StoreRig(1);

    @BeforeEach
    void start() {
        rig.start();
    }

    @Test
    void aDeletionVoidsPendingWritesAndNoRestartUndoesIt() throws IOException {
        StoreRig.Log log = rig.open(ORDERS);
        log.fill(5, 100);
        rig.checkpoint();
        log.append(Batches.at(1));

        rig.simulation.await(rig.store.delete(ORDERS));
        rig.simulation.runFor(3000);

        assertThat(rig.disk.exists(log.folder())).isFalse();
        assertRefused(ErrorCode.NOT_LEADER_OR_FOLLOWER, () -> log.read(0, 5, 1000, true));
        rig.losePower();
        rig.start();
        assertThat(rig.store.recovered()).isEmpty();
        assertThat(rig.namesIn(ROOT, "-0")).isEmpty();
    }

    @Test
    void aDeletionHitsOnlyTheGenerationThatItNames() throws IOException {
        rig.open(ORDERS).fill(5, 100);

        rig.simulation.await(rig.store.delete(new ReplicaId("orders", ORDERS.topicId(), 0, 0)));

        rig.restartCleanly();
        assertThat(rig.open(ORDERS).baseOffsets()).hasSize(5);
    }

    @Test
    void anotherTopicsFolderIsSetAsideUntilItsDeletionIsOrdered() throws IOException {
        rig.open(ORDERS).fill(5, 100);
        rig.restartCleanly();

        StoreRig.Log log = rig.open(NEW_ORDERS);
        log.fill(2, 100);
        rig.restartCleanly();

        Path aside = ROOT.resolve("orders-0.1.aside");
        assertThat(Batches.parse(rig.disk.read(log.file(0, ".log")))).hasSize(2);
        assertThat(Batches.parse(rig.disk.read(aside.resolve("00000000000000000000.log"))))
                .hasSize(5);
        assertThat(rig.store.recovered()).containsExactlyInAnyOrder(ORDERS, NEW_ORDERS);

        rig.simulation.await(rig.store.delete(ORDERS));
        assertThat(rig.disk.exists(aside)).isFalse();
        assertThat(rig.open(NEW_ORDERS).baseOffsets()).hasSize(2);
    }

    @Test
    void aFolderOfUnknownOriginIsSetAsideAndNeverDeleted() throws IOException {
        Path stray = ROOT.resolve("orders-0/00000000000000000000.log");
        rig.disk.createDirectories(stray.getParent());
        rig.disk.replace(stray, new byte[] {1});

        rig.open(ORDERS).fill(1, 10);
        rig.restartCleanly();
        rig.simulation.await(rig.store.delete(ORDERS));

        assertThat(rig.disk.read(ROOT.resolve("orders-0.1.aside").resolve(stray.getFileName())))
                .containsExactly(1);
    }

    @Test
    void emptyLogsAreRememberedAndTakeNoFolder() throws IOException {
        rig.openPartitions(5000);
        rig.simulation.runFor(100);
        rig.losePower();
        rig.start();
        rig.restartCleanly();

        assertThat(rig.store.recovered()).hasSize(5000);
        assertThat(rig.disk.list(ROOT)).containsExactly(".lock", "journal", "weir.properties");
    }

    @Test
    void theSnapshotStaysInProportionToWhatIsAlive() throws IOException {
        for (int round = 0; round < 12; round++) {
            rig.openPartitions(500).forEach(log -> log.append(Batches.at(1)));
            rig.checkpoint();
        }
        rig.restartCleanly();

        assertThat(rig.store.recovered()).hasSize(500);
        List<String> snapshots = rig.namesIn(JOURNAL, ".snapshot");
        assertThat(snapshots).hasSize(1);
        assertThat(rig.disk.size(JOURNAL.resolve(snapshots.getFirst()))).isLessThan(5 * 500 * 160);
    }
}
