package dev.weir.broker.log;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;

/** What a follower demands of its leader's batches before it stores any of them. */
final class FollowerChecks {
    private FollowerChecks() {}

    static void check(LogState log, ByteBuf batches) {
        long endOffset = log.endOffset;
        int epoch = log.epochs.last();
        for (int at = batches.readerIndex(); at < batches.writerIndex(); at += RecordBatch.sizeInBytes(batches, at)) {
            requireIntact(log, batches, at, endOffset);
            long baseOffset = RecordBatch.baseOffset(batches, at);
            long lastOffset = RecordBatch.lastOffset(batches, at);
            // A log that restarted at its leader's start offset may find that in the middle of a batch.
            boolean mayOverlap =
                    epoch == Epochs.NONE && log.segments.isEmpty() && at == batches.readerIndex() && baseOffset >= 0;
            if (lastOffset < baseOffset || (mayOverlap ? lastOffset : baseOffset) < endOffset) {
                throw refusal(log, "has offsets " + baseOffset + " to " + lastOffset + ", expected " + endOffset);
            }
            int batchEpoch = RecordBatch.partitionLeaderEpoch(batches, at);
            if (batchEpoch < epoch) {
                throw refusal(log, "at offset " + baseOffset + " has epoch " + batchEpoch + ", expected " + epoch);
            }
            endOffset = lastOffset + 1;
            epoch = batchEpoch;
        }
    }

    private static void requireIntact(LogState log, ByteBuf batches, int at, long offset) {
        int available = batches.writerIndex() - at;
        if (available < RecordBatch.HEADER_BYTES
                || RecordBatch.magic(batches, at) != RecordBatch.MAGIC
                || RecordBatch.sizeInBytes(batches, at) < RecordBatch.HEADER_BYTES
                || RecordBatch.sizeInBytes(batches, at) > available) {
            throw refusal(log, "at offset " + offset + " is cut short or malformed");
        }
        if (!RecordBatch.checksumMatches(batches, at)) {
            throw refusal(log, "at offset " + offset + " has a bad checksum");
        }
    }

    private static ApiException refusal(LogState log, String problem) {
        return new ApiException(ErrorCode.CORRUPT_MESSAGE, "A batch for " + log.replica + " " + problem);
    }
}
