package dev.weir.broker.log;

import dev.weir.broker.disk.FileRange;
import dev.weir.broker.log.memory.Tail;
import dev.weir.broker.log.segment.DamagedSegmentException;
import dev.weir.broker.log.segment.Leases;
import dev.weir.broker.log.segment.SegmentReader;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.Executor;
import org.jboss.logging.Logger;

/** Reads one loop's logs: at once from a tail, or else from a segment on a reader worker. It belongs to that loop. */
final class LogReads {
    private static final Logger LOG = Logger.getLogger(LogReads.class);
    private static final Future<Records> NO_RECORDS = Future.succeededFuture(Records.EMPTY);

    interface Search {
        TimedOffset in(TimeSearch records) throws IOException;
    }

    private final Loop loop;
    private final Executor readers;
    private final ByteBufAllocator allocator;

    LogReads(Loop loop, Executor readers, ByteBufAllocator allocator) {
        this.loop = loop;
        this.readers = readers;
        this.allocator = allocator;
    }

    record Request(long offset, long limitOffset, int maxBytes, boolean atLeastOne, boolean intoBuffer) {
        Request from(long laterOffset) {
            return new Request(laterOffset, limitOffset, maxBytes, atLeastOne, intoBuffer);
        }
    }

    Future<Records> read(ReplicaLog log, Request request) {
        LogState state = log.state;
        if (request.offset() < state.startOffset || request.offset() > state.endOffset) {
            return Future.failedFuture(outOfRange(state, request.offset()));
        }
        if (request.offset() >= Math.min(request.limitOffset(), state.endOffset)
                || (request.maxBytes() <= 0 && !request.atLeastOne())) {
            return NO_RECORDS;
        }
        int index = state.indexOfSegmentAt(request.offset());
        if (request.offset() >= log.tail.firstOffset() || !hasFlushedFrom(log, index)) {
            return Future.succeededFuture(readTail(log.tail, request));
        }
        return readSegment(log, state.segments.get(index), request);
    }

    /** False where the offset is in a hole that only batches in memory follow. */
    private static boolean hasFlushedFrom(ReplicaLog log, int segmentIndex) {
        return segmentIndex < log.state.segments.size()
                && log.state.segments.get(segmentIndex).logPosition < log.tail.flushedLogPosition();
    }

    private Records readTail(Tail tail, Request request) {
        long from = tail.find(request.offset());
        long limit = tail.find(request.limitOffset());
        long to = tail.firstBeyond(tail.logPositionOf(from) + Math.max(0, request.maxBytes()), from, limit);
        if (to == from && from < limit && request.atLeastOne()) {
            to++;
        }
        if (to == from) {
            return Records.EMPTY;
        }
        ByteBuf buffer = allocator.directBuffer((int) (tail.logPositionOf(to) - tail.logPositionOf(from)));
        tail.copy(from, to, buffer);
        return new BufferRecords(buffer);
    }

    private Future<Records> readSegment(ReplicaLog log, Segment segment, Request request) {
        SegmentView view = log.flushedPartOf(segment);
        boolean mustFindBatch = request.atLeastOne()
                && view.extent().sizeBytes() == segment.sizeBytes
                && view.endOffset() <= request.limitOffset();
        Leases.Lease lease = log.leases().take();
        return loop.offload(readers, () -> readUnder(lease, view, request)).transform(outcome -> {
            if (outcome.failed()) {
                return Future.failedFuture(explain(log, segment, request.offset(), outcome.cause()));
            }
            boolean inFinalHole = mustFindBatch && outcome.result().sizeInBytes() == 0;
            return inFinalHole ? log.read(request.from(view.endOffset())) : Future.succeededFuture(outcome.result());
        });
    }

    private static Records readUnder(Leases.Lease lease, SegmentView segment, Request request) throws IOException {
        Records records = Records.EMPTY;
        try (SegmentReader reader = segment.reader()) {
            records = reader.read(
                    request.offset(),
                    request.limitOffset(),
                    request.maxBytes(),
                    request.atLeastOne(),
                    request.intoBuffer() ? null : lease);
            return records;
        } finally {
            if (!(records instanceof FileRange)) {
                lease.release();
            }
        }
    }

    /** Searches what is in the segment files. */
    Future<TimedOffset> search(ReplicaLog log, long limitOffset, Search search) {
        TimeSearch records = new TimeSearch(log.flushedSegments(), log.state.startOffset, limitOffset);
        Leases.Lease lease = log.leases().take();
        return loop.offload(readers, () -> {
                    try {
                        return search.in(records);
                    } finally {
                        lease.release();
                    }
                })
                .recover(cause -> {
                    if (cause instanceof NoSuchFileException && log.state.startOffset > records.startOffset()) {
                        return log.search(limitOffset, search);
                    }
                    return Future.failedFuture(storageError(log, cause));
                });
    }

    Future<Truncation> planTruncation(ReplicaLog log, long offset) {
        var segments = log.flushedSegments();
        Producers producers = log.state.producers.truncatedTo(offset);
        return loop.offload(readers, () -> Truncation.plan(segments, offset, producers))
                .recover(cause -> Future.failedFuture(storageError(log, cause)));
    }

    private static ApiException explain(ReplicaLog log, Segment segment, long offset, Throwable cause) {
        if (offset < log.state.startOffset) {
            return outOfRange(log.state, offset);
        }
        boolean lost = cause instanceof DamagedSegmentException || cause instanceof NoSuchFileException;
        if (lost && log.state.segments.contains(segment)) {
            log.markLost(segment.baseOffset);
        }
        return storageError(log, cause);
    }

    private static ApiException storageError(ReplicaLog log, Throwable cause) {
        if (log.isClosed()) {
            return log.closedError();
        }
        if (log.shouldReportReadError()) {
            LOG.errorf("%s cannot be read: %s", log.state.replica, cause);
        }
        return new ApiException(ErrorCode.KAFKA_STORAGE_ERROR, "The log of " + log.state.replica + " cannot be read");
    }

    private static ApiException outOfRange(LogState log, long offset) {
        return new ApiException(
                ErrorCode.OFFSET_OUT_OF_RANGE,
                "Offset " + offset + " is outside " + log.startOffset + " to " + log.endOffset + " of " + log.replica);
    }

    /** Exact within the tail. Below it, whole segments are counted. */
    static long bytesBetween(ReplicaLog log, long offset, long limitOffset) {
        LogState state = log.state;
        Tail tail = log.tail;
        if (offset >= Math.min(limitOffset, state.endOffset)) {
            return 0;
        }
        long limit = tail.logPositionOf(tail.find(limitOffset));
        if (offset >= tail.firstOffset()) {
            return limit - tail.logPositionOf(tail.find(offset));
        }
        int index = state.indexOfSegmentAt(offset);
        return index == state.segments.size() ? 0 : Math.max(0, limit - state.segments.get(index).logPosition);
    }
}
