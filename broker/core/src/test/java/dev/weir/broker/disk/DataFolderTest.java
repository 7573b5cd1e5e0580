package dev.weir.broker.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.config.Durability;
import dev.weir.broker.runtime.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataFolderTest {
    private static final Path PATH = Path.of("/var/data/broker-3");
    private static final Path STAMP = PATH.resolve("weir.properties");

    private final SimulatedDisk disk = new SimulatedDisk();
    private final RandomGenerator random = new SplittableRandom(1);

    private DataFolder open() {
        return DataFolder.open(disk, PATH, 3, random);
    }

    @Test
    void remembersWhoseItIsThroughAPowerLoss() throws IOException {
        disk.createDirectories(PATH.resolve("lost+found"));
        DataFolder first = open();
        assertThat(first.clusterId()).isNull();
        assertThat(first.lastIncarnation()).isZero();
        assertThat(first.keptEverything()).isFalse();
        first.stamp("odd = id\n", 41, Durability.FSYNC);

        disk.losePower(1);

        DataFolder second = open();
        assertThat(second.diskId()).isEqualTo(first.diskId());
        assertThat(second.clusterId()).isEqualTo("odd = id\n");
        assertThat(second.lastIncarnation()).isEqualTo(41);
    }

    @ParameterizedTest
    @CsvSource({
        "FSYNC, false, true, true",
        "REPLICATED, false, true, false",
        "REPLICATED, false, false, true",
        "REPLICATED, true, true, true"
    })
    void knowsWhetherTheLastRunKeptEverything(Durability durability, boolean cleanStop, boolean reboot, boolean kept)
            throws IOException {
        DataFolder folder = open();
        folder.stamp("cluster", 1, durability);
        if (cleanStop) {
            folder.markCleanStop();
        }
        if (reboot) {
            disk.losePower(1);
        } else {
            disk.killProcess();
        }
        assertThat(open().keptEverything()).isEqualTo(kept);
    }

    @Test
    void aRunThatNeverServedCannotVouchForTheOneBefore() throws IOException {
        open().stamp("cluster", 1, Durability.REPLICATED);
        disk.losePower(1);
        try (DataFolder neverServed = open()) {
            neverServed.markCleanStop();
        }
        assertThat(open().keptEverything()).isFalse();
    }

    @Test
    void refusesAFolderInUse() throws IOException {
        try (DataFolder _ = open()) {
            assertRefused("is in use by another broker");
        }
        open().close();
    }

    @Test
    void refusesAnotherBrokersFolderAndLeavesItUnlocked() throws IOException {
        DataFolder.open(disk, PATH, 4, random).close();
        assertRefused("belongs to broker 4, but broker.id is 3");
        DataFolder.open(disk, PATH, 4, random).close();
    }

    @Test
    void refusesAnotherCluster() throws IOException {
        DataFolder folder = open();
        folder.stamp("one", 1, Durability.FSYNC);
        assertThatThrownBy(() -> folder.stamp("two", 2, Durability.FSYNC))
                .hasMessageContaining("belongs to cluster one");
    }

    @Test
    void refusesKafkasDataWithoutTouchingIt() throws IOException {
        disk.createDirectories(PATH);
        disk.replace(PATH.resolve("meta.properties"), new byte[0]);
        assertRefused("holds Apache Kafka's data");
        assertThat(disk.list(PATH)).containsExactly("meta.properties");
    }

    @Test
    void refusesAStampThatIsNewerDamagedOrGone() throws IOException {
        open().close();
        disk.replace(STAMP, "format=2".getBytes(UTF_8));
        assertRefused("has format 2, but this Weir reads up to 1");
        disk.replace(STAMP, "format=1".getBytes(UTF_8));
        assertRefused("damaged weir.properties: broker.id is missing");
        disk.delete(STAMP);
        disk.createDirectories(PATH.resolve("journal"));
        assertRefused("holds a journal but no weir.properties");
    }

    private void assertRefused(String reason) {
        assertThatThrownBy(this::open)
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(PATH.toString(), reason)
                .hasMessageNotContaining("\n");
    }
}
