package dev.weir.broker.log;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What one replica should hold, and which of its earlier versions a crash may take it back to. */
final class ModelLog {
    @SuppressWarnings("ArrayRecordComponent") // never compared, and never changed
    record Batch(
            long baseOffset,
            int epoch,
            long producerId,
            int producerEpoch,
            int sequence,
            long[] timestamps,
            byte[] bytes) {
        long endOffset() {
            return baseOffset + timestamps.length;
        }
    }

    /** @param batches those below the start offset too */
    record Version(boolean exists, long startOffset, long endOffset, List<Batch> batches) {
        static final Version ABSENT = new Version(false, 0, 0, List.of());

        static Version emptyAt(long offset) {
            return new Version(true, offset, offset, List.of());
        }

        Version with(Batch batch) {
            List<Batch> more = Stream.concat(batches.stream(), Stream.of(batch)).toList();
            return new Version(true, startOffset, batch.endOffset(), more);
        }

        Version truncatedTo(long offset) {
            if (offset >= endOffset) {
                return this;
            }
            List<Batch> left = batches.stream()
                    .filter(batch -> batch.endOffset() <= offset)
                    .toList();
            long end = left.size() < batches.size()
                    ? Math.min(offset, batches.get(left.size()).baseOffset())
                    : offset;
            return new Version(true, Math.min(startOffset, end), end, left);
        }

        Version startingAt(long offset) {
            return new Version(true, offset, endOffset, batches);
        }

        List<Batch> from(long offset) {
            return batches.stream().filter(batch -> batch.endOffset() > offset).toList();
        }

        byte[] bytesFrom(long offset) {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            from(offset).forEach(batch -> all.writeBytes(batch.bytes()));
            return all.toByteArray();
        }

        List<TimedOffset> recordsBelow(long limitOffset) {
            List<TimedOffset> records = new ArrayList<>();
            for (Batch batch : from(startOffset)) {
                for (long offset = Math.max(startOffset, batch.baseOffset());
                        offset < Math.min(limitOffset, batch.endOffset());
                        offset++) {
                    long timestamp = batch.timestamps()[(int) (offset - batch.baseOffset())];
                    records.add(new TimedOffset(offset, timestamp, batch.epoch()));
                }
            }
            return records;
        }
    }

    private final List<Version> versions = new ArrayList<>(List.of(Version.ABSENT));
    private int survivesKill;
    private int survivesPowerLoss;

    Version now() {
        return versions.getLast();
    }

    /** Returns the version's number. */
    int add(Version version) {
        versions.add(version);
        return versions.size() - 1;
    }

    int number() {
        return versions.size() - 1;
    }

    void promise(int number, boolean synced) {
        survivesKill = Math.max(survivesKill, number);
        survivesPowerLoss = synced ? Math.max(survivesPowerLoss, number) : survivesPowerLoss;
    }

    List<Version> allowedAfter(boolean powerLoss) {
        return versions.subList(powerLoss ? survivesPowerLoss : survivesKill, versions.size());
    }

    void resetTo(Version recovered) {
        versions.clear();
        versions.add(recovered);
        survivesKill = 0;
        survivesPowerLoss = 0;
    }
}
