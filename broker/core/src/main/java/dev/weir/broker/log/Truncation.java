package dev.weir.broker.log;

import dev.weir.broker.log.segment.BatchCursor;
import dev.weir.broker.log.segment.SegmentReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a log will be once it is truncated, worked out from its files by a worker.
 *
 * @param lastSegment what is left of the segment that is cut in two, if one is
 */
record Truncation(long endOffset, Segment.@Nullable Extent lastSegment, Producers producers) {
    /** @param producers already {@link Producers#truncatedTo} the offset, and the worker's to complete */
    static Truncation plan(List<SegmentView> segments, long offset, Producers producers) throws IOException {
        long endOffset = offset;
        Segment.Extent cut = null;
        List<SegmentView> left = new ArrayList<>();
        for (SegmentView segment : segments) {
            if (segment.endOffset() <= offset) {
                left.add(segment);
            } else if (segment.baseOffset() < offset) {
                int sizeBytes;
                try (SegmentReader reader = segment.reader()) {
                    BatchCursor firstDropped = reader.seek(offset);
                    sizeBytes = firstDropped.position();
                    endOffset = firstDropped.hasBatch() ? Math.min(offset, firstDropped.baseOffset()) : offset;
                }
                if (sizeBytes > 0) {
                    long maxTimestamp = new TimeSearch(List.of(segment), 0, endOffset).largestTimestamp();
                    cut = new Segment.Extent(sizeBytes, endOffset, maxTimestamp);
                    left.add(new SegmentView(segment.file(), segment.baseOffset(), cut));
                }
            }
        }
        for (SegmentView segment : left.reversed()) {
            if (!producers.needsBatchesBelow(segment.endOffset())) {
                break;
            }
            try (BatchCursor batches = segment.cursor()) {
                producers.fillFrom(batches);
            }
        }
        producers.dropEmpty();
        return new Truncation(endOffset, cut, producers);
    }
}
