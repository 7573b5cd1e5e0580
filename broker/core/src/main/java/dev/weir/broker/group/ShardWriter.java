package dev.weir.broker.group;

import dev.weir.broker.group.Deadlines.Deadline;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.runtime.Clock;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.BatchBuilder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Appends a shard's records, and applies them as the high watermark passes them. All that is written in one round of
 * the loop shares a batch. It belongs to the partition's loop.
 */
final class ShardWriter implements GroupLog {
    /** A batch is closed at this size, so that a large write stays readable by a consumer with default settings. */
    private static final int FULL_BATCH_BYTES = 512 << 10;

    /** While this much waits to be committed, further writes are refused. */
    private static final long MAX_BACKLOG_BYTES = 16 << 20;

    private static final class Batch {
        final List<GroupRecord> records = new ArrayList<>();

        /** The writes whose last record is here. */
        final List<Promise<Void>> writes = new ArrayList<>();

        int bytes;
        long endOffset;
        long dueMs;

        void fail(ErrorCode error) {
            List<Promise<Void>> failed = List.copyOf(writes);
            writes.clear();
            failed.forEach(write -> write.fail(new ApiException(error)));
        }
    }

    private record Unsent(Batch batch, BatchBuilder builder) {}

    private final Partition partition;
    private final GroupLog.State state;
    private final Clock clock;
    private final ByteBufAllocator allocator;
    private final long timeoutMs;
    private final Deadline timeout;
    private final GroupRecordCodec codec = new GroupRecordCodec();
    private final Deque<Unsent> unsent = new ArrayDeque<>();
    private final Deque<Batch> uncommitted = new ArrayDeque<>();
    private long backlogBytes;
    private boolean closed;

    ShardWriter(
            Partition partition,
            GroupLog.State state,
            Deadlines deadlines,
            ByteBufAllocator allocator,
            long timeoutMs) {
        this.partition = partition;
        this.state = state;
        this.clock = deadlines.clock();
        this.allocator = allocator;
        this.timeoutMs = timeoutMs;
        this.timeout = deadlines.create(this::failOverdue);
    }

    @Override
    public Future<Void> write(List<? extends GroupRecord> records) {
        if (records.isEmpty()) {
            return Future.succeededFuture();
        }
        if (closed || backlogBytes >= MAX_BACKLOG_BYTES) {
            records.forEach(state::abandon);
            return Future.failedFuture(
                    new ApiException(closed ? ErrorCode.NOT_COORDINATOR : ErrorCode.COORDINATOR_NOT_AVAILABLE));
        }
        for (int i = 0; i < records.size(); i++) {
            try {
                stage(records.get(i));
            } catch (IllegalArgumentException unencodable) {
                records.subList(i, records.size()).forEach(state::abandon);
                return Future.failedFuture(
                        new ApiException(ErrorCode.INVALID_REQUEST, String.valueOf(unencodable.getMessage())));
            }
        }
        Promise<Void> write = Promise.promise();
        unsent.getLast().batch().writes.add(write);
        return write.future();
    }

    /** Catches up with the high watermark. A batch that timed out is applied too: it is in the log after all. */
    void advance() {
        while (!uncommitted.isEmpty() && uncommitted.getFirst().endOffset <= partition.highWatermark()) {
            Batch batch = uncommitted.removeFirst();
            backlogBytes -= batch.bytes;
            batch.records.forEach(state::apply);
            batch.writes.forEach(Promise::complete);
        }
    }

    void close() {
        closed = true;
        timeout.cancel();
        while (!uncommitted.isEmpty()) {
            uncommitted.removeFirst().fail(ErrorCode.NOT_COORDINATOR);
        }
        refuseUnsent(ErrorCode.NOT_COORDINATOR);
    }

    private void stage(GroupRecord record) {
        if (unsent.isEmpty()) {
            partition.loop().execute(this::flush);
        }
        if (unsent.isEmpty() || unsent.getLast().batch().bytes >= FULL_BATCH_BYTES) {
            unsent.add(new Unsent(new Batch(), new BatchBuilder(allocator)));
        }
        Unsent open = unsent.getLast();
        codec.append(record, clock.wallMillis(), open.builder());
        int bytes = open.builder().sizeInBytes() - open.batch().bytes;
        open.batch().records.add(record);
        open.batch().bytes += bytes;
        backlogBytes += bytes;
    }

    private void flush() {
        while (!unsent.isEmpty()) {
            Unsent next = unsent.removeFirst();
            Batch batch = next.batch();
            if (batch.records.isEmpty()) {
                next.builder().close();
                continue;
            }
            ByteBuf bytes = next.builder().build();
            try {
                batch.endOffset = partition
                        .append(bytes, true, error -> onSettled(batch, error))
                        .endOffset();
            } catch (ApiException refusal) {
                // The rest goes too, or a write could succeed with its first records missing.
                refuseUnsent(forClient(refusal.errorCode()));
                refuse(batch, forClient(refusal.errorCode()));
                return;
            } finally {
                bytes.release();
            }
            batch.dueMs = clock.monotonicMillis() + timeoutMs;
            uncommitted.add(batch);
            if (!timeout.isSet()) {
                timeout.setIn(timeoutMs);
            }
        }
    }

    private void onSettled(Batch batch, ErrorCode error) {
        if (error == ErrorCode.NONE) {
            advance();
        } else {
            batch.fail(forClient(error));
        }
    }

    private void failOverdue() {
        long nowMs = clock.monotonicMillis();
        for (Batch batch : uncommitted) {
            if (batch.dueMs > nowMs) {
                timeout.setIn(batch.dueMs - nowMs);
                return;
            }
            batch.fail(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        }
    }

    private void refuseUnsent(ErrorCode error) {
        List<Unsent> refused = List.copyOf(unsent);
        unsent.clear();
        for (Unsent each : refused) {
            each.builder().close();
            refuse(each.batch(), error);
        }
    }

    private void refuse(Batch batch, ErrorCode error) {
        backlogBytes -= batch.bytes;
        batch.records.forEach(state::abandon);
        batch.fail(error);
    }

    /** A group's client knows nothing of the partition behind its coordinator. */
    private static ErrorCode forClient(ErrorCode error) {
        return switch (error) {
            case NOT_LEADER_OR_FOLLOWER, KAFKA_STORAGE_ERROR -> ErrorCode.NOT_COORDINATOR;
            default -> error.retriable() ? ErrorCode.COORDINATOR_NOT_AVAILABLE : ErrorCode.UNKNOWN_SERVER_ERROR;
        };
    }
}
