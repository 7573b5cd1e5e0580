package dev.weir.broker.log;

import dev.weir.broker.log.journal.Entry;
import dev.weir.broker.log.journal.EntryType;
import dev.weir.broker.log.journal.JournalReader;
import dev.weir.broker.log.segment.LogFolders;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The first pass of recovery: applies the journal to the checkpoint's states, and touches no partition's files. */
final class Replay implements JournalReader.Visitor {
    final Map<Entry.Key, RecoveredLog> logs = new LinkedHashMap<>();
    final List<RecoveredLog> deleted = new ArrayList<>();

    /** By their place among the entries, counted from 0. */
    final Set<Long> damagedEntries = new HashSet<>();

    private final LogFolders folders;
    private long entries;

    Replay(LogFolders folders, List<ByteBuf> checkpointed) {
        this.folders = folders;
        checkpointed.forEach(state -> add(LogState.read(state)));
    }

    long entries() {
        return entries;
    }

    @Override
    public void visit(Entry entry, boolean intact) throws IOException {
        RecoveredLog log = logs.get(entry.key());
        if (log == null && entry.type() == EntryType.STATE) {
            log = add(LogState.read(entry.payload()));
            log.folder.claimName();
        } else if (log == null) {
            throw new IOException("The journal has an entry for an unknown replica, " + entry.key());
        }
        log.changed = true;
        apply(entry, log);
        if (!intact) {
            damagedEntries.add(entries);
        }
        entries++;
    }

    private void apply(Entry entry, RecoveredLog log) {
        switch (entry.type()) {
            case STATE -> log.replaceState(LogState.read(entry.payload()), entries);
            case APPEND, APPEND_TO_NEW_SEGMENT ->
                log.state.append(
                        entry.buffer(),
                        entry.payloadPosition(),
                        entry.payloadBytes(),
                        entry.type() == EntryType.APPEND_TO_NEW_SEGMENT,
                        entry.wallMs());
            case START -> {
                ByteBuf offsets = entry.payload();
                for (Segment dropped : log.state.advanceStart(offsets.readLong(), offsets.readLong())) {
                    log.inFiles.remove(dropped.baseOffset);
                }
            }
            case DELETE -> {
                logs.remove(entry.key());
                deleted.add(log);
            }
        }
    }

    private RecoveredLog add(LogState state) {
        RecoveredLog log = new RecoveredLog(state, folders.folderOf(state.replica, state.logId));
        logs.put(Entry.Key.of(state.replica), log);
        return log;
    }
}
