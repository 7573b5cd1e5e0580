package dev.weir.broker.log;

import dev.weir.broker.log.segment.LogFolder;
import dev.weir.broker.log.segment.SegmentFile;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** What a log knows of one of its segments, counting batches that have not reached the file. It is never empty. */
final class Segment {
    final long baseOffset;
    final long createdMs;
    long endOffset;
    int sizeBytes;
    long maxTimestamp = -1;
    long lastAppendMs;

    /** Where it starts among all the bytes of the log. Only differences mean anything, so it is not saved. */
    long logPosition;

    private long maxTimestampInFile = -1;
    private @Nullable SegmentFile file;

    Segment(long baseOffset, long createdMs) {
        this.baseOffset = baseOffset;
        this.createdMs = createdMs;
        this.endOffset = baseOffset;
    }

    /** A place in a segment where a batch ends, with the end offset and largest timestamp up to there. */
    record Extent(int sizeBytes, long endOffset, long maxTimestamp) {}

    static Segment read(ByteBuf in) {
        Segment segment = new Segment(in.readLong(), in.readLong());
        segment.lastAppendMs = in.readLong();
        segment.setExtent(new Extent(in.readInt(), in.readLong(), in.readLong()));
        return segment;
    }

    void write(ByteBuf out) {
        out.writeLong(baseOffset).writeLong(createdMs).writeLong(lastAppendMs);
        out.writeInt(sizeBytes).writeLong(endOffset).writeLong(maxTimestamp);
    }

    Extent extent() {
        return new Extent(sizeBytes, endOffset, maxTimestamp);
    }

    void setExtent(Extent extent) {
        sizeBytes = extent.sizeBytes();
        endOffset = extent.endOffset();
        maxTimestamp = extent.maxTimestamp();
        maxTimestampInFile = maxTimestamp;
    }

    long endLogPosition() {
        return logPosition + sizeBytes;
    }

    /** Made on first use, so that a segment which nobody touches costs a few numbers. */
    SegmentFile file(LogFolder folder) {
        if (file == null) {
            file = folder.segment(baseOffset, maxTimestampInFile);
        }
        return file;
    }

    @Nullable
    SegmentFile fileIfUsed() {
        return file;
    }

    /** For recovery, which has written all of the segment through this file. */
    void adopt(SegmentFile written) {
        file = written;
    }
}
