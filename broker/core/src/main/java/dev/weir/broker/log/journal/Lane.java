package dev.weir.broker.log.journal;

import dev.weir.broker.log.memory.Blocks;
import dev.weir.broker.log.memory.Chunk;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.Loop;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One loop's way into the journal. Entries gather in chunks, and go to the journal at the end of the loop's round, or
 * when the one commit in flight returns. It belongs to that loop.
 *
 * <p>A <em>mark</em> is a chunk's serial plus a position in it, and so rises with every entry.
 */
public final class Lane {
    /** What a lane needs from the logs that use it, and what it tells them. */
    public interface Owner {
        Chunk takeChunk(int minBytes);

        /** All entries so far are now the commit in flight. */
        void onSealed();

        /** The commit in flight is as safe as {@code durability} promises. */
        void onCommitted();

        /** {@link #syncedMark()} has moved. */
        void onSynced();
    }

    /** Entries from {@code start + FrameHeader.BYTES} to {@code end}. The journal fills in the header. */
    record Frame(Chunk chunk, int start, int end, long wallMs, long checkpoint) {}

    record Commit(Lane lane, List<Frame> frames, long mark, boolean needsSync) {}

    private record Waiter(long mark, Runnable task) {}

    private static final int NO_FRAME = -1;

    private final Loop loop;
    private final Clock clock;
    private final Journal journal;
    private final Owner owner;
    private final Runnable commitTask = this::commit;
    private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();

    private List<Frame> frames = new ArrayList<>();
    private @Nullable Chunk chunk;
    private int frameStart = NO_FRAME;
    private int position;
    private long frameWallMs;
    private long checkpoint;
    private long appendedMark;
    private long syncAskedMark;
    private long syncedMark;
    private boolean commitUnderWay;

    public Lane(Loop loop, Clock clock, Journal journal, long checkpoint, Owner owner) {
        this.loop = loop;
        this.clock = clock;
        this.journal = journal;
        this.checkpoint = checkpoint;
        this.owner = owner;
    }

    /** Copies in one entry, and returns where its payload is in {@link #chunk()}. Until the round ends it may be changed. */
    public int append(EntryType type, ReplicaId replica, ByteBuf source, int index, int payloadBytes) {
        Chunk target = chunkWithRoomFor(Entry.HEADER_BYTES + payloadBytes);
        Entry.writeHeader(target.bytes(), position, type, replica, payloadBytes);
        int payloadPosition = position + Entry.HEADER_BYTES;
        source.getBytes(index, target.bytes(), payloadPosition, payloadBytes);
        position = payloadPosition + payloadBytes;
        appendedMark = target.serial() + position;
        commitSoon();
        return payloadPosition;
    }

    /** The chunk that holds the last entry. */
    public Chunk chunk() {
        return Objects.requireNonNull(chunk);
    }

    /** The time, read once per frame. Just after an append, it is what a replay will see for that entry. */
    public long wallMs() {
        return frameStart == NO_FRAME ? clock.wallMillis() : frameWallMs;
    }

    /** Entries that start below this mark survive a power loss. */
    public long syncedMark() {
        return syncedMark;
    }

    /** Runs the task once all entries so far are synced, whatever the durability. Tasks run in the order given. */
    public void whenSynced(Runnable task) {
        if (syncedMark == appendedMark && waiters.isEmpty()) {
            task.run();
        } else {
            waiters.add(new Waiter(appendedMark, task));
            commitSoon();
        }
    }

    /** The entries so far are covered by this checkpoint, and later ones are not. */
    public void cut(long nextCheckpoint) {
        closeFrame();
        checkpoint = nextCheckpoint;
    }

    /** Makes sure that no more is appended to this chunk. */
    public void leave(Chunk old) {
        if (old.equals(chunk)) {
            closeFrame();
            chunk = null;
        }
    }

    private Chunk chunkWithRoomFor(int entryBytes) {
        Chunk target = chunk;
        if (target != null && frameStart != NO_FRAME && entryBytes <= target.capacity() - position) {
            return target;
        }
        closeFrame();
        if (target == null || FrameHeader.BYTES + entryBytes > target.capacity() - position) {
            target = owner.takeChunk(FrameHeader.BYTES + entryBytes);
            chunk = target;
            position = 0;
        }
        target.pin();
        frameStart = position;
        position += FrameHeader.BYTES;
        frameWallMs = clock.wallMillis();
        return target;
    }

    private void closeFrame() {
        if (frameStart != NO_FRAME) {
            frames.add(new Frame(chunk(), frameStart, position, frameWallMs, checkpoint));
            frameStart = NO_FRAME;
            position = Blocks.roundUp(position);
        }
    }

    private void commitSoon() {
        if (!commitUnderWay) {
            commitUnderWay = true;
            loop.execute(commitTask);
        }
    }

    private void commit() {
        closeFrame();
        boolean needsSync = !waiters.isEmpty() && waiters.getLast().mark() > Math.max(syncAskedMark, syncedMark);
        commitUnderWay = needsSync || !frames.isEmpty();
        if (commitUnderWay) {
            if (needsSync) {
                syncAskedMark = appendedMark;
            }
            Commit commit = new Commit(this, frames, appendedMark, needsSync);
            frames = new ArrayList<>();
            owner.onSealed();
            journal.submit(commit);
        }
    }

    Loop loop() {
        return loop;
    }

    void onCommitted(Commit commit) {
        for (Frame frame : commit.frames()) {
            frame.chunk().unpin();
        }
        owner.onCommitted();
        commit();
    }

    void onSynced(long mark) {
        syncedMark = mark;
        while (!waiters.isEmpty() && waiters.getFirst().mark() <= mark) {
            waiters.removeFirst().task().run();
        }
        owner.onSynced();
    }
}
