package dev.weir.broker.log;

import dev.weir.broker.disk.FileRange;
import dev.weir.protocol.Records;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;

/**
 * The reading side of a partition's log. Only its loop calls it, and results arrive there: at once when the records
 * are in memory. Failures are {@code ApiException}s, such as OFFSET_OUT_OF_RANGE.
 */
public interface LogReader {
    long startOffset();

    /** The offset that the next record will get. */
    long endOffset();

    /** The bytes in the log, whether or not they have reached a segment file. */
    long sizeInBytes();

    /**
     * Whole batches, from the one that holds {@code offset} and all below {@code limitOffset}: in a buffer or as a
     * {@link FileRange}. There may be fewer than would fit. The caller releases them.
     *
     * @param atLeastOne whether the first batch comes even if it is larger than {@code maxBytes}
     */
    Future<Records> read(long offset, long limitOffset, int maxBytes, boolean atLeastOne);

    /** Like {@link #read} with at least one batch, always into a buffer, which the caller releases. */
    Future<ByteBuf> readIntoBuffer(long offset, long limitOffset, int maxBytes);

    /**
     * The bytes that lie between two offsets, without any I/O: exact while {@code offset} is still in memory, and
     * otherwise an estimate that is never too low.
     */
    long bytesBetween(long offset, long limitOffset);

    /** The first record below the limit whose timestamp is at or after the given one. */
    Future<TimedOffset> findByTime(long timestamp, long limitOffset);

    /** The first record below the limit that has the largest timestamp. */
    Future<TimedOffset> findLargestTimestamp(long limitOffset);

    /** The epoch under which an offset was written, or -1. */
    int epochAt(long offset);

    /** The last epoch in the log with its end offset, or epoch -1 with that offset if the log has none. */
    EpochEnd lastEpoch();

    /**
     * The largest epoch in the log that is at most the given one, and where it ends (KIP-101, KIP-279). If there is
     * none, the given epoch and the offset at which the log's first begins, as Kafka answers.
     */
    EpochEnd endOf(int epoch);
}
