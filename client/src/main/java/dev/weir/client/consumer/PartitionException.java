package dev.weir.client.consumer;

import dev.weir.client.WeirException;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.TopicPartition;

/** A record could not be read, decoded or handled. The cause says why. */
public final class PartitionException extends WeirException {
    private static final long serialVersionUID = 1;

    private final transient TopicPartition partition;
    private final long offset;
    private final boolean skipped;

    PartitionException(TopicPartition partition, long offset, boolean skipped, Throwable cause) {
        super(
                "Partition " + partition + (skipped ? " skipped what failed" : " stopped")
                        + (offset < 0 ? "" : " at offset " + offset) + ": "
                        + (cause instanceof WeirException ? cause.getMessage() : cause.toString()),
                cause);
        this.partition = partition;
        this.offset = offset;
        this.skipped = skipped;
    }

    public TopicPartition partition() {
        return partition;
    }

    /** That of the record, or of the first in the list; -1 if the partition has no position. */
    public long offset() {
        return offset;
    }

    /** If not, the partition delivers nothing until it is resumed, moved by a seek, or assigned anew. */
    public boolean skipped() {
        return skipped;
    }

    @Override
    public boolean retriable() {
        return Retries.canHelp(getCause());
    }
}
