package dev.weir.broker.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SimulatedDiskTest {
    private static final Path FILE = Path.of("/file");

    @Test
    void aPowerLossDropsTearsOrKeepsWhatWasNotSynced() throws IOException {
        Set<String> outcomes = new HashSet<>();
        for (int seed = 0; seed < 100; seed++) {
            SimulatedDisk disk = new SimulatedDisk();
            disk.replace(FILE, filled(1024, 1));
            disk.open(FILE).write(ByteBuffer.wrap(filled(1024, 2)), 0);
            disk.create(Path.of("/new")).sync();
            disk.losePower(seed);
            byte[] left = disk.read(FILE);
            outcomes.add("sectors " + left[0] + left[512]);
            outcomes.add("name " + disk.exists(Path.of("/new")));
        }
        assertThat(outcomes)
                .containsExactlyInAnyOrder(
                        "sectors 11", "sectors 12", "sectors 21", "sectors 22", "name true", "name false");
    }

    @Test
    void aReplacementThatIsCutShortLeavesTheOldOrTheNew() throws IOException {
        for (int seed = 0; seed < 200; seed++) {
            SimulatedDisk disk = new SimulatedDisk();
            disk.replace(FILE, filled(2000, 1));
            disk.crashAfter(seed % 6);
            assertThatIOException().isThrownBy(() -> disk.replace(FILE, filled(3000, 2)));
            disk.losePower(seed);
            assertThat(disk.read(FILE)).isIn(filled(2000, 1), filled(3000, 2));
        }
    }

    @Test
    void aKillKeepsWritesAndEndsTheProcess() throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        Disk process = disk.forProcess();
        DiskFile file = process.create(FILE);
        file.write(ByteBuffer.wrap(filled(10, 1)), 0);
        assertThat(process.tryLock(FILE)).isNotNull();
        String bootId = disk.bootId();

        disk.killProcess();

        assertThat(disk.read(FILE)).isEqualTo(filled(10, 1));
        assertThat(disk.bootId()).isEqualTo(bootId);
        assertThat(disk.tryLock(FILE)).isNotNull();
        assertThatIOException().isThrownBy(file::sync);
        assertThatIOException().isThrownBy(() -> process.delete(FILE));
    }

    private static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }
}
