package dev.weir.broker.log;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.log.segment.BatchCursor;
import dev.weir.broker.log.segment.SegmentFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jboss.logging.Logger;

/**
 * Brings logs' folders back to what the checkpoint synced, during recovery. A file that has less than that is damage:
 * it is reported, and left as it is until a checkpoint has recorded the loss.
 */
final class FolderRepair {
    private static final Logger LOG = Logger.getLogger(FolderRepair.class);
    private static final int MISSING = -1;

    private final Disk disk;
    private final List<FileWorkers.Change> afterCheckpoint = new ArrayList<>();

    FolderRepair(Disk disk) {
        this.disk = disk;
    }

    /** @param names what is in the log's folder */
    void repair(RecoveredLog log, List<String> names) throws IOException {
        Set<String> present = new HashSet<>(names);
        for (Segment segment : List.copyOf(log.state.segments)) {
            Segment.Extent synced = log.inFiles.get(segment.baseOffset);
            if (synced != null) {
                String name = SegmentFile.nameOf(segment.baseOffset);
                long fileBytes =
                        present.contains(name) ? disk.size(log.folder.path().resolve(name)) : MISSING;
                if (fileBytes < synced.sizeBytes()) {
                    recordLoss(log, segment, synced, (int) fileBytes);
                } else {
                    trim(log, segment, synced, fileBytes);
                }
            }
        }
        Set<Long> unsynced = new TreeSet<>();
        for (String name : names) {
            long baseOffset = SegmentFile.baseOffsetOf(name);
            if (baseOffset >= 0 && !log.inFiles.containsKey(baseOffset)) {
                unsynced.add(baseOffset);
            }
        }
        for (long baseOffset : unsynced) {
            discard(log, baseOffset);
        }
    }

    void finishAfterCheckpoint() throws IOException {
        for (FileWorkers.Change change : afterCheckpoint) {
            change.run();
        }
    }

    private static void trim(RecoveredLog log, Segment segment, Segment.Extent synced, long fileBytes)
            throws IOException {
        boolean toRefill = segment.sizeBytes > synced.sizeBytes();
        boolean mayBeCut = log.rewound && segment.baseOffset == log.inFiles.lastKey();
        if (toRefill || mayBeCut || fileBytes > synced.sizeBytes()) {
            SegmentFile file = log.folder.segment(segment.baseOffset, synced.maxTimestamp());
            file.truncate(synced.sizeBytes(), synced.endOffset(), synced.maxTimestamp(), mayBeCut || !toRefill);
            segment.adopt(file);
        }
    }

    /** Keeps the whole batches that are left, and gives those that the journal holds a segment of their own. */
    private void recordLoss(RecoveredLog log, Segment segment, Segment.Extent synced, int fileBytes)
            throws IOException {
        SegmentFile file = segment.file(log.folder);
        Segment.Extent left = wholeBatches(file, segment.baseOffset, fileBytes);
        LOG.errorf(
                "%s is damaged: %s %s, so offsets %d to %d are lost from this replica",
                log.state.replica,
                file.path(),
                fileBytes == MISSING ? "is missing" : "has " + fileBytes + " of its " + synced.sizeBytes() + " bytes",
                left.endOffset(),
                synced.endOffset() - 1);
        List<Segment> segments = log.state.segments;
        int index = segments.indexOf(segment);
        if (segment.sizeBytes > synced.sizeBytes()) {
            Segment rest = new Segment(synced.endOffset(), segment.createdMs);
            rest.lastAppendMs = segment.lastAppendMs;
            rest.setExtent(new Segment.Extent(
                    segment.sizeBytes - synced.sizeBytes(), segment.endOffset, segment.maxTimestamp));
            segments.add(index + 1, rest);
        }
        if (left.sizeBytes() > 0) {
            segment.setExtent(left);
            afterCheckpoint.add(() -> file.truncate(left.sizeBytes(), left.endOffset(), left.maxTimestamp(), true));
        } else {
            segments.remove(index);
            afterCheckpoint.add(() -> discard(log, segment.baseOffset));
        }
        log.state.renumberPositions();
        log.state.markLost(left.endOffset());
        log.changed = true;
    }

    private static Segment.Extent wholeBatches(SegmentFile file, long baseOffset, int fileBytes) throws IOException {
        if (fileBytes <= 0) {
            return new Segment.Extent(0, baseOffset, -1);
        }
        try (BatchCursor batch = file.cursor(fileBytes)) {
            long endOffset = baseOffset;
            long maxTimestamp = -1;
            for (; batch.looksLikeBatch(); batch.next()) {
                endOffset = batch.lastOffset() + 1;
                maxTimestamp = Math.max(maxTimestamp, batch.maxTimestamp());
            }
            return new Segment.Extent(batch.position(), endOffset, maxTimestamp);
        }
    }

    /** In a damaged log, a file that is not expected may be one that somebody has put back, so it is only renamed. */
    private void discard(RecoveredLog log, long baseOffset) throws IOException {
        SegmentFile file = log.folder.segment(baseOffset, -1);
        if (log.state.damaged
                && log.state.segments.stream().noneMatch(segment -> segment.baseOffset == baseOffset)
                && log.folder.exists()
                && disk.exists(file.path())) {
            Path aside = file.path().resolveSibling(SegmentFile.nameOf(baseOffset) + ".aside");
            disk.rename(file.path(), aside);
            LOG.warnf("%s is not part of the log, and is set aside as %s", file.path(), aside.getFileName());
        }
        file.delete();
    }
}
