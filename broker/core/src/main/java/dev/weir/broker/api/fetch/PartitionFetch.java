package dev.weir.broker.api.fetch;

import dev.weir.broker.log.EpochEnd;
import dev.weir.broker.log.LogReader;
import dev.weir.broker.replication.Partition;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Records;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * One partition's part in a fetch. Its fields pass between the connection's loop and the partition's with each round of
 * the {@link FetchOperation}, so only one of them has it at a time.
 */
final class PartitionFetch {
    static final int NO_REPLICA = -1;

    final FetchTarget target;

    ErrorCode error = ErrorCode.NONE;
    long highWatermark = -1;
    long startOffset = -1;
    int preferredReplica = NO_REPLICA;

    @Nullable
    EpochEnd divergence;

    /** An estimate of the committed bytes from the offset on, up to the partition's own limit. */
    int availableBytes;

    int allottedBytes;
    Records records = Records.EMPTY;

    PartitionFetch(FetchTarget target) {
        this.target = target;
    }

    /** Whether the consumer has something to learn even without records. */
    boolean isUrgent() {
        return error != ErrorCode.NONE || divergence != null || preferredReplica != NO_REPLICA;
    }

    /**
     * Looks at the partition without reading it.
     *
     * @param rack where the consumer is, or null if it cannot be sent to a follower
     */
    void probe(Partition partition, @Nullable String rack) {
        availableBytes = 0;
        ErrorCode role = rack == null
                ? partition.checkLeader(target.leaderEpoch())
                : partition.checkReadable(target.leaderEpoch());
        if (role != ErrorCode.NONE) {
            refuse(role);
            return;
        }
        LogReader log = partition.log();
        long offset = target.offset();
        long committed = partition.highWatermark();
        boolean leads = partition.isLeader();
        // A new leader's watermark may lie behind one that this consumer has seen, so it reports none.
        highWatermark = !leads || partition.watermarkIsCurrent() ? committed : -1;
        startOffset = log.startOffset();
        if (leads && rack != null && !rack.isEmpty()) {
            preferredReplica = partition.preferredReadReplica(rack, offset);
        }
        if (target.lastFetchedEpoch() >= 0 && offset >= startOffset) {
            checkHistory(partition.endOf(target.lastFetchedEpoch()));
        }
        if (isUrgent()) {
            return;
        }
        if (offset < startOffset || offset > log.endOffset()) {
            refuse(ErrorCode.OFFSET_OUT_OF_RANGE);
        } else if (offset < committed) {
            availableBytes = Math.clamp(log.bytesBetween(offset, committed), 1, Math.max(1, target.maxBytes()));
        }
    }

    /** Reads the allotted bytes. The result never fails: trouble becomes this partition's error. */
    Future<?> read(Partition partition, boolean atLeastOne) {
        return partition
                .log()
                .read(target.offset(), partition.highWatermark(), allottedBytes, atLeastOne)
                .transform(read -> {
                    if (read.succeeded()) {
                        records = read.result();
                        partition.countFetched(records.sizeInBytes());
                        highWatermark = highWatermark < 0 ? -1 : Math.max(highWatermark, partition.highWatermark());
                    } else {
                        refuse(ErrorCode.of(read.cause()));
                    }
                    return Future.succeededFuture();
                });
    }

    void dropRecords() {
        records.release();
        records = Records.EMPTY;
    }

    void refuse(ErrorCode reason) {
        error = reason;
        highWatermark = -1;
        startOffset = -1;
    }

    private void checkHistory(EpochEnd end) {
        if (end.endOffset() < 0) {
            refuse(ErrorCode.OFFSET_OUT_OF_RANGE);
        } else if (end.epoch() < target.lastFetchedEpoch() || end.endOffset() < target.offset()) {
            divergence = end;
        }
    }
}
