package dev.weir.broker.log;

import dev.weir.broker.log.journal.Lane;
import dev.weir.broker.log.memory.Tail;
import dev.weir.broker.log.segment.SegmentFile;
import dev.weir.broker.log.segment.SegmentWriter;
import dev.weir.broker.runtime.Loop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves one loop's tails to their segments: when a tail is large, when it has waited about a second, or when asked.
 * Only what the journal has synced is moved, so a segment never holds a record that a restart could forget. It belongs
 * to that loop.
 */
final class Flusher {
    private static final int MAX_WAIT_TICKS = 4;

    /** Tasks this size amortise the hand-over, and still give memory back steadily. */
    private static final int TASK_BYTES = 4 << 20;

    private static final int TASK_WRITES = 256;

    /** A log's place in this class's lists. */
    static final class Listing {
        private boolean waiting;
        private boolean large;
        private long waitingSinceTick;
    }

    /** @param finished the segment before, if this write begins a new one */
    private record Write(
            SegmentFile file,
            int position,
            Tail.Batches batches,
            int indexIntervalBytes,
            @Nullable SegmentFile finished) {}

    private record Progress(Tail tail, long flushedTo) {}

    private final Loop loop;
    private final Lane lane;
    private final FileWorkers workers;
    private final int largeBytes;
    private final Runnable onFlushed;
    private final List<ReplicaLog> waiting = new ArrayList<>();
    private final List<ReplicaLog> large = new ArrayList<>();
    private final Map<FileWorkers.Worker, Task> unsent = new LinkedHashMap<>();
    private long ticks;

    Flusher(Loop loop, Lane lane, FileWorkers workers, Runnable onFlushed) {
        this.loop = loop;
        this.lane = lane;
        this.workers = workers;
        this.largeBytes = workers.largeWriteBytes();
        this.onFlushed = onFlushed;
    }

    void onAppended(ReplicaLog log, int bytes) {
        Listing listing = log.flushListing;
        long waitingBytes = log.tail.waitingBytes();
        if (waitingBytes == bytes) {
            listing.waitingSinceTick = ticks;
        }
        if (!listing.waiting) {
            listing.waiting = true;
            waiting.add(log);
        }
        if (waitingBytes >= largeBytes && !listing.large) {
            listing.large = true;
            large.add(log);
        }
    }

    void onSynced() {
        if (!large.isEmpty()) {
            large.removeIf(this::leavesLarge);
            sendAll();
        }
    }

    private boolean leavesLarge(ReplicaLog log) {
        Tail tail = log.tail;
        long synced = tail.firstWaitingFrom(lane.syncedMark());
        if (tail.logPositionOf(synced) - tail.logPositionOf(tail.handedOver()) >= largeBytes) {
            handOver(log);
        }
        log.flushListing.large = tail.waitingBytes() >= largeBytes;
        return !log.flushListing.large;
    }

    void tick() {
        ticks++;
        waiting.removeIf(log -> {
            if (ticks - log.flushListing.waitingSinceTick >= MAX_WAIT_TICKS) {
                handOver(log);
            }
            log.flushListing.waiting = log.tail.waitingBytes() > 0;
            return !log.flushListing.waiting;
        });
        sendAll();
    }

    /** Gives these logs' synced batches to their workers, ahead of any change asked for afterwards. */
    void flush(Collection<ReplicaLog> logs) {
        logs.forEach(this::handOver);
        sendAll();
    }

    void flushAll() {
        flush(waiting);
    }

    private void handOver(ReplicaLog log) {
        Tail tail = log.tail;
        long synced = tail.firstWaitingFrom(lane.syncedMark());
        if (synced == tail.handedOver()) {
            return;
        }
        FileWorkers.Worker worker = workers.of(log.folder);
        Task task = unsent.computeIfAbsent(worker, _ -> new Task());
        task.bytes += tail.logPositionOf(synced) - tail.logPositionOf(tail.handedOver());
        splitBySegment(log, synced, task.writes);
        task.progress.add(new Progress(tail, synced));
        log.flushListing.waitingSinceTick = ticks;
        if (task.bytes >= TASK_BYTES || task.writes.size() >= TASK_WRITES) {
            send(worker, task);
            unsent.remove(worker);
        }
    }

    private static void splitBySegment(ReplicaLog log, long to, List<Write> writes) {
        Tail tail = log.tail;
        List<Segment> segments = log.state.segments;
        int index = segments.size();
        while (index > 0 && segments.get(index - 1).endLogPosition() > tail.logPositionOf(tail.handedOver())) {
            index--;
        }
        // Batches of segments that were dropped meanwhile are passed over.
        long keptFrom = index < segments.size() ? segments.get(index).logPosition : log.state.endLogPosition;
        tail.handOver(tail.firstBeyond(keptFrom, tail.handedOver(), to));
        for (; tail.handedOver() < to; index++) {
            Segment segment = segments.get(index);
            int position = (int) (tail.logPositionOf(tail.handedOver()) - segment.logPosition);
            Tail.Batches batches = tail.handOver(tail.firstBeyond(segment.endLogPosition(), tail.handedOver(), to));
            SegmentFile finished =
                    position == 0 && index > 0 ? segments.get(index - 1).fileIfUsed() : null;
            writes.add(new Write(
                    segment.file(log.folder), position, batches, log.config().indexIntervalBytes(), finished));
        }
    }

    private void sendAll() {
        unsent.forEach(this::send);
        unsent.clear();
    }

    private void send(FileWorkers.Worker worker, Task task) {
        worker.perform(loop, () -> task.writeWith(worker.writer())).onSuccess(_ -> {
            task.progress.forEach(progress -> progress.tail().markFlushed(progress.flushedTo()));
            onFlushed.run();
        });
    }

    private static final class Task {
        final List<Write> writes = new ArrayList<>();
        final List<Progress> progress = new ArrayList<>();
        long bytes;

        void writeWith(SegmentWriter writer) throws IOException {
            for (Write write : writes) {
                try {
                    if (write.finished() != null) {
                        write.finished().writeIndex();
                    }
                    writer.write(write.file(), write.position(), write.batches(), write.indexIntervalBytes());
                } catch (IOException e) {
                    throw new IOException(write.file().path() + " (" + e + ")", e);
                }
            }
        }
    }
}
