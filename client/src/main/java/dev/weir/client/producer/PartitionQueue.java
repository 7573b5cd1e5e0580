package dev.weir.client.producer;

import dev.weir.client.internal.Loop;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.record.RecordBatch;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition's batches, oldest first, from when they open until they and all before them are decided. It belongs to
 * the producer's loop.
 *
 * <p>After a failure nothing is sent until every answer is in, and then the undecided batches go again, in order and
 * with the sequence numbers they had, so that the broker can drop repeats. They are numbered anew, in a new epoch, only
 * when the broker finds the oldest out of order, which proves that it stored none of them.
 */
final class PartitionQueue {
    /** A batch older than this says nothing about the size of the next. */
    private static final long BUSY_MS = 500;

    final TopicPartition id;

    private final Deque<Batch> batches = new ArrayDeque<>(2);
    private @Nullable Batch open;
    private int lastBatchBytes;
    private long lastOpenedMs;

    private int inFlight;
    private int inFlightTo;
    private boolean recovering;
    private long notBeforeMs = Long.MIN_VALUE;

    private long producerId = RecordBatch.NO_PRODUCER_ID;
    private short epoch;
    private int nextSequence;
    /** A broker that knows nothing of a producer takes any sequence number, so the first batch must go alone. */
    private boolean knownToBroker;

    PartitionQueue(TopicPartition id) {
        this.id = id;
    }

    /** The open batch, if a record of this size may join it. */
    @Nullable
    Batch openFor(long recordBytes, int maxBatchBytes) {
        return open != null && open.plainBytes() + recordBytes <= maxBatchBytes ? open : null;
    }

    /** Its buffer is sized by the batch before it, so that a busy partition copies nothing and a quiet one wastes little. */
    Batch openNew(long recordBytes, int maxBatchBytes) {
        closeOpen();
        long now = Loop.nowMs();
        long likelyBytes = now - lastOpenedMs < BUSY_MS ? Math.min(2L * lastBatchBytes, maxBatchBytes) : 0;
        lastOpenedMs = now;
        open = new Batch(id, now, (int) Math.max(RecordBatch.HEADER_BYTES + recordBytes, likelyBytes));
        batches.add(open);
        return open;
    }

    Collection<Batch> batches() {
        return batches;
    }

    boolean isOpen(Batch batch) {
        return batch.equals(open);
    }

    long notBeforeMs() {
        return notBeforeMs;
    }

    /** The batch that may go to this broker next, once its time has come. */
    @Nullable
    Batch next(int leader, int maxInFlight, boolean idempotent) {
        if (inFlight > 0 && (recovering || leader != inFlightTo)) {
            return null;
        }
        // Decided batches count too: the oldest must stay among those that the broker remembers.
        int window = idempotent && !knownToBroker ? 1 : maxInFlight;
        for (Batch batch : batches) {
            if (window-- == 0) {
                break;
            }
            if (!batch.inFlight && !batch.isDecided()) {
                return batch;
            }
        }
        return null;
    }

    /** Gives the batch its sequence number if it has none. Returns false while there is no producer id for that. */
    boolean sequence(Batch batch, ProducerIds ids) {
        if (batch.sequenced) {
            return true;
        }
        if (epoch == Short.MAX_VALUE) {
            ids.retire(producerId);
            producerId = RecordBatch.NO_PRODUCER_ID;
            epoch = 0;
        }
        if (producerId == RecordBatch.NO_PRODUCER_ID) {
            ProducerIds.Identity identity = ids.current();
            if (identity == null) {
                return false;
            }
            producerId = identity.id();
            epoch = identity.epoch();
        }
        batch.sequence(producerId, epoch, nextSequence);
        nextSequence = RecordBatch.sequenceAfter(nextSequence, batch.count());
        return true;
    }

    void sent(Batch batch, int broker) {
        if (isOpen(batch)) {
            closeOpen();
        }
        batch.inFlight = true;
        inFlight++;
        inFlightTo = broker;
        recovering = false;
    }

    void answered(Batch batch) {
        batch.inFlight = false;
        inFlight--;
    }

    void stored(Batch batch) {
        knownToBroker |= batch.sequenced;
    }

    void retryAt(long timeMs) {
        recovering = true;
        notBeforeMs = timeMs;
    }

    /** Behind an undecided batch this is only to be expected. */
    void outOfOrder(Batch batch) {
        recovering = true;
        if (batch.equals(batches.peek()) && batch.sequenced) {
            epoch++;
            nextSequence = 0;
            knownToBroker = false;
            batches.forEach(each -> each.sequenced = false);
        }
    }

    void split(Batch batch) {
        recovering = true;
        List<Batch> before = List.copyOf(batches);
        batches.clear();
        before.forEach(each -> batches.addAll(each.equals(batch) ? batch.split() : List.of(each)));
    }

    void fail(Batch batch, Throwable failure) {
        if (isOpen(batch)) {
            closeOpen();
        }
        batch.fail(failure);
    }

    /** Takes the oldest batch if nothing more will happen to it. */
    @Nullable
    Batch pollFinished() {
        Batch oldest = batches.peek();
        return oldest != null && oldest.isDecided() && !oldest.inFlight ? batches.remove() : null;
    }

    private void closeOpen() {
        if (open != null) {
            lastBatchBytes = open.plainBytes();
            open = null;
        }
    }
}
