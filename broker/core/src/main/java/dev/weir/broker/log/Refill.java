package dev.weir.broker.log;

import dev.weir.broker.log.journal.Entry;
import dev.weir.broker.log.journal.JournalReader;
import dev.weir.broker.log.memory.Chunk;
import dev.weir.broker.log.memory.ChunkPool;
import dev.weir.broker.log.memory.Tail;
import dev.weir.broker.log.segment.SegmentFile;
import dev.weir.broker.log.segment.SegmentWriter;
import dev.weir.protocol.record.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/**
 * The second pass of recovery: writes the batches that {@link Replay} left standing to their segments again. What the
 * files held beyond the checkpoint was never synced, and so is not trusted.
 */
final class Refill implements JournalReader.Visitor {
    private static final Logger LOG = Logger.getLogger(Refill.class);

    private static final class Target {
        final SegmentFile file;
        final Tail tail;

        Target(SegmentFile file, int position) {
            this.file = file;
            this.tail = new Tail(0, position);
        }
    }

    private final Replay replay;
    private final ChunkPool pool;
    private final SegmentWriter writer;
    private final Map<Segment, Target> targets = new LinkedHashMap<>();
    private final List<Chunk> chunks = new ArrayList<>();
    private int position;
    private long entries;

    Refill(Replay replay, ChunkPool pool, SegmentWriter writer) {
        this.replay = replay;
        this.pool = pool;
        this.writer = writer;
    }

    @Override
    public void visit(Entry entry, boolean intact) throws IOException {
        long number = entries++;
        RecoveredLog log = entry.type().carriesBatch() ? replay.logs.get(entry.key()) : null;
        if (log == null) {
            return;
        }
        long baseOffset = RecordBatch.baseOffset(entry.buffer(), entry.payloadPosition());
        List<Segment> segments = log.state.segments;
        if (log.isVoid(number, baseOffset) || segments.isEmpty() || baseOffset < segments.getFirst().baseOffset) {
            return;
        }
        if (!replay.damagedEntries.isEmpty() && replay.damagedEntries.contains(number)) {
            LOG.errorf("%s is damaged: its batch at offset %d has a bad checksum", log.state.replica, baseOffset);
            log.state.markLost(baseOffset);
        }
        Segment segment = segments.get(log.state.indexOfSegmentAt(baseOffset));
        add(targets.computeIfAbsent(segment, _ -> targetFor(log, segment)), entry);
    }

    void finish() throws IOException {
        writeAll();
        for (Map.Entry<Segment, Target> each : targets.entrySet()) {
            Target target = each.getValue();
            if (target.tail.flushedLogPosition() != each.getKey().sizeBytes) {
                throw new IOException("The journal fills " + target.file.path() + " to byte "
                        + target.tail.flushedLogPosition() + ", expected " + each.getKey().sizeBytes);
            }
            target.file.writeIndex();
        }
    }

    private static Target targetFor(RecoveredLog log, Segment segment) {
        Segment.Extent inFile = log.inFiles.get(segment.baseOffset);
        if (inFile == null) {
            segment.adopt(log.folder.segment(segment.baseOffset, -1));
        }
        return new Target(segment.file(log.folder), inFile == null ? 0 : inFile.sizeBytes());
    }

    private void add(Target target, Entry entry) throws IOException {
        int bytes = entry.payloadBytes();
        if (chunks.isEmpty() || bytes > chunks.getLast().capacity() - position) {
            if (pool.heldBytes() >= pool.limitBytes() / 2) {
                writeAll();
            }
            chunks.add(pool.take(bytes));
            position = 0;
        }
        Chunk chunk = chunks.getLast();
        entry.buffer().getBytes(entry.payloadPosition(), chunk.bytes(), position, bytes);
        target.tail.add(chunk, position, bytes, RecordBatch.lastOffset(chunk.bytes(), position));
        position += bytes;
    }

    private void writeAll() throws IOException {
        for (Target target : targets.values()) {
            Tail tail = target.tail;
            if (tail.waitingBytes() > 0) {
                writer.write(target.file, (int) tail.flushedLogPosition(), tail.handOver(), 0);
                tail.markFlushed(tail.handedOver());
                tail.reset(0, tail.flushedLogPosition());
            }
        }
        chunks.forEach(pool::giveBack);
        chunks.clear();
    }
}
