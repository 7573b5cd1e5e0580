package dev.weir.broker.log.journal;

import static dev.weir.broker.disk.DiskFile.BLOCK_BYTES;

import dev.weir.broker.config.Durability;
import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.log.journal.Lane.Commit;
import dev.weir.broker.log.journal.Lane.Frame;
import dev.weir.broker.log.memory.Blocks;
import dev.weir.broker.log.memory.Chunk;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.runtime.Platform;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Writes the commits of all lanes, and syncs them together. Its state belongs to its one worker; its methods are safe
 * on any thread. A block is written once per lap, so a torn write cannot harm what was acknowledged.
 */
public final class Journal {
    /** Smaller frames are copied together, which is cheaper than a write for each. */
    private static final int SMALL_FRAME_BYTES = 64 << 10;

    private static final int STAGING_BYTES = 256 << 10;

    /** Only synced entries may go to segments, so even {@code durability=replicated} syncs this often. */
    private static final int MAX_UNSYNCED_BYTES = 8 << 20;

    private final Platform platform;
    private final JournalFiles files;
    private final boolean answersAfterSync;
    private final Executor worker;
    private final Runnable onNextFile;
    private final LatencyHistogram syncLatencies = new LatencyHistogram();
    private final ByteBuffer staging = Blocks.allocate(STAGING_BYTES);
    private final Map<Lane, Long> unsyncedMarks = new LinkedHashMap<>();
    private final long runId;

    /** Guarded by {@code this}. */
    private List<Commit> queued = new ArrayList<>();

    private DiskFile file;
    private int fileNumber;
    private long position;
    private long sequence;
    private long syncedSequence;
    private long unsyncedBytes;
    private long sequenceAtLastTick;
    private boolean lastFrameHasEntries;
    private boolean stopped;
    private volatile JournalMark mark;
    private final AtomicLong writtenBytes = new AtomicLong();

    /** @param onNextFile runs on the worker whenever {@link JournalFiles#liveBytes()} has grown */
    public Journal(Platform platform, JournalFiles files, JournalMark start, Durability durability, Runnable onNextFile)
            throws IOException {
        this.platform = platform;
        this.files = files;
        this.answersAfterSync = durability == Durability.FSYNC;
        this.onNextFile = onNextFile;
        this.runId = start.runId();
        this.fileNumber = start.file();
        this.file = files.open(fileNumber);
        this.sequence = start.sequence();
        this.syncedSequence = sequence - 1;
        this.mark = start;
        this.worker = platform.workers("journal", 1);
    }

    /** Every frame before this mark was sealed before the call. */
    public JournalMark mark() {
        return mark;
    }

    public long writtenBytes() {
        return writtenBytes.get();
    }

    public LatencyHistogram syncLatencies() {
        return syncLatencies;
    }

    /**
     * Call it a few times a second. It syncs what is not synced, and after a lull writes an empty frame that vouches
     * for the last ones, so that damage to them cannot pass for a torn end.
     */
    public void tick() {
        perform(() -> {
            if (lastFrameHasEntries && sequence == sequenceAtLastTick && syncedSequence == sequence - 1) {
                ByteBuffer empty = ByteBuffer.allocate(BLOCK_BYTES);
                writeFrame(empty, platform.clock().wallMillis(), 0, 0, 0);
            }
            sequenceAtLastTick = sequence;
            sync();
            announceSync();
        });
    }

    public Future<Void> close() {
        Promise<Void> closed = Promise.promise();
        perform(() -> {
            stopped = true;
            file.close();
            closed.complete();
        });
        return closed.future();
    }

    void submit(Commit commit) {
        boolean first;
        synchronized (this) {
            first = queued.isEmpty();
            queued.add(commit);
        }
        if (first) {
            perform(this::writeQueued);
        }
    }

    private void writeQueued() throws IOException {
        List<Commit> commits;
        synchronized (this) {
            commits = queued;
            queued = new ArrayList<>();
        }
        boolean needsSync = false;
        for (Commit commit : commits) {
            for (Frame frame : commit.frames()) {
                write(frame);
            }
            needsSync |= commit.needsSync();
        }
        writeStaged();
        moveMark();
        if (answersAfterSync) {
            sync();
        }
        for (Commit commit : commits) {
            answer(commit);
        }
        if (!answersAfterSync && (needsSync || unsyncedBytes >= MAX_UNSYNCED_BYTES)) {
            sync();
            announceSync();
        }
        files.prepareAhead(position);
    }

    private void answer(Commit commit) {
        Lane lane = commit.lane();
        if (!answersAfterSync) {
            unsyncedMarks.put(lane, commit.mark());
        }
        tell(lane, () -> {
            lane.onCommitted(commit);
            if (answersAfterSync) {
                lane.onSynced(commit.mark());
            }
        });
    }

    private void announceSync() {
        unsyncedMarks.forEach((lane, synced) -> tell(lane, () -> lane.onSynced(synced)));
        unsyncedMarks.clear();
    }

    private void tell(Lane lane, Runnable news) {
        lane.loop().execute(() -> {
            try {
                news.run();
            } catch (RuntimeException e) {
                platform.halt("A journal commit could not be completed", e);
            }
        });
    }

    private void write(Frame frame) throws IOException {
        Chunk chunk = frame.chunk();
        int bodyStart = frame.start() + FrameHeader.BYTES;
        int paddedEnd = Blocks.roundUp(frame.end());
        long checksum = FrameHeader.checksumOfBody(chunk.bytes(), chunk.slice(0, paddedEnd), bodyStart, frame.end());
        ByteBuffer blocks = chunk.slice(frame.start(), paddedEnd - frame.start());
        writeFrame(blocks, frame.wallMs(), frame.checkpoint(), frame.end() - bodyStart, Math.toIntExact(checksum));
    }

    private void writeFrame(ByteBuffer blocks, long wallMs, long checkpoint, int bodyBytes, int bodyChecksum)
            throws IOException {
        int bytes = blocks.remaining();
        int nextFile = files.successorAt(position + bytes);
        new FrameHeader(runId, sequence, syncedSequence, wallMs, checkpoint, nextFile, bodyBytes, bodyChecksum)
                .write(blocks);
        if (bytes > SMALL_FRAME_BYTES || bytes > staging.remaining()) {
            writeStaged();
        }
        if (bytes > SMALL_FRAME_BYTES) {
            file.writeBlocks(blocks, position);
        } else {
            staging.put(blocks);
        }
        sequence++;
        position += bytes;
        unsyncedBytes += bytes;
        writtenBytes.addAndGet(bytes);
        lastFrameHasEntries = bodyBytes > 0;
        if (nextFile != FrameHeader.SAME_FILE) {
            moveTo(nextFile);
        }
    }

    private void writeStaged() throws IOException {
        if (staging.position() > 0) {
            long start = position - staging.position();
            file.writeBlocks(staging.flip(), start);
            staging.clear();
        }
    }

    /** Only where the next frame will go: from just past a file's last frame, a replay would not find the next file. */
    private void moveMark() {
        mark = new JournalMark(runId, sequence, fileNumber, position);
    }

    private void moveTo(int nextFile) throws IOException {
        sync();
        file.close();
        file = files.open(nextFile);
        fileNumber = nextFile;
        position = 0;
        moveMark();
        onNextFile.run();
    }

    private void sync() throws IOException {
        writeStaged();
        if (unsyncedBytes > 0) {
            long startNanos = platform.clock().monotonicNanos();
            file.sync();
            syncLatencies.record(platform.clock().monotonicNanos() - startNanos);
            syncedSequence = sequence - 1;
            unsyncedBytes = 0;
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    /** After a failure nothing more is tried: a second sync may report success for data that the system dropped. */
    private void perform(Step step) {
        worker.execute(() -> {
            try {
                if (!stopped) {
                    step.run();
                }
            } catch (IOException | RuntimeException e) {
                stopped = true;
                platform.halt("The journal file " + files.pathOf(fileNumber) + " cannot be written or synced", e);
            }
        });
    }
}
