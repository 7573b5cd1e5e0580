package dev.weir.client.consumer;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.FetchResponse;
import dev.weir.protocol.record.RecordBatch;
import dev.weir.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The whole batches that one fetch brought for one partition, read one after another. It holds them until closed. */
final class Chunk implements AutoCloseable {
    private final ByteBuf bytes;
    private final int end;
    private final long endOffset;
    private final boolean checkCrcs;
    private final Queue<FetchResponse.AbortedTransaction> abortsAhead =
            new PriorityQueue<>(Comparator.comparingLong(abort -> abort.firstOffset));
    private final Set<Long> abortingProducers = new HashSet<>();
    private int position;
    private long passedOffset = -1;

    private Chunk(
            ByteBuf bytes, int end, long endOffset, List<FetchResponse.AbortedTransaction> aborts, boolean checkCrcs) {
        this.bytes = bytes.retain();
        this.position = bytes.readerIndex();
        this.end = end;
        this.endOffset = endOffset;
        this.checkCrcs = checkCrcs;
        abortsAhead.addAll(aborts);
    }

    /**
     * Null if there is no whole batch. It ends before a batch that is not in the known format, and throws if that is the
     * first.
     */
    static @Nullable Chunk of(ByteBuf bytes, List<FetchResponse.AbortedTransaction> aborts, boolean checkCrcs) {
        int end = bytes.readerIndex();
        long endOffset = -1;
        while (bytes.writerIndex() - end >= RecordBatch.HEADER_BYTES) {
            int size = RecordBatch.sizeInBytes(bytes, end);
            boolean readable = size >= RecordBatch.HEADER_BYTES && RecordBatch.magic(bytes, end) == RecordBatch.MAGIC;
            if (!readable && endOffset < 0) {
                throw new ApiException(
                        ErrorCode.CORRUPT_MESSAGE, "The batch is damaged, or in a format from before Kafka 0.11");
            }
            if (!readable || size > bytes.writerIndex() - end) {
                break;
            }
            endOffset = RecordBatch.lastOffset(bytes, end) + 1;
            end += size;
        }
        return endOffset < 0 ? null : new Chunk(bytes, end, endOffset, aborts, checkCrcs);
    }

    /** Where the next fetch starts. */
    long endOffset() {
        return endOffset;
    }

    int sizeInBytes() {
        return end - bytes.readerIndex();
    }

    /** Just past the last batch that was opened or passed over. Compaction can leave that beyond its last record. */
    long passedOffset() {
        return passedOffset;
    }

    /** The next batch that is meant for users, which the caller closes; null after the last. */
    @Nullable
    RecordReader nextBatch() {
        while (position < end) {
            int batch = position;
            if (checkCrcs && !RecordBatch.checksumMatches(bytes, batch)) {
                throw new ApiException(ErrorCode.CORRUPT_MESSAGE, "The batch fails its checksum");
            }
            position += RecordBatch.sizeInBytes(bytes, batch);
            passedOffset = RecordBatch.lastOffset(bytes, batch) + 1;
            if (!isAborted(batch) && !RecordBatch.isControl(bytes, batch)) {
                return new RecordReader(bytes, batch);
            }
        }
        return null;
    }

    @Override
    public void close() {
        bytes.release();
    }

    /** A producer's records are aborted from the first offset that the broker lists until its next marker. */
    private boolean isAborted(int batch) {
        if (!RecordBatch.isTransactional(bytes, batch)) {
            return false;
        }
        while (!abortsAhead.isEmpty() && abortsAhead.element().firstOffset < passedOffset) {
            abortingProducers.add(abortsAhead.remove().producerId);
        }
        long producer = RecordBatch.producerId(bytes, batch);
        return RecordBatch.isControl(bytes, batch)
                ? abortingProducers.remove(producer)
                : abortingProducers.contains(producer);
    }
}
