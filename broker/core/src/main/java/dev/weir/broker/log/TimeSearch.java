package dev.weir.broker.log;

import dev.weir.broker.log.segment.BatchCursor;
import dev.weir.broker.log.segment.SegmentReader;
import dev.weir.protocol.record.RecordBatch;
import dev.weir.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;

/** Searches by timestamp among the records from {@code startOffset} to {@code limitOffset}. It runs on a worker. */
record TimeSearch(List<SegmentView> segments, long startOffset, long limitOffset) {
    TimedOffset firstAtOrAfter(long timestamp) throws IOException {
        for (SegmentView segment : segments) {
            if (segment.maxTimestamp() >= timestamp && overlaps(segment)) {
                TimedOffset found = firstAtOrAfter(segment, timestamp);
                if (found.offset() >= 0) {
                    return found;
                }
            }
        }
        return TimedOffset.NONE;
    }

    TimedOffset firstWithLargestTimestamp() throws IOException {
        long largest = largestTimestamp();
        return largest < 0 ? TimedOffset.NONE : firstAtOrAfter(largest);
    }

    long largestTimestamp() throws IOException {
        long largest = -1;
        for (SegmentView segment : segments.reversed()) {
            if (segment.maxTimestamp() > largest && overlaps(segment)) {
                boolean whole = covers(segment.baseOffset(), segment.endOffset() - 1);
                largest = whole ? segment.maxTimestamp() : Math.max(largest, largestTimestampInPartOf(segment));
            }
        }
        return largest;
    }

    private TimedOffset firstAtOrAfter(SegmentView segment, long timestamp) throws IOException {
        try (SegmentReader reader = segment.reader()) {
            BatchCursor batch = skipBelow(reader, timestamp, false);
            for (; batch.hasBatch() && batch.baseOffset() < limitOffset; batch.next()) {
                if (batch.maxTimestamp() >= timestamp) {
                    TimedOffset found = search(batch, timestamp, true);
                    if (found.offset() >= 0) {
                        return found;
                    }
                }
            }
            return TimedOffset.NONE;
        }
    }

    private long largestTimestampInPartOf(SegmentView segment) throws IOException {
        try (SegmentReader reader = segment.reader()) {
            long largest = -1;
            BatchCursor batch = skipBelow(reader, Long.MAX_VALUE, true);
            for (; batch.hasBatch() && batch.baseOffset() < limitOffset; batch.next()) {
                if (covers(batch.baseOffset(), batch.lastOffset())) {
                    largest = Math.max(largest, batch.maxTimestamp());
                } else {
                    largest = Math.max(largest, search(batch, 0, false).timestamp());
                }
            }
            return largest;
        }
    }

    /** @param needsPeak whether the batch skipped to stands for those before it, and so must be wholly in range */
    private BatchCursor skipBelow(SegmentReader reader, long timestamp, boolean needsPeak) throws IOException {
        BatchCursor batch = reader.skipBelow(timestamp, limitOffset);
        boolean inRange = batch.hasBatch() && (needsPeak ? batch.baseOffset() : batch.lastOffset()) >= startOffset;
        return inRange ? batch : reader.seek(startOffset);
    }

    /** Among the batch's records in range with at least this timestamp, the first, or else the latest. */
    private TimedOffset search(BatchCursor batch, long minTimestamp, boolean first) throws IOException {
        ByteBuf bytes = batch.read(batch.position(), batch.batchBytes());
        try (RecordReader records = new RecordReader(bytes, 0)) {
            TimedOffset found = TimedOffset.NONE;
            while (records.next() && !(first && found.offset() >= 0)) {
                long timestamp = records.timestamp();
                if (covers(records.offset(), records.offset())
                        && timestamp >= minTimestamp
                        && (found.offset() < 0 || timestamp > found.timestamp())) {
                    found = new TimedOffset(records.offset(), timestamp, RecordBatch.partitionLeaderEpoch(bytes, 0));
                }
            }
            return found;
        } finally {
            bytes.release();
        }
    }

    private boolean overlaps(SegmentView segment) {
        return segment.endOffset() > startOffset && segment.baseOffset() < limitOffset;
    }

    private boolean covers(long firstOffset, long lastOffset) {
        return firstOffset >= startOffset && lastOffset < limitOffset;
    }
}
