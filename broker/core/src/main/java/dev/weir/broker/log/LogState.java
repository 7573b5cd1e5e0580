package dev.weir.broker.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.broker.metadata.ReplicaId;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * All that a log is, apart from its bytes. It does no I/O: the live log and recovery apply the same changes to it, and
 * checkpoints save it. It belongs to the log's loop.
 */
final class LogState {
    private static final long NO_HOLE = Long.MAX_VALUE;

    final ReplicaId replica;

    /** Random, and so different even for a replica that is deleted and made again. It is in the folder's stamp. */
    final long logId;

    final List<Segment> segments = new ArrayList<>(1);
    final Epochs epochs = new Epochs();
    Producers producers = new Producers();
    long startOffset;
    long endOffset;
    long committedOffset;
    long endLogPosition;
    boolean damaged;
    private long firstLostOffset = NO_HOLE;

    LogState(ReplicaId replica, long logId) {
        this.replica = replica;
        this.logId = logId;
    }

    static LogState read(ByteBuf in) {
        long logId = in.readLong();
        String topic = in.readCharSequence(in.readUnsignedShort(), UTF_8).toString();
        UUID topicId = new UUID(in.readLong(), in.readLong());
        LogState state = new LogState(new ReplicaId(topic, topicId, in.readInt(), in.readInt()), logId);
        state.startOffset = in.readLong();
        state.endOffset = in.readLong();
        state.committedOffset = in.readLong();
        state.damaged = in.readBoolean();
        state.firstLostOffset = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            state.segments.add(Segment.read(in));
        }
        state.renumberPositions();
        state.epochs.read(in);
        state.producers.read(in);
        return state;
    }

    /** On the heap, so there is nothing to release. */
    ByteBuf toBytes() {
        byte[] topic = replica.topic().getBytes(UTF_8);
        ByteBuf out =
                Unpooled.buffer().writeLong(logId).writeShort(topic.length).writeBytes(topic);
        out.writeLong(replica.topicId().getMostSignificantBits());
        out.writeLong(replica.topicId().getLeastSignificantBits());
        out.writeInt(replica.partition()).writeInt(replica.generation());
        out.writeLong(startOffset).writeLong(endOffset).writeLong(committedOffset);
        out.writeBoolean(damaged).writeLong(firstLostOffset);
        out.writeInt(segments.size());
        segments.forEach(segment -> segment.write(out));
        epochs.write(out);
        producers.write(out);
        return out;
    }

    void append(ByteBuf buffer, int batch, int bytes, boolean newSegment, long wallMs) {
        long baseOffset = RecordBatch.baseOffset(buffer, batch);
        if (newSegment) {
            Segment next = new Segment(baseOffset, wallMs);
            next.logPosition = endLogPosition;
            segments.add(next);
        }
        endOffset = RecordBatch.lastOffset(buffer, batch) + 1;
        endLogPosition += bytes;
        Segment segment = segments.getLast();
        segment.endOffset = endOffset;
        segment.sizeBytes += bytes;
        segment.maxTimestamp = Math.max(segment.maxTimestamp, RecordBatch.maxTimestamp(buffer, batch));
        segment.lastAppendMs = wallMs;
        epochs.record(RecordBatch.partitionLeaderEpoch(buffer, batch), baseOffset);
        producers.record(buffer, batch, wallMs);
    }

    /** Returns the segments that end by {@code dropOffset}, which are no longer the log's. */
    List<Segment> advanceStart(long offset, long dropOffset) {
        startOffset = Math.max(startOffset, offset);
        committedOffset = Math.max(committedOffset, startOffset);
        epochs.dropEndingBy(startOffset);
        return remove(0, indexOfSegmentAt(dropOffset));
    }

    /**
     * Ends the log here, and returns the segments that lie wholly beyond. A segment that is cut in two must have been
     * given its new extent.
     */
    List<Segment> truncate(long offset, Producers left) {
        List<Segment> dropped = remove(indexOfSegmentAt(offset), segments.size());
        endOffset = offset;
        startOffset = Math.min(startOffset, offset);
        committedOffset = Math.min(committedOffset, offset);
        firstLostOffset = firstLostOffset >= offset ? NO_HOLE : firstLostOffset;
        epochs.dropFrom(offset);
        producers = left;
        renumberPositions();
        return dropped;
    }

    /** Returns all the segments. */
    List<Segment> restartAt(long offset) {
        List<Segment> dropped = truncate(Long.MIN_VALUE, new Producers());
        startOffset = offset;
        endOffset = offset;
        committedOffset = offset;
        return dropped;
    }

    void markLost(long offset) {
        damaged = true;
        firstLostOffset = Math.min(firstLostOffset, offset);
    }

    void markWhole() {
        damaged = false;
        firstLostOffset = NO_HOLE;
    }

    long intactEndOffset() {
        return Math.clamp(firstLostOffset, startOffset, endOffset);
    }

    long sizeBytes() {
        return segments.isEmpty() ? 0 : endLogPosition - segments.getFirst().logPosition;
    }

    /** The first segment that ends after this offset, or the number of segments. */
    int indexOfSegmentAt(long offset) {
        int low = 0;
        int high = segments.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (segments.get(middle).endOffset > offset) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    /** After segments have changed in size. The log's tail must be empty. */
    void renumberPositions() {
        endLogPosition = 0;
        for (Segment segment : segments) {
            segment.logPosition = endLogPosition;
            endLogPosition += segment.sizeBytes;
        }
    }

    private List<Segment> remove(int from, int to) {
        List<Segment> range = segments.subList(from, to);
        List<Segment> removed = List.copyOf(range);
        range.clear();
        return removed;
    }
}
