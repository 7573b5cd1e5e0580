package dev.weir.broker.log;

import dev.weir.broker.log.journal.Checkpoint;
import dev.weir.broker.log.journal.CheckpointFiles;
import dev.weir.broker.log.journal.Journal;
import dev.weir.broker.log.journal.JournalFiles;
import dev.weir.broker.log.segment.LogFolders;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.runtime.Platform;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Frees the journal. A checkpoint has each loop note its logs' states and write out their tails, syncs the files and
 * folders that changed, saves the states, and only then lets journal files be reused. Appends go on meanwhile. Its
 * state belongs to its worker; its methods are safe on any thread.
 */
final class Checkpointer {
    private static final long INTERVAL_MS = 30_000;

    private final Platform platform;
    private final Journal journal;
    private final JournalFiles journalFiles;
    private final CheckpointFiles checkpointFiles;
    private final LogFolders folders;
    private final List<LoopLogs> loops;
    private final Runnable onFreed;
    private final Executor worker;

    private final LatencyHistogram durations = new LatencyHistogram();

    private long number;
    private long lastStartedNanos;
    private boolean busy;
    private @Nullable Promise<Void> closing;

    Checkpointer(
            Platform platform,
            Journal journal,
            JournalFiles journalFiles,
            CheckpointFiles checkpointFiles,
            LogFolders folders,
            List<LoopLogs> loops,
            Runnable onFreed) {
        this.platform = platform;
        this.journal = journal;
        this.journalFiles = journalFiles;
        this.checkpointFiles = checkpointFiles;
        this.folders = folders;
        this.loops = loops;
        this.onFreed = onFreed;
        this.number = checkpointFiles.lastNumber();
        this.lastStartedNanos = platform.clock().monotonicNanos();
        this.worker = platform.workers("checkpoint", 1);
    }

    LatencyHistogram durations() {
        return durations;
    }

    /** Starts one if the journal is half full, or if changes have waited long enough. */
    void consider() {
        worker.execute(this::startIfDue);
    }

    /** Takes the last checkpoint, after which the logs accept nothing. Call it once. */
    Future<Void> close() {
        Promise<Void> closed = Promise.promise();
        worker.execute(() -> {
            closing = closed;
            startIfDue();
        });
        return closed.future();
    }

    private void startIfDue() {
        long nowNanos = platform.clock().monotonicNanos();
        boolean overdue = nowNanos - lastStartedNanos >= INTERVAL_MS * 1_000_000
                && loops.stream().anyMatch(LoopLogs::hasChanges);
        if (busy || !(overdue || journalFiles.isHalfFull() || closing != null)) {
            return;
        }
        busy = true;
        lastStartedNanos = nowNanos;
        Checkpoint checkpoint = new Checkpoint(++number, journal.mark(), closing != null);
        Future.all(loops.stream()
                        .map(logs -> logs.loop.call(() -> logs.cut(checkpoint.number(), checkpoint.last())))
                        .toList())
                .onSuccess(cuts -> worker.execute(() -> save(checkpoint, cuts.list())))
                .onFailure(this::halt);
    }

    private void save(Checkpoint checkpoint, List<ByteBuf> changes) {
        try {
            folders.syncChanges();
            checkpointFiles.save(checkpoint, Unpooled.wrappedBuffer(changes.toArray(ByteBuf[]::new)));
            journalFiles.releaseBefore(checkpoint.replayFrom().file());
        } catch (IOException | RuntimeException e) {
            halt(e);
            return;
        }
        durations.record(platform.clock().monotonicNanos() - lastStartedNanos);
        onFreed.run();
        if (closing != null && checkpoint.last()) {
            closing.complete();
        } else {
            busy = false;
            startIfDue();
        }
    }

    /** It stays {@link #busy}, so nothing is tried again: a second sync may report success for lost data. */
    private void halt(Throwable cause) {
        platform.halt("A checkpoint failed: " + cause.getMessage(), cause);
    }
}
