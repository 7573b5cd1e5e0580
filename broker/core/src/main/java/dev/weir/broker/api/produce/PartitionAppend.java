package dev.weir.broker.api.produce;

import dev.weir.broker.log.Appended;
import dev.weir.broker.replication.Partition;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.ProduceResponse.PartitionProduceResponse;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** One checked batch on its way into a partition. It belongs to the partition's loop until it has an outcome. */
final class PartitionAppend implements Partition.AppendListener {
    private final ProduceOperation operation;
    private final Partition partition;
    private final ByteBuf batch;
    private final boolean stampedOnAppend;
    private final PartitionProduceResponse answer;

    private @Nullable Appended appended;
    private long startOffset;
    private @Nullable String refusal;
    /** Written last, so that a time-out on another loop sees either all of the above or nothing. */
    private volatile @Nullable ErrorCode outcome;

    PartitionAppend(
            ProduceOperation operation,
            Partition partition,
            ByteBuf batch,
            boolean stampedOnAppend,
            PartitionProduceResponse answer) {
        this.operation = operation;
        this.partition = partition;
        this.batch = batch;
        this.stampedOnAppend = stampedOnAppend;
        this.answer = answer;
    }

    Partition partition() {
        return partition;
    }

    int sizeInBytes() {
        return batch.readableBytes();
    }

    /** Appends the batch and releases it. */
    void run() {
        Acks acks = operation.acks();
        try {
            appended = partition.append(batch, acks == Acks.ALL, acks == Acks.NONE ? null : this);
        } catch (ApiException e) {
            refusal = e.getMessage();
            startOffset = partition.isLeader() ? partition.log().startOffset() : -1;
            onSettled(e.errorCode());
            return;
        } finally {
            batch.release();
        }
        startOffset = partition.log().startOffset();
        if (acks == Acks.NONE) {
            onSettled(ErrorCode.NONE);
        }
    }

    @Override
    public void onSettled(ErrorCode error) {
        outcome = error;
        operation.onAppendSettled();
    }

    /** Fills in the answer, on the connection's loop. */
    void report() {
        ErrorCode error = outcome;
        if (error == null) {
            answer.errorCode(ErrorCode.REQUEST_TIMED_OUT.code());
            return;
        }
        answer.errorCode(error.code()).errorMessage(refusal).logStartOffset(startOffset);
        if (appended != null && error == ErrorCode.NONE) {
            answer.baseOffset(appended.baseOffset()).logAppendTimeMs(stampedOnAppend ? appended.timestamp() : -1);
        }
    }
}
