package dev.weir.broker.log.segment;

import dev.weir.broker.log.segment.SegmentIndex.Peak;
import dev.weir.broker.log.segment.SegmentIndex.Place;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.Records;
import java.io.IOException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Searches one segment. An index entry is only a hint, which is checked against the batch that it names; an index that
 * misleads or does not help is rebuilt on closing. One thread uses it.
 */
public final class SegmentReader implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(SegmentReader.class);

    /** Up to here, a copy is cheaper than a {@code sendfile} of its own. */
    private static final int MAX_COPIED_BYTES = 32 << 10;

    private static final int MAX_READS_WITH_GOOD_INDEX = 256;

    private final SegmentFile segment;
    private final int sizeBytes;
    private final BatchCursor cursor;
    private boolean indexMisled;

    SegmentReader(SegmentFile segment, int sizeBytes) throws IOException {
        this.segment = segment;
        this.sizeBytes = sizeBytes;
        this.cursor = segment.cursor(sizeBytes);
    }

    /** The cursor, at the first batch that ends at or after this offset. */
    public BatchCursor seek(long offset) throws IOException {
        int bookmark = segment.bookmarkAt(offset);
        if (offset <= segment.baseOffset || bookmark >= 0) {
            cursor.moveTo(Math.max(0, bookmark));
            return cursor;
        }
        jump(segment.index.placeUpTo(offset, sizeBytes - 1), 0);
        while (cursor.hasBatch() && cursor.lastOffset() < offset) {
            cursor.next();
        }
        return cursor;
    }

    /**
     * The cursor, as far on as it is known that no batch before it reaches the timestamp, yet below the limit. If it
     * has moved from the start, it is at a batch with the largest timestamp so far.
     */
    public BatchCursor skipBelow(long timestamp, long limitOffset) throws IOException {
        Peak peak = segment.index.peakBelow(timestamp, limitOffset);
        if (peak != null) {
            if (seek(peak.lastOffset()).hasBatch()
                    && cursor.lastOffset() == peak.lastOffset()
                    && cursor.maxTimestamp() == peak.timestamp()) {
                return cursor;
            }
            indexMisled = true;
        }
        cursor.moveTo(0);
        return cursor;
    }

    /**
     * Whole batches, from the one that holds {@code offset} and all below {@code limitOffset}.
     *
     * @param lease passes to the result if that is a range of the file; with none, the result is a buffer
     */
    public Records read(long offset, long limitOffset, int maxBytes, boolean atLeastOne, Leases.@Nullable Lease lease)
            throws IOException {
        int start = seek(offset).position();
        long maxEnd = Math.min(sizeBytes, (long) start + Math.max(0, maxBytes));
        if (maxEnd - start > SegmentIndex.MIN_INTERVAL_BYTES) {
            jump(segment.index.placeUpTo(limitOffset - 1, maxEnd - 1), start);
        }
        long endOffset = -1;
        while (cursor.hasBatch() && cursor.lastOffset() < limitOffset) {
            if (cursor.position() + cursor.batchBytes() > maxEnd && !(atLeastOne && cursor.position() == start)) {
                endOffset = cursor.baseOffset();
                break;
            }
            endOffset = cursor.lastOffset() + 1;
            cursor.next();
        }
        if (endOffset >= 0) {
            segment.bookmark(endOffset, cursor.position());
        }
        return recordsAt(start, cursor.position() - start, lease);
    }

    private Records recordsAt(int position, int bytes, Leases.@Nullable Lease lease) throws IOException {
        if (bytes == 0) {
            return Records.EMPTY;
        }
        if (lease == null || bytes <= MAX_COPIED_BYTES) {
            return new BufferRecords(cursor.read(position, bytes));
        }
        CachedFile.Pin pin = segment.batches.open();
        try {
            pin.file().load(position, bytes);
        } catch (IOException e) {
            pin.close();
            throw e;
        }
        return new Leases.LeasedRange(lease, pin, position, bytes);
    }

    /** Moves to the place if it is true and further on than the fallback, which is the position of a batch. */
    private void jump(@Nullable Place place, int fallback) throws IOException {
        if (place != null && place.position() > fallback) {
            cursor.moveTo(place.position());
            if (cursor.looksLikeBatch() && cursor.lastOffset() == place.lastOffset()) {
                return;
            }
            indexMisled = true;
        }
        cursor.moveTo(fallback);
    }

    @Override
    public void close() {
        try (cursor) {
            boolean poorIndex = indexMisled || cursor.reads() > MAX_READS_WITH_GOOD_INDEX;
            if (poorIndex && segment.indexRebuilt.compareAndSet(false, true)) {
                LOG.infof("Rebuilding the indexes of %s", segment.path());
                cursor.moveTo(0);
                segment.index.rebuild(cursor);
            }
        } catch (IOException e) {
            LOG.warnf("The indexes of %s could not be rebuilt: %s", segment.path(), e);
        }
    }
}
