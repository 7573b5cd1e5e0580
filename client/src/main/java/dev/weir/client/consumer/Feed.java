package dev.weir.client.consumer;

import dev.weir.client.OffsetQuery;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.record.RecordReader;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One assigned partition: where the consumer is in it, and what has been fetched ahead. On the consumer's loop. */
final class Feed {
    static final long UNKNOWN = -1;

    /** One to read while the next is fetched. */
    private static final int MAX_CHUNKS = 2;

    final TopicPartition id;

    /** By the user. */
    boolean paused;
    /** By a failure. */
    boolean stopped;
    /** While it is being given or taken, and for good once it is gone. */
    boolean withheld = true;

    /** In the dispatcher's line. */
    boolean queued;

    boolean fetching;
    int failures;
    long notBeforeMs = Long.MIN_VALUE;

    /** Where to start while the position is unknown. Null means at the committed offset. */
    @Nullable
    OffsetQuery start;
    /** Stands for the question about the start that is out, if its answer is still wanted. */
    @Nullable
    Object lookup;

    /** The first offset that is with a handler, and that handler's future if it returned one. */
    long unfinishedOffset = UNKNOWN;

    @Nullable
    Future<Void> handling;

    long committedOffset = UNKNOWN;
    long endOffset = UNKNOWN;

    private final Queue<Chunk> chunks = new ArrayDeque<>(MAX_CHUNKS);
    private long position = UNKNOWN;
    private long fetchOffset = UNKNOWN;
    private @Nullable RecordReader batch;
    private boolean peeked;

    Feed(TopicPartition id) {
        this.id = id;
    }

    /** The next offset to deliver. */
    long position() {
        return position;
    }

    long fetchOffset() {
        return fetchOffset;
    }

    /** All before this offset is done. */
    long doneOffset() {
        return unfinishedOffset == UNKNOWN ? position : unfinishedOffset;
    }

    boolean isRunning() {
        return !paused && !stopped && !withheld;
    }

    boolean canDeliver() {
        return isRunning() && handling == null && !chunks.isEmpty();
    }

    boolean hasRoom() {
        return chunks.size() < MAX_CHUNKS;
    }

    int chunkCount() {
        return chunks.size();
    }

    long bufferedBytes() {
        long bytes = 0;
        for (Chunk chunk : chunks) {
            bytes += chunk.sizeInBytes();
        }
        return bytes;
    }

    void seek(long offset) {
        position = offset;
        start = null;
        lookup = null;
        dropFetched();
    }

    void seek(OffsetQuery where) {
        seek(UNKNOWN);
        start = where;
    }

    void dropFetched() {
        closeBatch();
        chunks.forEach(Chunk::close);
        chunks.clear();
        fetchOffset = position;
    }

    void add(Chunk chunk) {
        chunks.add(chunk);
        fetchOffset = Math.max(fetchOffset, chunk.endOffset());
    }

    /** A reader that stands on the next record until {@link #take}, or null if none is here. It throws for bad data. */
    @Nullable
    RecordReader peek() {
        if (peeked || (batch != null && advance(batch))) {
            return batch;
        }
        return openNextBatch();
    }

    void take(long offset) {
        position = offset + 1;
        peeked = false;
    }

    /** A batch may begin before the position. */
    private boolean advance(RecordReader records) {
        while (!peeked && records.next()) {
            peeked = records.offset() >= position;
        }
        return peeked;
    }

    private @Nullable RecordReader openNextBatch() {
        while (!chunks.isEmpty()) {
            Chunk chunk = chunks.element();
            closeBatch();
            position = Math.max(position, chunk.passedOffset());
            batch = chunk.nextBatch();
            if (batch == null) {
                position = Math.max(position, chunk.passedOffset());
                chunks.remove().close();
            } else if (advance(batch)) {
                return batch;
            }
        }
        return null;
    }

    private void closeBatch() {
        peeked = false;
        if (batch != null) {
            batch.close();
            batch = null;
        }
    }
}
