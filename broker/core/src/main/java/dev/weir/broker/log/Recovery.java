package dev.weir.broker.log;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.log.journal.Checkpoint;
import dev.weir.broker.log.journal.CheckpointFiles;
import dev.weir.broker.log.journal.JournalFiles;
import dev.weir.broker.log.journal.JournalMark;
import dev.weir.broker.log.journal.JournalReader;
import dev.weir.broker.log.memory.ChunkPool;
import dev.weir.broker.log.segment.LogFolders;
import dev.weir.broker.log.segment.SegmentWriter;
import dev.weir.broker.runtime.Platform;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/**
 * Start-up, on the thread that opens the store. It reads the whole journal before it changes any file, and ends with a
 * checkpoint, so it can be cut short anywhere and begun again. It never reads an undamaged segment.
 */
final class Recovery {
    private static final Logger LOG = Logger.getLogger(Recovery.class);

    /** Each run numbers its frames from a multiple of this, far above any that the last run can have used. */
    private static final long SEQUENCES_PER_RUN = 1L << 40;

    private final Platform platform;
    private final Disk disk;
    private final Path journalFolder;
    private final LogFolders folders;
    private final CheckpointFiles checkpointFiles;
    private final FolderRepair repair;
    private final ByteBuf changes = Unpooled.buffer();
    private long lastSequence;

    Recovery(Platform platform, Disk disk, Path journalFolder, LogFolders folders, CheckpointFiles checkpointFiles) {
        this.platform = platform;
        this.disk = disk;
        this.journalFolder = journalFolder;
        this.folders = folders;
        this.checkpointFiles = checkpointFiles;
        this.repair = new FolderRepair(disk);
    }

    /** Brings every log's files up to the end of the journal, and syncs them. */
    Collection<RecoveredLog> recoverLogs(ChunkPool pool, int scratchBytes) throws IOException {
        long startMs = platform.clock().monotonicMillis();
        Map<String, LogFolders.Found> found = folders.findAll();
        CheckpointFiles.Saved saved = checkpointFiles.load(!found.isEmpty());
        if (saved == null) {
            return List.of();
        }
        lastSequence = saved.checkpoint().replayFrom().sequence();
        Replay replay = new Replay(folders, saved.states());
        JournalReader journal = new JournalReader(disk, journalFolder, saved.checkpoint());
        if (!saved.checkpoint().last()) {
            lastSequence = journal.verify(replay);
        }
        repairFolders(replay, found);
        if (replay.entries() > 0) {
            Refill refill = new Refill(replay, pool, new SegmentWriter(scratchBytes));
            journal.reread(refill);
            refill.finish();
            folders.markRootUnsynced();
        }
        noteChanges(replay);
        folders.syncChanges();
        if (replay.entries() > 0) {
            LOG.infof(
                    "Replayed %d journal entries in %d ms",
                    replay.entries(), platform.clock().monotonicMillis() - startMs);
        }
        return replay.logs.values();
    }

    /** Saves what was recovered, which frees the whole journal, and returns where this run's frames begin. */
    JournalMark beginRun(JournalFiles journalFiles) throws IOException {
        long sequence = (lastSequence / SEQUENCES_PER_RUN + 2) * SEQUENCES_PER_RUN;
        JournalMark start = new JournalMark(platform.random().nextLong(), sequence, journalFiles.oldestLiveFile(), 0);
        checkpointFiles.save(new Checkpoint(checkpointFiles.lastNumber() + 1, start, false), changes);
        journalFiles.releaseBefore(start.file());
        repair.finishAfterCheckpoint();
        return start;
    }

    private void repairFolders(Replay replay, Map<String, LogFolders.Found> found) throws IOException {
        for (RecoveredLog log : replay.deleted) {
            adopt(log, found);
            log.folder.remove();
        }
        for (RecoveredLog log : replay.logs.values()) {
            repair.repair(log, found.isEmpty() ? List.of() : adopt(log, found));
        }
        for (LogFolders.Found unknown : found.values()) {
            LOG.warnf("%s belongs to no replica that this broker knows, and is left as it is", unknown.path());
        }
    }

    /** Gives the log its folder, if it has one, and returns the names in that. */
    private static List<String> adopt(RecoveredLog log, Map<String, LogFolders.Found> unclaimed) {
        LogFolders.Found own = unclaimed.remove(log.folder.stamp());
        if (own == null) {
            return List.of();
        }
        log.folder.adopt(own.path());
        return own.names();
    }

    private void noteChanges(Replay replay) {
        for (RecoveredLog log : replay.deleted) {
            CheckpointFiles.addChange(changes, log.state.logId, Unpooled.EMPTY_BUFFER);
        }
        for (RecoveredLog log : replay.logs.values()) {
            if (log.changed) {
                CheckpointFiles.addChange(changes, log.state.logId, log.state.toBytes());
                // The last run may have changed names in it, and been killed before it synced them.
                log.folder.markUnsynced();
            }
        }
    }
}
