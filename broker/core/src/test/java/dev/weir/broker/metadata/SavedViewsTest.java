package dev.weir.broker.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.runtime.StartupException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SavedViewsTest {
    private static final Path FOLDER = Path.of("/data");
    private static final Path FILE = FOLDER.resolve("cluster/view");

    private SimulatedDisk disk = newDisk();

    @Test
    void aPowerLossAtAnyStepLeavesTheLastSavedViewOrTheOneBeingSaved() throws IOException {
        int saves = 8;
        int saved = 0;
        for (int operations = 0; saved < saves; operations++) {
            disk = newDisk();
            SavedViews views = new SavedViews(disk.forProcess(), FOLDER);
            disk.crashAfter(operations);
            try {
                // Views this large make the file be rewritten along the way.
                for (saved = 0; saved < saves; saved++) {
                    views.save(withRevision(withRevision(views.shards(), 0, saved + 1, 600_000), 9, saved + 1, 0));
                }
            } catch (IOException e) {
                assertThat(disk.hasCrashed()).isTrue();
            }
            disk.losePower(operations);

            SavedViews found = new SavedViews(disk, FOLDER);
            assertThat(found.shards().get(0).revision())
                    .isBetween((long) saved, saved + 1L)
                    .isEqualTo(found.shards().get(9).revision());
            found.save(withRevision(found.shards(), 1, 50, 0));
            assertThat(new SavedViews(disk, FOLDER).shards().get(1).revision()).isEqualTo(50);
        }
    }

    @Test
    void onlyTheShardsThatChangedAreWrittenAndTheFileStaysBounded() throws IOException {
        SavedViews views = new SavedViews(disk, FOLDER);
        views.save(withRevision(views.shards(), 0, 1, 100_000));
        long size = disk.size(FILE);

        views.save(withRevision(views.shards(), 1, 1, 0));
        assertThat(disk.size(FILE) - size).isLessThan(100);

        for (int revision = 2; revision < 50; revision++) {
            views.save(withRevision(views.shards(), 0, revision, 100_000));
        }
        assertThat(disk.size(FILE)).isLessThan(1_700_000);
    }

    @Test
    void damageCostsOnlyTheViewsFromThereOn() throws IOException {
        SavedViews views = new SavedViews(disk, FOLDER);
        views.save(withRevision(views.shards(), 0, 1, 0));
        views.save(withRevision(views.shards(), 0, 2, 0));

        disk.flipByte(FILE, disk.size(FILE) - 5);

        assertThat(new SavedViews(disk, FOLDER).shards().getFirst().revision()).isEqualTo(1);
    }

    @Test
    void aNewerFormatIsRefusedByName() throws IOException {
        new SavedViews(disk, FOLDER).save(ShardCopy.NONE_WRITTEN);
        disk.replace(FILE, ByteBuffer.wrap(disk.read(FILE)).putInt(4, 2).array());

        assertThatThrownBy(() -> new SavedViews(disk, FOLDER))
                .isInstanceOf(StartupException.class)
                .hasMessage(FILE + " has format 2, but this Weir reads up to 1");
    }

    private static List<ShardCopy> withRevision(List<ShardCopy> shards, int index, long revision, int paddingBytes) {
        ShardState empty = ShardState.empty("c", new History(revision, List.of()));
        ShardState padded = new ShardState(
                "c",
                empty.history(),
                empty.brokers(),
                empty.topics(),
                List.of(),
                RetiredEpochs.NONE,
                Map.of(0, Map.of("", "x".repeat(paddingBytes))),
                0);
        List<ShardCopy> changed = new ArrayList<>(shards);
        changed.set(index, ShardCopy.UNWRITTEN.read(ShardCodec.encode(padded)));
        return changed;
    }

    private static SimulatedDisk newDisk() {
        SimulatedDisk disk = new SimulatedDisk();
        try {
            disk.createDirectories(FOLDER);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
        disk.syncEverything();
        return disk;
    }
}
