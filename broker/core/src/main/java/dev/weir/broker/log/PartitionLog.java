package dev.weir.broker.log;

import dev.weir.broker.config.TopicConfig;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;

/** One replica's log. It belongs to one loop, and no call waits for the disk. */
public interface PartitionLog extends LogReader {
    /** The offset below which records are as safe as {@code durability} promises. */
    long durableOffset();

    /** Names what runs, on the loop, once per journal commit that moves {@link #durableOffset()}. */
    void onDurable(Runnable listener);

    void configure(TopicConfig config);

    /**
     * Copies in one validated batch, giving it the next offsets and this epoch. A batch that its producer has sent
     * before is not stored again. Throws {@code ApiException} for a wrong sequence or producer epoch.
     */
    Appended appendAsLeader(ByteBuf batch, int leaderEpoch);

    /**
     * Copies in a leader's batches unchanged. Throws {@code ApiException}, and stores none, at a bad checksum, or an
     * offset or epoch that goes back. Offsets may skip ahead, as they do in a compacted or damaged log.
     */
    void appendAsFollower(ByteBuf batches);

    /** Tells how far records are committed. Retention stops there, and it is saved with each checkpoint. */
    void markCommitted(long offset);

    /** The last {@link #markCommitted} value; after a restart, possibly an earlier one. */
    long committedOffset();

    /** Drops the batch that holds this offset and all after it. Nothing may be appended until this completes. */
    Future<Void> truncateTo(long offset);

    /** Drops everything and goes on from this offset. Nothing may be appended until this completes. */
    Future<Void> restartAt(long offset);

    /**
     * The first offset that a {@link LogStore#damaged() damaged} log has lost, or the end offset if it has no hole. To
     * heal, truncate to it and fetch again. Until then reads pass over the hole.
     */
    long intactEndOffset();

    /** Ends the damage: the log has caught up with a leader, or no better replica exists. */
    void markWhole();

    /** Hides the records below this offset at once, and completes when that would survive a power loss. */
    Future<Void> advanceStartOffset(long offset);
}
