package dev.weir.broker.replication;

import static java.util.Objects.requireNonNull;

import dev.weir.broker.log.LogReader;
import dev.weir.broker.replication.message.Delivery.Ending;
import dev.weir.broker.replication.message.Delivery.Part;
import dev.weir.broker.replication.message.Subscribe.FeedRequest;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.Records;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The leader's end of one subscription. It waits until the leader's view matches it, streams until either side ends it,
 * and is never used again. It belongs to the partition's loop, which is also its link's.
 */
final class Feed {
    private static final Logger LOG = Logger.getLogger(Feed.class);

    /** What one partition may send before the next has its turn. */
    private static final int TURN_BYTES = 512 << 10;

    private final FollowerLink link;
    private final FeedRequest request;
    private @Nullable Leadership leadership;
    private @Nullable Follower follower;
    private long nextOffset;
    private long finalOffset = Long.MAX_VALUE;
    private long sentStartOffset = -1;
    private long sentWatermark = -1;
    private boolean queued;
    private boolean lingering;
    private boolean reading;
    private boolean over;

    Feed(FollowerLink link, FeedRequest request) {
        this.link = link;
        this.request = request;
        this.nextOffset = request.endOffset;
    }

    FollowerLink link() {
        return link;
    }

    FeedRequest request() {
        return request;
    }

    PartitionKey partition() {
        return new PartitionKey(request.topicId, request.partition);
    }

    boolean hasStarted() {
        return leadership != null;
    }

    void start(Leadership leadership, Follower follower) {
        this.leadership = leadership;
        this.follower = follower;
        follower.feed = this;
        wake();
    }

    /** Asks for a turn on the link, in this round of the loop. */
    void wake() {
        if (!queued) {
            queued = true;
            link.enqueue(this);
        }
    }

    /** Unless it is urgent, a new watermark waits a moment for records to travel with. */
    void announceWatermark(boolean urgent) {
        if (urgent) {
            wake();
        } else if (!lingering && !queued) {
            lingering = true;
            link.enqueueSoon(this);
        }
    }

    void endLinger() {
        lingering = false;
        wake();
    }

    void onProgress(long startOffset, long durableOffset) {
        if (leadership == null) {
            request.startOffset(startOffset).durableOffset(durableOffset);
        } else if (!leadership.hasResigned()) {
            leadership.onProgress(requireNonNull(follower), startOffset, durableOffset);
        }
    }

    void onFollowerAlive() {
        if (leadership != null && !leadership.hasResigned() && !requireNonNull(follower).member) {
            leadership.reconsider();
        }
    }

    /** Sends what the log holds now, and then stops. */
    void finish() {
        finalOffset = replica().log().endOffset();
        wake();
    }

    void stop() {
        end(Wire.OVER, -1, -1);
    }

    /** Ends the subscription, and tells the follower why. */
    void end(byte reason, int epoch, long offset) {
        if (!over) {
            detach();
            link.end(new Ending().id(request.id).reason(reason).epoch(epoch).offset(offset));
        }
    }

    /** Ends a subscription that the follower has left. */
    void detach() {
        over = true;
        if (follower != null) {
            follower.feed = null;
        }
    }

    /** Takes its turn on the link. */
    void send() {
        queued = false;
        if (over || reading) {
            return;
        }
        LogReader log = replica().log();
        long limitOffset = Math.min(log.endOffset(), finalOffset);
        if (nextOffset < log.startOffset()) {
            end(Wire.RESTART, -1, log.startOffset());
        } else if (nextOffset < limitOffset) {
            read(log, limitOffset);
        } else if (finalOffset != Long.MAX_VALUE) {
            stop();
        } else if (sentWatermark != replica().highWatermark() || sentStartOffset != log.startOffset()) {
            deliver(Records.EMPTY);
        }
    }

    private void read(LogReader log, long limitOffset) {
        List<ThrottleGate> gates = requireNonNull(follower).holdsWatermark() ? List.of() : link.gatesFor(replica());
        long allowedBytes = TURN_BYTES;
        for (int i = 0; i < gates.size(); i++) {
            allowedBytes = Math.min(allowedBytes, gates.get(i).admit(this));
        }
        if (allowedBytes == 0) {
            return;
        }
        int maxBytes = (int) allowedBytes;
        Future<ByteBuf> read = log.readIntoBuffer(nextOffset, limitOffset, maxBytes);
        if (read.isComplete()) {
            onRead(read, gates);
            return;
        }
        // The most that the disk may bring is charged meanwhile, which bounds the reads under way.
        reading = true;
        charge(maxBytes, gates);
        read.onComplete(result -> {
            reading = false;
            charge(-maxBytes, gates);
            onRead(result, gates);
            wake();
        });
    }

    private void onRead(AsyncResult<ByteBuf> result, List<ThrottleGate> gates) {
        if (result.failed()) {
            if (!over && nextOffset >= replica().log().startOffset()) {
                LOG.warnf(
                        "Cannot read %s at offset %d for broker %d: %s",
                        replica().id(), nextOffset, link.brokerId(), result.cause());
                stop();
            }
            wake();
            return;
        }
        ByteBuf batches = result.result();
        if (over || !batches.isReadable()) {
            batches.release();
            stop();
            return;
        }
        nextOffset = endOffsetOf(batches);
        charge(batches.readableBytes(), gates);
        deliver(new BufferRecords(batches));
        if (nextOffset < replica().log().endOffset() || finalOffset != Long.MAX_VALUE) {
            wake();
        }
    }

    private void charge(int bytes, List<ThrottleGate> gates) {
        link.spendCredit(bytes);
        for (int i = 0; i < gates.size(); i++) {
            gates.get(i).spend(bytes);
        }
    }

    private void deliver(Records records) {
        Replica replica = replica();
        sentStartOffset = replica.log().startOffset();
        sentWatermark = replica.highWatermark();
        link.deliver(new Part()
                .id(request.id)
                .startOffset(sentStartOffset)
                .highWatermark(sentWatermark)
                .records(records));
    }

    private Replica replica() {
        return requireNonNull(leadership).replica();
    }

    private static long endOffsetOf(ByteBuf batches) {
        int last = batches.readerIndex();
        for (int next = last; next < batches.writerIndex(); next += RecordBatch.sizeInBytes(batches, next)) {
            last = next;
        }
        return RecordBatch.lastOffset(batches, last) + 1;
    }
}
