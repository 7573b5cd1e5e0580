package dev.weir.broker.group;

import dev.weir.broker.group.Deadlines.Deadline;
import dev.weir.broker.replication.Partition;
import io.netty.buffer.ByteBuf;
import org.jboss.logging.Logger;

/**
 * Applies what earlier leaders wrote to a shard's partition. It reads only below the high watermark, and finishes only
 * when that covers all they left. It belongs to the partition's loop.
 */
final class ShardLoader {
    private static final Logger LOG = Logger.getLogger(ShardLoader.class);

    /** One turn of the loop, which other partitions share. */
    private static final int READ_BYTES = 256 << 10;

    private static final long RETRY_MS = 10_000;

    private final Partition partition;
    private final GroupLog.State state;
    private final Runnable onLoaded;
    private final Deadline retry;
    private final long endOffset;
    private long nextOffset;
    private boolean busy;
    private boolean finished;

    ShardLoader(Partition partition, GroupLog.State state, Deadlines deadlines, Runnable onLoaded) {
        this.partition = partition;
        this.state = state;
        this.onLoaded = onLoaded;
        this.retry = deadlines.create(this::resume);
        this.endOffset = partition.log().endOffset();
    }

    /** Goes on as far as the high watermark allows. */
    void advance() {
        if (busy || finished) {
            return;
        }
        nextOffset = Math.max(nextOffset, partition.log().startOffset());
        long limitOffset = Math.min(endOffset, partition.highWatermark());
        if (nextOffset >= endOffset) {
            finished = true;
            onLoaded.run();
        } else if (nextOffset < limitOffset) {
            busy = true;
            partition
                    .log()
                    .readIntoBuffer(nextOffset, limitOffset, READ_BYTES)
                    .map(this::applyAndRelease)
                    .onComplete(reached -> goOnFrom(reached), this::onFailure);
        }
    }

    void close() {
        finished = true;
        retry.cancel();
    }

    private long applyAndRelease(ByteBuf batches) {
        try {
            return finished ? nextOffset : GroupRecordCodec.decode(batches, state::apply);
        } finally {
            batches.release();
        }
    }

    private void goOnFrom(long offset) {
        nextOffset = offset;
        partition.loop().execute(this::resume);
    }

    private void resume() {
        busy = false;
        advance();
    }

    /** Skipping a record could hand out a stale offset, so these groups wait until the log can be read. */
    private void onFailure(Throwable cause) {
        if (!finished) {
            LOG.errorf(
                    "The groups in %s are unavailable, because it cannot be loaded from offset %d: %s",
                    partition.id(), nextOffset, cause);
            retry.setIn(RETRY_MS);
        }
    }
}
