package dev.weir.broker.log;

import dev.weir.broker.log.segment.BatchCursor;
import dev.weir.broker.log.segment.SegmentFile;
import dev.weir.broker.log.segment.SegmentReader;
import java.io.IOException;

/** A segment as a loop hands it to a reader worker. The extent's bytes are in the file. */
record SegmentView(SegmentFile file, long baseOffset, Segment.Extent extent) {
    SegmentReader reader() throws IOException {
        return file.reader(extent.sizeBytes());
    }

    BatchCursor cursor() throws IOException {
        return file.cursor(extent.sizeBytes());
    }

    long endOffset() {
        return extent.endOffset();
    }

    long maxTimestamp() {
        return extent.maxTimestamp();
    }
}
