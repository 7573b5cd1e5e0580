package dev.weir.broker.log.segment;

import dev.weir.broker.log.segment.IndexFile.Entry;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A segment's two indexes, in Kafka's formats. Offsets are stored relative to the base offset. Safe on any thread.
 *
 * <pre>
 * .index      int32 a batch's last offset, int32 its position
 * .timeindex  int64 the largest timestamp so far, int32 the last offset of the first batch that has it
 * </pre>
 */
final class SegmentIndex {
    /** One read covers this much, so closer entries would save nothing. */
    static final int MIN_INTERVAL_BYTES = 32 << 10;

    private static final int MAX_INTERVAL_BYTES = 1 << 20;

    record Place(long lastOffset, int position) {}

    record Peak(long timestamp, long lastOffset) {}

    private final long baseOffset;
    private final IndexFile offsets;
    private final IndexFile times;

    /** Belongs to the thread that writes the segment. */
    private Sampler sampler;

    SegmentIndex(long baseOffset, CachedFile offsetFile, CachedFile timeFile, long maxTimestamp) {
        this.baseOffset = baseOffset;
        this.offsets = new IndexFile(offsetFile, Integer.BYTES);
        this.times = new IndexFile(timeFile, Long.BYTES);
        this.sampler = new Sampler(maxTimestamp);
    }

    /** Takes note of every batch that is written, in order. */
    void add(ByteBuf buffer, int batch, int position, int intervalBytes) throws IOException {
        if (sampler.isDue(buffer, batch, position, intervalBytes)) {
            synchronized (this) {
                offsets.add(sampler.place);
                if (sampler.peak != null) {
                    times.add(sampler.peak);
                }
            }
        }
    }

    synchronized void writePending() throws IOException {
        offsets.writePending();
        times.writePending();
    }

    /** The last known batch that ends at or before the offset and starts at or before the position. */
    synchronized @Nullable Place placeUpTo(long offset, long position) throws IOException {
        Entry entry = offsets.floor(e -> baseOffset + e.key() <= offset && e.value() <= position);
        return entry == null ? null : new Place(baseOffset + entry.key(), entry.value());
    }

    /** The last known peak below both the timestamp and the offset. */
    synchronized @Nullable Peak peakBelow(long timestamp, long offset) throws IOException {
        Entry entry = times.floor(e -> e.key() < timestamp && baseOffset + e.value() < offset);
        return entry == null ? null : new Peak(entry.key(), baseOffset + entry.value());
    }

    /**
     * Forgets the batches from this offset on.
     *
     * @param sync needed if other batches may take their place: an old entry could then pass the checks by chance
     */
    synchronized void truncate(long endOffset, long maxTimestamp, boolean sync) throws IOException {
        offsets.replace(offsets.select(e -> e.value() > 0 && baseOffset + e.key() < endOffset), sync);
        times.replace(times.select(e -> e.key() > 0 && baseOffset + e.value() < endOffset), sync);
        sampler = new Sampler(maxTimestamp);
    }

    /** Replaces the entries for the batches that the cursor has ahead of it, and keeps any for later ones. */
    void rebuild(BatchCursor cursor) throws IOException {
        Sampler fresh = new Sampler(-1);
        List<Entry> places = new ArrayList<>();
        List<Entry> peaks = new ArrayList<>();
        long lastOffset = baseOffset;
        for (; cursor.hasBatch(); cursor.next()) {
            lastOffset = cursor.lastOffset();
            if (fresh.isDue(cursor.window(), cursor.index(), cursor.position(), MIN_INTERVAL_BYTES)) {
                places.add(fresh.place);
                if (fresh.peak != null) {
                    peaks.add(fresh.peak);
                }
            }
        }
        long covered = lastOffset - baseOffset;
        synchronized (this) {
            places.addAll(offsets.select(e -> e.key() > covered && e.value() >= cursor.position()));
            peaks.addAll(times.select(e -> e.value() > covered && e.key() > fresh.maxTimestamp));
            offsets.replace(places, false);
            times.replace(peaks, false);
        }
    }

    synchronized void delete() throws IOException {
        offsets.delete();
        times.delete();
    }

    /** Chooses the batches that get entries. */
    private final class Sampler {
        private static final int NOT_RISEN = -1;

        long maxTimestamp;
        Entry place = new Entry(0, 0);

        @Nullable
        Entry peak;

        private int risenAtOffset = NOT_RISEN;

        Sampler(long maxTimestamp) {
            this.maxTimestamp = maxTimestamp;
        }

        /** If so, {@link #place} and {@link #peak} are the entries to add. */
        boolean isDue(ByteBuf buffer, int batch, int position, int intervalBytes) {
            int offset = (int) (RecordBatch.lastOffset(buffer, batch) - baseOffset);
            long timestamp = RecordBatch.maxTimestamp(buffer, batch);
            if (timestamp > maxTimestamp) {
                maxTimestamp = timestamp;
                risenAtOffset = offset;
            }
            if (position - place.value() < Math.clamp(intervalBytes, MIN_INTERVAL_BYTES, MAX_INTERVAL_BYTES)) {
                return false;
            }
            place = new Entry(offset, position);
            peak = risenAtOffset == NOT_RISEN ? null : new Entry(maxTimestamp, risenAtOffset);
            risenAtOffset = NOT_RISEN;
            return true;
        }
    }
}
