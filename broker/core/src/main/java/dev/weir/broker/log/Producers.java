package dev.weir.broker.log;

import dev.weir.broker.log.segment.BatchCursor;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The idempotent producers of one log. An unknown one may start at any sequence. One thread at a time uses it. */
final class Producers {
    /** Clients choose the keys, and unlike a probing table this stays fast when they collide. */
    private final Map<Long, Producer> byId = new HashMap<>();

    private long recentId = -1;
    private @Nullable Producer recent;

    void read(ByteBuf in) {
        for (int left = in.readInt(); left > 0; left--) {
            byId.put(in.readLong(), Producer.read(in));
        }
    }

    void write(ByteBuf out) {
        out.writeInt(byId.size());
        byId.forEach((id, producer) -> producer.write(out.writeLong(id)));
    }

    /** The original if this batch repeats one, or null if it may be appended. Throws {@code ApiException} if neither. */
    @Nullable
    Appended check(ByteBuf buffer, int batch) {
        Producer producer = isSequenced(buffer, batch) ? find(RecordBatch.producerId(buffer, batch)) : null;
        return producer == null ? null : producer.check(buffer, batch);
    }

    void record(ByteBuf buffer, int batch, long wallMs) {
        if (!isSequenced(buffer, batch)) {
            return;
        }
        long id = RecordBatch.producerId(buffer, batch);
        Producer producer = find(id);
        if (producer == null) {
            producer = new Producer(RecordBatch.baseOffset(buffer, batch));
            byId.put(id, producer);
            recent = producer;
        }
        producer.record(buffer, batch);
        producer.lastAppendMs = wallMs;
    }

    /** Returns whether there were any. */
    boolean expireIdleSince(long wallMs) {
        recentId = -1;
        return !byId.isEmpty() && byId.values().removeIf(producer -> producer.lastAppendMs <= wallMs);
    }

    /** A copy without the batches that reach past this offset. Use it only after {@link #dropEmpty()}. */
    Producers truncatedTo(long offset) {
        Producers copy = new Producers();
        byId.forEach((id, producer) -> {
            if (producer.firstOffset < offset) {
                copy.byId.put(id, producer.truncatedTo(offset));
            }
        });
        return copy;
    }

    /** Whether a producer lacks batches that could be in a segment which ends here. */
    boolean needsBatchesBelow(long endOffset) {
        return byId.values().stream()
                .anyMatch(producer -> producer.needsEarlierBatches() && producer.firstOffset < endOffset);
    }

    /** Takes the batches that are lacking from a segment. Segments must come newest first. */
    void fillFrom(BatchCursor segment) throws IOException {
        Producers earlier = new Producers();
        for (; segment.hasBatch(); segment.next()) {
            Producer known = find(RecordBatch.producerId(segment.window(), segment.index()));
            if (known != null && known.needsEarlierBatches() && segment.baseOffset() < known.keptFrom()) {
                earlier.record(segment.window(), segment.index(), known.lastAppendMs);
            }
        }
        byId.forEach((id, producer) -> {
            Producer found = earlier.byId.get(id);
            if (found != null) {
                producer.prepend(found);
            }
        });
    }

    void dropEmpty() {
        recentId = -1;
        byId.values().removeIf(Producer::isEmpty);
    }

    private @Nullable Producer find(long id) {
        if (id != recentId || id < 0) {
            recent = byId.get(id);
            recentId = id;
        }
        return recent;
    }

    private static boolean isSequenced(ByteBuf buffer, int batch) {
        return RecordBatch.producerId(buffer, batch) >= 0 && RecordBatch.baseSequence(buffer, batch) >= 0;
    }
}
