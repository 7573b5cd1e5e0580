package dev.weir.broker.log;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.log.journal.EntryType;
import dev.weir.broker.log.memory.Chunk;
import dev.weir.broker.log.memory.Tail;
import dev.weir.broker.log.segment.Leases;
import dev.weir.broker.log.segment.LogFolder;
import dev.weir.broker.log.segment.SegmentFile;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Records;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A live log. Every change goes to its state and to the journal in one step on its loop, and reaches the files only
 * after the journal has synced it.
 */
final class ReplicaLog implements PartitionLog {
    final LogState state;
    final Tail tail;
    final LogFolder folder;
    final Flusher.Listing flushListing = new Flusher.Listing();
    final LoopLogs.Listing listing = new LoopLogs.Listing();

    private final LoopLogs owner;
    private TopicConfig config;
    private long durableOffset;
    private @Nullable Runnable onDurable;
    private @Nullable Leases leases;
    private Future<Void> startSaved = Future.succeededFuture();

    /** Set while truncations are under way, and completes with the last of them. */
    private @Nullable Future<Void> rewinding;

    private boolean deleted;
    private long readErrors;

    ReplicaLog(LoopLogs owner, LogState state, LogFolder folder, TopicConfig config) {
        this.owner = owner;
        this.state = state;
        this.folder = folder;
        this.config = config;
        this.tail = new Tail(state.endOffset, state.endLogPosition);
        this.durableOffset = state.endOffset;
    }

    @Override
    public Appended appendAsLeader(ByteBuf batch, int leaderEpoch) {
        requireAppendable();
        int at = batch.readerIndex();
        Appended original = state.producers.check(batch, at);
        if (original != null) {
            return original;
        }
        if (leaderEpoch < state.epochs.last()) {
            throw new ApiException(
                    ErrorCode.FENCED_LEADER_EPOCH,
                    "Epoch " + leaderEpoch + " is before " + state.epochs.last() + ", the last in " + state.replica);
        }
        long baseOffset = state.endOffset;
        append(batch, at, baseOffset, leaderEpoch);
        return new Appended(baseOffset, state.endOffset, RecordBatch.maxTimestamp(batch, at));
    }

    @Override
    public void appendAsFollower(ByteBuf batches) {
        requireAppendable();
        FollowerChecks.check(state, batches);
        for (int at = batches.readerIndex(); at < batches.writerIndex(); at += RecordBatch.sizeInBytes(batches, at)) {
            append(batches, at, RecordBatch.baseOffset(batches, at), RecordBatch.partitionLeaderEpoch(batches, at));
        }
    }

    private void append(ByteBuf source, int at, long baseOffset, int leaderEpoch) {
        int bytes = RecordBatch.sizeInBytes(source, at);
        long lastOffset = baseOffset + RecordBatch.lastOffsetDelta(source, at);
        boolean newSegment = Retention.needsNewSegment(state, config, lastOffset, bytes, owner.lane.wallMs());
        EntryType type = newSegment ? EntryType.APPEND_TO_NEW_SEGMENT : EntryType.APPEND;
        int position = owner.lane.append(type, state.replica, source, at, bytes);
        Chunk chunk = owner.lane.chunk();
        RecordBatch.setBaseOffset(chunk.bytes(), position, baseOffset);
        RecordBatch.setPartitionLeaderEpoch(chunk.bytes(), position, leaderEpoch);
        state.append(chunk.bytes(), position, bytes, newSegment, owner.lane.wallMs());
        owner.onAppended(this, bytes, tail.add(chunk, position, bytes, lastOffset));
    }

    private void requireAppendable() {
        if (isClosed()) {
            throw closedError();
        }
        if (rewinding != null) {
            throw new IllegalStateException(state.replica + " is being truncated");
        }
    }

    @Override
    public long durableOffset() {
        return durableOffset;
    }

    @Override
    public void onDurable(Runnable listener) {
        onDurable = listener;
    }

    void advanceDurable(long offset) {
        durableOffset = offset;
        if (onDurable != null && !deleted) {
            onDurable.run();
        }
    }

    @Override
    public void configure(TopicConfig newConfig) {
        config = newConfig;
    }

    TopicConfig config() {
        return config;
    }

    @Override
    public void markCommitted(long offset) {
        long committed = Math.min(offset, state.endOffset);
        if (committed > state.committedOffset) {
            state.committedOffset = committed;
            owner.onChanged(this);
        }
    }

    @Override
    public long committedOffset() {
        return state.committedOffset;
    }

    @Override
    public Future<Void> advanceStartOffset(long offset) {
        if (isClosed()) {
            return Future.failedFuture(closedError());
        }
        long startOffset = Math.clamp(offset, state.startOffset, state.endOffset);
        // A truncation is working from the segments as they are. The next retention check drops those it leaves.
        long dropOffset = rewinding == null ? startOffset : -1;
        if (startOffset > state.startOffset || state.indexOfSegmentAt(dropOffset) > 0) {
            List<SegmentFile> dropped = filesOf(state.advanceStart(startOffset, dropOffset));
            owner.record(this, EntryType.START, Unpooled.copyLong(startOffset, dropOffset));
            startSaved = owner.synced();
            if (!dropped.isEmpty()) {
                owner.changeFilesOnceSynced(this, () -> deleteAll(dropped));
            }
        }
        return startSaved;
    }

    @Override
    public Future<Void> truncateTo(long offset) {
        if (rewinding == null && offset >= state.endOffset) {
            return Future.succeededFuture();
        }
        return rewind(() -> offset >= state.endOffset
                ? Future.succeededFuture()
                : owner.reads.planTruncation(this, offset).compose(plan -> whileOpen(() -> truncate(plan))));
    }

    private Future<Void> truncate(Truncation plan) {
        Segment.Extent left = plan.lastSegment();
        if (left == null) {
            return saveRewind(state.truncate(plan.endOffset(), plan.producers()), () -> {});
        }
        Segment cut = state.segments.get(state.indexOfSegmentAt(plan.endOffset()));
        SegmentFile file = cut.file(folder);
        cut.setExtent(left);
        return saveRewind(
                state.truncate(plan.endOffset(), plan.producers()),
                () -> file.truncate(left.sizeBytes(), left.endOffset(), left.maxTimestamp(), true));
    }

    @Override
    public Future<Void> restartAt(long offset) {
        return rewind(() -> saveRewind(state.restartAt(offset), () -> {}));
    }

    /** Runs the step after any earlier ones, with no write pending and no read or send in flight. */
    private Future<Void> rewind(Supplier<Future<Void>> step) {
        Future<Void> earlier = rewinding != null ? rewinding : Future.succeededFuture();
        Promise<Void> over = Promise.promise();
        Future<Void> mine = over.future();
        rewinding = mine;
        return earlier.compose(_ -> whileOpen(() -> owner.flushed(this)))
                .compose(_ -> owner.loop.receive(leases().revokeAll()))
                .compose(_ -> whileOpen(step))
                .andThen(outcome -> {
                    if (mine.equals(rewinding)) {
                        rewinding = null;
                    }
                    over.complete();
                });
    }

    private Future<Void> saveRewind(List<Segment> dropped, FileWorkers.Change cut) {
        List<SegmentFile> files = filesOf(dropped);
        tail.reset(state.endOffset, state.endLogPosition);
        durableOffset = Math.min(durableOffset, state.endOffset);
        owner.record(this, EntryType.STATE, state.toBytes());
        return owner.changeFilesOnceSynced(this, () -> {
                    deleteAll(files);
                    cut.run();
                })
                .onSuccess(_ -> durableOffset = state.endOffset);
    }

    /** Completes when the files are gone. */
    Future<Void> delete() {
        deleted = true;
        tail.dropWaiting();
        owner.record(this, EntryType.DELETE, Unpooled.EMPTY_BUFFER);
        List<SegmentFile> files = filesOf(state.segments);
        return owner.changeFilesOnceSynced(this, () -> {
            deleteAll(files);
            folder.remove();
        });
    }

    private List<SegmentFile> filesOf(List<Segment> segments) {
        return segments.stream().map(segment -> segment.file(folder)).toList();
    }

    private static void deleteAll(List<SegmentFile> files) throws IOException {
        for (SegmentFile file : files) {
            file.delete();
        }
    }

    @Override
    public long intactEndOffset() {
        return state.intactEndOffset();
    }

    @Override
    public void markWhole() {
        if (state.damaged && !isClosed()) {
            state.markWhole();
            owner.onDamageChanged(this);
        }
    }

    void markLost(long offset) {
        if (!isClosed() && (!state.damaged || Math.max(offset, state.startOffset) < state.intactEndOffset())) {
            state.markLost(offset);
            owner.onDamageChanged(this);
        }
    }

    @Override
    public long startOffset() {
        return state.startOffset;
    }

    @Override
    public long endOffset() {
        return state.endOffset;
    }

    @Override
    public long sizeInBytes() {
        return state.sizeBytes();
    }

    @Override
    public Future<Records> read(long offset, long limitOffset, int maxBytes, boolean atLeastOne) {
        return read(new LogReads.Request(offset, limitOffset, maxBytes, atLeastOne, false));
    }

    @Override
    public Future<ByteBuf> readIntoBuffer(long offset, long limitOffset, int maxBytes) {
        return read(new LogReads.Request(offset, limitOffset, maxBytes, true, true))
                .map(records -> ((BufferRecords) records).buffer());
    }

    Future<Records> read(LogReads.Request request) {
        return whenSteady(() -> owner.reads.read(this, request));
    }

    @Override
    public long bytesBetween(long offset, long limitOffset) {
        return LogReads.bytesBetween(this, offset, limitOffset);
    }

    @Override
    public Future<TimedOffset> findByTime(long timestamp, long limitOffset) {
        if (state.segments.stream().noneMatch(segment -> segment.maxTimestamp >= timestamp)) {
            return Future.succeededFuture(TimedOffset.NONE);
        }
        return search(limitOffset, records -> records.firstAtOrAfter(timestamp));
    }

    @Override
    public Future<TimedOffset> findLargestTimestamp(long limitOffset) {
        return search(limitOffset, TimeSearch::firstWithLargestTimestamp);
    }

    /** Searches are rare, so the tail is written out first and only files are searched. */
    Future<TimedOffset> search(long limitOffset, LogReads.Search search) {
        long limit = Math.min(limitOffset, state.endOffset);
        return whileOpen(() -> owner.flushed(this))
                .compose(_ -> whenSteady(() -> owner.reads.search(this, limit, search)));
    }

    @Override
    public int epochAt(long offset) {
        return offset < state.startOffset || offset > state.endOffset ? Epochs.NONE : state.epochs.at(offset);
    }

    @Override
    public EpochEnd lastEpoch() {
        return new EpochEnd(state.epochs.last(), state.endOffset);
    }

    @Override
    public EpochEnd endOf(int epoch) {
        return state.epochs.endOf(epoch, state.endOffset);
    }

    /** The extent has the size of the flushed part, and the offset and timestamp of the whole. */
    SegmentView flushedPartOf(Segment segment) {
        int bytes = (int) Math.min(segment.sizeBytes, tail.flushedLogPosition() - segment.logPosition);
        Segment.Extent extent = new Segment.Extent(bytes, segment.endOffset, segment.maxTimestamp);
        return new SegmentView(segment.file(folder), segment.baseOffset, extent);
    }

    List<SegmentView> flushedSegments() {
        return state.segments.stream()
                .takeWhile(segment -> segment.logPosition < tail.flushedLogPosition())
                .map(this::flushedPartOf)
                .toList();
    }

    Leases leases() {
        if (leases == null) {
            leases = new Leases();
        }
        return leases;
    }

    /** Clients retry without end, so only the 1st, 2nd, 4th, 8th and so on are worth a line. */
    boolean shouldReportReadError() {
        return Long.bitCount(++readErrors) == 1;
    }

    boolean isDeleted() {
        return deleted;
    }

    boolean isClosed() {
        return deleted || owner.isClosed();
    }

    ApiException closedError() {
        return new ApiException(ErrorCode.NOT_LEADER_OR_FOLLOWER, "The log of " + state.replica + " is closed");
    }

    private <T> Future<T> whenSteady(Supplier<Future<T>> step) {
        return rewinding != null ? rewinding.compose(_ -> whenSteady(step)) : whileOpen(step);
    }

    private <T> Future<T> whileOpen(Supplier<Future<T>> step) {
        return isClosed() ? Future.failedFuture(closedError()) : step.get();
    }
}
