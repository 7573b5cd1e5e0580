package dev.weir.broker.log;

import dev.weir.broker.log.segment.LogFolder;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A log during recovery: its state so far, and which of its bytes come from its files and which from the journal. */
final class RecoveredLog {
    /** Entries before this one are void from this offset on. */
    private record Cut(long entry, long offset) {}

    final LogFolder folder;

    /** By base offset, the part of each segment that the checkpoint synced and that is still the log's. */
    final NavigableMap<Long, Segment.Extent> inFiles = new TreeMap<>();

    LogState state;

    /** Whether it differs from the checkpoint. */
    boolean changed;

    /** Whether the journal replaced its state, as a truncation does. */
    boolean rewound;

    /** Rising in both entry and offset: a cut that a later one goes below says nothing more. */
    private final ArrayDeque<Cut> cuts = new ArrayDeque<>(1);

    RecoveredLog(LogState state, LogFolder folder) {
        this.state = state;
        this.folder = folder;
        state.segments.forEach(segment -> inFiles.put(segment.baseOffset, segment.extent()));
    }

    void replaceState(LogState replacement, long entry) {
        Map<Long, Segment.Extent> before = new HashMap<>(inFiles);
        inFiles.clear();
        for (Segment segment : replacement.segments) {
            Segment.Extent synced = before.get(segment.baseOffset);
            if (synced != null) {
                inFiles.put(segment.baseOffset, segment.sizeBytes < synced.sizeBytes() ? segment.extent() : synced);
            }
        }
        long offset = replacement.segments.isEmpty() ? Long.MIN_VALUE : replacement.segments.getLast().endOffset;
        while (!cuts.isEmpty() && cuts.getLast().offset() >= offset) {
            cuts.removeLast();
        }
        cuts.add(new Cut(entry, offset));
        state = replacement;
        rewound = true;
    }

    /** Whether a later entry voided this one. Ask in the order of the entries. */
    boolean isVoid(long entry, long baseOffset) {
        while (!cuts.isEmpty() && cuts.getFirst().entry() < entry) {
            cuts.removeFirst();
        }
        return !cuts.isEmpty() && baseOffset >= cuts.getFirst().offset();
    }
}
