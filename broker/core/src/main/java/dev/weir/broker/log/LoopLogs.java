package dev.weir.broker.log;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.log.journal.CheckpointFiles;
import dev.weir.broker.log.journal.EntryType;
import dev.weir.broker.log.journal.Lane;
import dev.weir.broker.log.memory.Chunk;
import dev.weir.broker.log.segment.LogFolder;
import dev.weir.broker.log.segment.SegmentFile;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.runtime.Loop;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The logs of one loop, and their dealings with the journal, memory and checkpoints. It belongs to that loop. */
final class LoopLogs implements Lane.Owner {
    /** A log's place in this class's lists. */
    static final class Listing {
        private boolean opened;
        private boolean changed;
        private boolean uncommitted;
        private long sealedOffset;
    }

    final Loop loop;
    final Lane lane;
    final LogReads reads;

    private final FileWorkers workers;
    private final Flusher flusher;
    private final HeldChunks chunks;
    private final Set<ReplicaId> damaged;
    private final Map<ReplicaId, ReplicaLog> logs = new LinkedHashMap<>();
    private final List<ReplicaLog> changed = new ArrayList<>();
    private List<ReplicaLog> uncommitted = new ArrayList<>();
    private List<ReplicaLog> committing = new ArrayList<>();
    private volatile boolean anyChanged;
    private boolean closed;

    LoopLogs(
            Loop loop,
            Function<Lane.Owner, Lane> laneFor,
            LogReads reads,
            FileWorkers workers,
            StorageRoom room,
            Set<ReplicaId> damaged) {
        this.loop = loop;
        this.reads = reads;
        this.workers = workers;
        this.damaged = damaged;
        this.lane = laneFor.apply(this);
        this.chunks = new HeldChunks(loop, room.pool(), this::flushChunk, room::wakeWaiters);
        this.flusher = new Flusher(loop, lane, workers, chunks::giveBackOld);
    }

    /** Takes in a log that recovery found, or a new one. */
    ReplicaLog add(LogState state, LogFolder folder, TopicConfig config) {
        ReplicaLog log = new ReplicaLog(this, state, folder, config);
        logs.put(state.replica, log);
        return log;
    }

    ReplicaLog open(ReplicaId replica, TopicConfig config, Function<ReplicaId, LogFolder> newFolder) {
        ReplicaLog log = logs.get(replica);
        if (log == null) {
            LogFolder folder = newFolder.apply(replica);
            log = add(new LogState(replica, folder.logId()), folder, config);
            record(log, EntryType.STATE, log.state.toBytes());
        }
        log.listing.opened = true;
        log.folder.claimName();
        log.configure(config);
        return log;
    }

    Future<Void> delete(ReplicaId replica) {
        if (closed) {
            return Future.failedFuture(new IllegalStateException("The log store is closed"));
        }
        ReplicaLog log = logs.remove(replica);
        if (log == null) {
            // An earlier call may have removed it a moment ago.
            return synced();
        }
        damaged.remove(replica);
        Future<Void> deleted = log.delete();
        chunks.giveBackOld();
        return deleted;
    }

    void tick() {
        flusher.tick();
    }

    /** Applies retention, to the logs whose configuration is known, and forgets idle producers. */
    void expire(long wallMs, long producerIdleMs) {
        for (ReplicaLog log : logs.values()) {
            if (log.state.producers.expireIdleSince(wallMs - producerIdleMs)) {
                onChanged(log);
            }
            if (log.listing.opened && !log.state.segments.isEmpty()) {
                log.advanceStartOffset(Retention.startOffset(log.state, log.config(), wallMs));
            }
        }
    }

    /** Safe on any thread. */
    boolean hasChanges() {
        return anyChanged;
    }

    /**
     * This loop's share of a checkpoint: the states that changed since the last. It completes when the files, once
     * synced, hold all that those states describe.
     */
    Future<ByteBuf> cut(long checkpoint, boolean last) {
        ByteBuf changes = Unpooled.buffer();
        for (ReplicaLog log : changed) {
            log.listing.changed = false;
            ByteBuf state = log.isDeleted() ? Unpooled.EMPTY_BUFFER : log.state.toBytes();
            CheckpointFiles.addChange(changes, log.state.logId, state);
        }
        changed.clear();
        anyChanged = false;
        lane.cut(checkpoint);
        closed = last;
        return synced().compose(_ -> {
                    flusher.flushAll();
                    if (last) {
                        logs.values().forEach(this::finishIndex);
                    }
                    return workers.drain(loop);
                })
                // A later entry may have voided some of those writes, and must not be lost while they are.
                .compose(_ -> synced())
                .map(_ -> {
                    if (last) {
                        chunks.giveBackAll();
                    }
                    return changes;
                });
    }

    private void finishIndex(ReplicaLog log) {
        SegmentFile file = log.state.segments.isEmpty()
                ? null
                : log.state.segments.getLast().fileIfUsed();
        if (file != null) {
            workers.of(log.folder).perform(loop, file::writeIndex);
        }
    }

    boolean isClosed() {
        return closed;
    }

    void onAppended(ReplicaLog log, int bytes, boolean firstInChunk) {
        if (firstInChunk) {
            chunks.addToNewest(log);
        }
        if (!log.listing.uncommitted) {
            log.listing.uncommitted = true;
            uncommitted.add(log);
        }
        onChanged(log);
        flusher.onAppended(log, bytes);
    }

    void onChanged(ReplicaLog log) {
        if (!log.listing.changed) {
            log.listing.changed = true;
            changed.add(log);
            anyChanged = true;
        }
    }

    void onDamageChanged(ReplicaLog log) {
        if (log.state.damaged) {
            damaged.add(log.state.replica);
        } else {
            damaged.remove(log.state.replica);
        }
        record(log, EntryType.STATE, log.state.toBytes());
    }

    /** Journals a change that has just been made to the log's state. */
    void record(ReplicaLog log, EntryType type, ByteBuf payload) {
        if (!closed) {
            lane.append(type, log.state.replica, payload, payload.readerIndex(), payload.readableBytes());
            onChanged(log);
        }
    }

    /** Completes when everything journaled so far would survive a power loss. */
    Future<Void> synced() {
        Promise<Void> synced = Promise.promise();
        lane.whenSynced(synced::complete);
        return synced.future();
    }

    /** Completes when all that the log holds now is in its files. */
    Future<Void> flushed(ReplicaLog log) {
        if (log.tail.flushedLogPosition() == log.state.endLogPosition) {
            return Future.succeededFuture();
        }
        return synced().compose(_ -> {
            flusher.flush(List.of(log));
            return workers.of(log.folder).perform(loop, () -> {});
        });
    }

    Future<Void> changeFilesOnceSynced(ReplicaLog log, FileWorkers.Change change) {
        return synced().compose(_ -> workers.of(log.folder).perform(loop, change));
    }

    private void flushChunk(Chunk chunk, List<ReplicaLog> residents) {
        lane.leave(chunk);
        if (chunk.isPinned()) {
            lane.whenSynced(() -> flusher.flush(residents.stream()
                    .filter(log -> log.tail.isWaitingIn(chunk))
                    .toList()));
        }
    }

    @Override
    public Chunk takeChunk(int minBytes) {
        return chunks.take(minBytes);
    }

    @Override
    public void onSealed() {
        List<ReplicaLog> empty = committing;
        committing = uncommitted;
        uncommitted = empty;
        for (ReplicaLog log : committing) {
            log.listing.uncommitted = false;
            log.listing.sealedOffset = log.state.endOffset;
        }
    }

    @Override
    public void onCommitted() {
        for (ReplicaLog log : committing) {
            log.advanceDurable(log.listing.sealedOffset);
        }
        committing.clear();
        chunks.giveBackOld();
    }

    @Override
    public void onSynced() {
        flusher.onSynced();
    }
}
