package dev.weir.broker.simulation;

import dev.weir.broker.log.PartitionLog;
import dev.weir.broker.replication.Partition;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.record.RecordBatch;
import dev.weir.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;

/**
 * A consumer at one replica, leader or follower. It tells the ledger of every role and watermark in the step in which it
 * appears, and of every record below the watermark.
 */
final class Witness {
    private static final int READ_BYTES = 64 << 10;

    private final World world;
    private final BrokerRun run;
    private final Partition partition;
    private final Ledger ledger;
    private PartitionLog log;
    private long nextOffset;
    private boolean reading;

    Witness(World world, BrokerRun run, Partition partition) {
        this.world = world;
        this.run = run;
        this.partition = partition;
        this.ledger = world.invariants.ledger(partition.id());
        partition.loop().execute(() -> {
            if (isHosted()) {
                log = (PartitionLog) partition.log();
                partition.watch(this::look);
                look();
            }
        });
    }

    boolean isOpen() {
        return log != null;
    }

    Partition partition() {
        return partition;
    }

    PartitionLog log() {
        return log;
    }

    boolean isDamaged() {
        return run.logs.damaged().contains(partition.id());
    }

    /** Reads the log once more, from its start. */
    void startOver() {
        partition.loop().execute(() -> {
            nextOffset = 0;
            look();
        });
    }

    boolean hasReadEverything() {
        return !reading && nextOffset == log.endOffset();
    }

    private boolean isHosted() {
        return partition.checkReadable(Partition.ANY_EPOCH) == ErrorCode.NONE;
    }

    private void look() {
        if (partition.isLeader()) {
            ledger.onLeading(run, partition.leaderEpoch(), log.endOffset());
            ledger.onLeadersWatermark(
                    partition.leaderEpoch(), partition.highWatermark(), partition.watermarkIsCurrent());
            world.invariants.checkElectable(
                    partition.id().topic(),
                    partition.id().topicId(),
                    partition.id().partition());
        }
        ledger.onStartOffset(run.id, log.startOffset());
        read();
    }

    private void read() {
        if (reading || !isHosted()) {
            return;
        }
        long limitOffset = partition.highWatermark();
        long offset = Math.max(Math.min(nextOffset, limitOffset), log.startOffset());
        nextOffset = offset;
        if (offset >= limitOffset || isDamaged()) {
            return;
        }
        reading = true;
        log.readIntoBuffer(offset, limitOffset, READ_BYTES).onComplete(result -> {
            reading = false;
            if (result.succeeded()) {
                tell(offset, result.result());
                read();
            } else if (offset < log.startOffset() || offset > log.endOffset()) {
                read();
            } else if (isHosted() && !isDamaged()) {
                world.invariants.fail(partition.id() + " cannot be read on broker " + run.id, result.cause());
            }
        });
    }

    private void tell(long firstOffset, ByteBuf batches) {
        long expected = firstOffset;
        for (int at = batches.readerIndex(); at < batches.writerIndex(); at += RecordBatch.sizeInBytes(batches, at)) {
            try (RecordReader records = new RecordReader(batches, at)) {
                while (records.next()) {
                    if (records.offset() == expected) {
                        ledger.onCommitted(expected++, Value.read(records.value()));
                    }
                }
            }
        }
        batches.release();
        ledger.require(expected > firstOffset, () -> "lacks offset " + firstOffset + " on broker " + run.id);
        nextOffset = expected > firstOffset ? expected : Long.MAX_VALUE;
    }
}
