package dev.weir.broker.disk;

import static dev.weir.broker.disk.DiskFile.BLOCK_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulated disk has to behave like the real one, or simulations prove nothing. */
@ParameterizedClass
@ValueSource(strings = {"direct", "cached", "simulated"})
class DiskContractTest {
    private final Disk disk;
    private Path folder;
    private Path file;

    DiskContractTest(String kind) {
        disk = kind.equals("simulated") ? new SimulatedDisk() : new LocalDisk(kind.equals("direct"));
    }

    @BeforeEach
    void createFolder(@TempDir Path temporary) throws IOException {
        folder = temporary.resolve("a/b");
        file = folder.resolve("file");
        disk.createDirectories(folder);
    }

    @Test
    void mixesBlockWritesWithRaggedOnes() throws IOException {
        byte[] content = new byte[3 * BLOCK_BYTES + 17];
        new SplittableRandom(1).nextBytes(content);
        ByteBuffer blocks = ByteBuffer.allocateDirect(3 * BLOCK_BYTES).alignedSlice(BLOCK_BYTES);
        try (DiskFile open = disk.create(file)) {
            open.write(ByteBuffer.wrap(content, 0, BLOCK_BYTES), 0);
            open.writeBlocks(blocks.put(content, BLOCK_BYTES, 2 * BLOCK_BYTES).flip(), BLOCK_BYTES);
            open.write(ByteBuffer.wrap(content, 3 * BLOCK_BYTES, 17), 3L * BLOCK_BYTES);
            open.load(100, 1 << 20);
            open.sync();
            open.unload(0, content.length);

            assertThat(open.readBlocks(blocks.clear(), 2L * BLOCK_BYTES)).isEqualTo(BLOCK_BYTES + 17);
            assertThat(blocks.flip()).isEqualTo(ByteBuffer.wrap(content, 2 * BLOCK_BYTES, BLOCK_BYTES + 17));

            ByteBuffer end = ByteBuffer.allocate(100);
            assertThat(open.read(end, content.length - 30)).isEqualTo(30);
            assertThat(open.read(end, content.length + 5)).isZero();
            assertThat(disk.read(file)).isEqualTo(content);

            open.truncate(5000);
            open.truncate(9000);
            assertThat(open.size()).isEqualTo(5000).isEqualTo(disk.size(file));
        }
        assertThat(disk.read(file)).isEqualTo(Arrays.copyOf(content, 5000));
    }

    @Test
    void replacesAFileWhole() throws IOException {
        assertThat(disk.read(file)).isNull();
        disk.replace(file, new byte[] {1, 2, 3});
        disk.replace(file, new byte[] {4});

        assertThat(disk.read(file)).containsExactly(4);
        assertThat(disk.list(folder)).containsExactly("file");
    }

    @Test
    void keepsADeletedFileReadableWhileItIsOpen() throws IOException {
        disk.replace(file, new byte[] {7});
        try (DiskFile open = disk.open(file)) {
            disk.delete(file);
            disk.delete(file);

            assertThat(disk.exists(file)).isFalse();
            assertThat(open.read(ByteBuffer.allocate(1), 0)).isOne();
        }
    }

    @Test
    void failsAsFilesDoes() throws IOException {
        disk.createPrivate(file).close();
        disk.link(file, folder.resolve("link"));

        assertThatThrownBy(() -> disk.create(file)).isInstanceOf(FileAlreadyExistsException.class);
        assertThatThrownBy(() -> disk.link(file, folder.resolve("link")))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThatThrownBy(() -> disk.open(folder.resolve("none"))).isInstanceOf(NoSuchFileException.class);
        assertThatThrownBy(() -> disk.list(file)).isInstanceOf(NotDirectoryException.class);
        assertThatThrownBy(() -> disk.delete(folder)).isInstanceOf(DirectoryNotEmptyException.class);
    }

    @Test
    void givesALockToOneHolderAtATime() throws IOException {
        try (Closeable lock = disk.tryLock(file)) {
            assertThat(lock).isNotNull();
            assertThat(disk.tryLock(file)).isNull();
        }
        try (Closeable again = disk.tryLock(file)) {
            assertThat(again).isNotNull();
        }
    }
}
