package dev.weir.client.producer;

import static java.util.Objects.requireNonNull;

import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Memory;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.record.BatchBuilder;
import dev.weir.protocol.record.Compression;
import dev.weir.protocol.record.RecordBatch;
import dev.weir.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records for one partition, and the futures that wait for them. It is open until first sent. On the producer's loop. */
final class Batch {

    final TopicPartition partition;
    final long createdMs;

    boolean inFlight;
    /** Whether it has its place in the partition's present sequence. */
    boolean sequenced;

    int failedTries;

    @Nullable
    Throwable lastFailure;

    private final BatchBuilder builder;
    private final int expectedBytes;
    private @Nullable ByteBuf sealed;
    private int plainBytes;
    private int chargedBytes;

    /** By record. One that was written and not sent has none. */
    private @Nullable Promise<RecordMetadata>[] receipts = newReceipts(0);

    private long[] timestamps = {};
    private final Promise<Void> written = Promise.promise();
    /** Apart from the users' future, so that a handler that throws cannot keep it from a flush. */
    private final Promise<Void> settled = Promise.promise();

    private boolean decided;
    private boolean published;
    private long baseOffset;
    private long appendTime;
    private @Nullable Throwable failure;

    Batch(TopicPartition partition, long createdMs, int expectedBytes) {
        this.partition = partition;
        this.createdMs = createdMs;
        this.expectedBytes = expectedBytes;
        this.builder = new BatchBuilder(Memory.POOL, expectedBytes);
    }

    /** Returns how many more bytes the batch now counts for. */
    int append(Encoded record, @Nullable Promise<RecordMetadata> receipt) {
        record.appendTo(builder);
        int before = chargedBytes;
        appended(record.timestamp, receipt);
        return chargedBytes - before;
    }

    int count() {
        return builder.recordCount();
    }

    /** Before compression. */
    int plainBytes() {
        return plainBytes;
    }

    int chargedBytes() {
        return chargedBytes;
    }

    int sizeInBytes() {
        return sealed == null ? plainBytes : sealed.readableBytes();
    }

    Future<Void> written() {
        return written.future();
    }

    Future<Void> settled() {
        return settled.future();
    }

    void sequence(long producerId, short epoch, int firstSequence) {
        sequenced = true;
        if (sealed == null) {
            builder.producer(producerId, epoch, firstSequence);
        } else {
            RecordBatch.setProducer(sealed, 0, producerId, epoch, firstSequence);
        }
    }

    /** The bytes to send, which stay this batch's. */
    ByteBuf seal(Compression compression) {
        if (sealed == null) {
            sealed = builder.build(compression, Compression.DEFAULT_LEVEL);
        }
        return sealed;
    }

    /** Two batches that take over this one's records, futures, bytes and place in the sequence. It is released. */
    List<Batch> split() {
        ByteBuf bytes = requireNonNull(sealed);
        Batch first = new Batch(partition, createdMs, plainBytes / 2);
        Batch second = new Batch(partition, createdMs, plainBytes / 2);
        try (RecordReader records = new RecordReader(bytes, 0)) {
            while (records.next()) {
                Batch half = records.index() < count() / 2 ? first : second;
                half.builder.append(records.timestamp(), records.key(), records.value(), records.headers());
                half.appended(
                        records.timestamp(), records.index() < receipts.length ? receipts[records.index()] : null);
            }
        }
        second.chargedBytes = chargedBytes - first.chargedBytes;
        if (sequenced) {
            long producerId = RecordBatch.producerId(bytes, 0);
            short epoch = RecordBatch.producerEpoch(bytes, 0);
            int sequence = RecordBatch.baseSequence(bytes, 0);
            first.sequence(producerId, epoch, sequence);
            second.sequence(producerId, epoch, RecordBatch.sequenceAfter(sequence, first.count()));
        }
        Future.join(first.written(), second.written()).<Void>mapEmpty().onComplete(Loop.into(written));
        Future.join(first.settled(), second.settled()).<Void>mapEmpty().onComplete(Loop.into(settled));
        release();
        return List.of(first, second);
    }

    /** The first outcome stands. The offset and the time are -1 if the broker gave none. */
    void succeed(long firstOffset, long brokerTime) {
        if (!decided) {
            decided = true;
            baseOffset = firstOffset;
            appendTime = brokerTime;
        }
    }

    void fail(Throwable cause) {
        if (!decided) {
            decided = true;
            failure = cause;
        }
    }

    boolean isDecided() {
        return decided;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    /** True the first time. */
    boolean markPublished() {
        boolean first = !published;
        published = true;
        return first;
    }

    void completeFutures(Handler<Throwable> thrownByUsers) {
        for (int i = 0; i < receipts.length; i++) {
            Promise<RecordMetadata> receipt = receipts[i];
            try {
                if (receipt != null && failure != null) {
                    receipt.tryFail(failure);
                } else if (receipt != null) {
                    receipt.tryComplete(new RecordMetadata(
                            partition.topic(),
                            partition.partition(),
                            baseOffset < 0 ? -1 : baseOffset + i,
                            appendTime < 0 ? timestamps[i] : appendTime));
                }
            } catch (RuntimeException | AssertionError e) {
                thrownByUsers.handle(e);
            }
        }
        for (Promise<Void> shared : List.of(written, settled)) {
            try {
                shared.handle(failure == null ? Future.succeededFuture() : Future.failedFuture(failure));
            } catch (RuntimeException | AssertionError e) {
                thrownByUsers.handle(e);
            }
        }
    }

    void release() {
        builder.close();
        if (sealed != null) {
            sealed.release();
            sealed = null;
        }
    }

    private void appended(long timestamp, @Nullable Promise<RecordMetadata> receipt) {
        plainBytes = builder.sizeInBytes();
        chargedBytes = plainBytes;
        if (receipt != null) {
            int index = count() - 1;
            if (index >= receipts.length) {
                receipts = Arrays.copyOf(receipts, Math.max(likelyCount(), 2 * index));
                timestamps = Arrays.copyOf(timestamps, receipts.length);
            }
            receipts[index] = receipt;
            timestamps[index] = timestamp;
        }
    }

    /** How many records of the size seen so far would fill the expected size. */
    private int likelyCount() {
        int recordBytes = (plainBytes - RecordBatch.HEADER_BYTES) / count();
        return Math.max(count(), expectedBytes / recordBytes);
    }

    @SuppressWarnings("unchecked") // Java has no arrays of a generic type.
    private static @Nullable Promise<RecordMetadata>[] newReceipts(int length) {
        return (Promise<RecordMetadata>[]) new Promise<?>[length];
    }
}
