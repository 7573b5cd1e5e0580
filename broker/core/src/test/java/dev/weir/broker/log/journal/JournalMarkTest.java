package dev.weir.broker.log.journal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.config.Durability;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.log.memory.Chunk;
import dev.weir.broker.log.memory.ChunkPool;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.SimulatedPlatform;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class JournalMarkTest {
    private static final Path FOLDER = Path.of("/journal");
    private static final ReplicaId REPLICA = new ReplicaId("topic", new UUID(1, 1), 0, 0);

    private final SimulatedPlatform platform = new SimulatedPlatform(1, 1);
    private final SimulatedDisk disk = new SimulatedDisk();

    /** A checkpoint takes its mark on another thread, and so also while the journal is moving to its next file. */
    @Test
    void aReplayFromAnyMarkReachesTheEnd() throws IOException {
        disk.createDirectories(FOLDER);
        var files = new JournalFiles(disk, FOLDER, 1 << 20, platform.workers("storage", 1), platform::halt);
        var start = new JournalMark(7, 1, files.oldestLiveFile(), 0);
        var journal = new Journal(platform, files, start, Durability.FSYNC, () -> {});
        Set<JournalMark> marks = new LinkedHashSet<>();
        disk.failSyncs(_ -> {
            marks.add(journal.mark());
            return false;
        });

        Loop loop = platform.loops().getFirst();
        var lane = new Lane(loop, platform, journal, 0, new Chunks(new ChunkPool(platform.allocator(), 1 << 20, 1)));
        for (int entry = 0; entry < 40; entry++) {
            platform.runOn(
                    loop, () -> lane.append(EntryType.STATE, REPLICA, Unpooled.wrappedBuffer(new byte[8]), 0, 8));
            platform.simulation().runFor(100);
        }

        assertThat(marks.stream().map(JournalMark::file).distinct()).hasSizeGreaterThan(2);
        for (JournalMark mark : Set.copyOf(marks)) {
            long end = new JournalReader(disk, FOLDER, new Checkpoint(0, mark, false)).verify((_, _) -> {});
            assertThat(end).as("from %s", mark).isEqualTo(journal.mark().sequence());
        }
    }

    private record Chunks(ChunkPool pool) implements Lane.Owner {
        @Override
        public Chunk takeChunk(int minBytes) {
            return pool.take(minBytes);
        }

        @Override
        public void onSealed() {}

        @Override
        public void onCommitted() {}

        @Override
        public void onSynced() {}
    }
}
