package dev.weir.broker.log.journal;

import dev.weir.broker.log.memory.Blocks;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The start of a frame: a run of entries that begins on a block, and is padded to one.
 *
 * <pre>
 *  0 int32 CRC32C of the rest of this header
 *  4 int32 format
 *  8 int64 run id
 * 16 int64 sequence
 * 24 int64 synced sequence
 * 32 int64 wall time in ms
 * 40 int64 checkpoint
 * 48 int32 next file
 * 52 int32 body length
 * 56 int32 body checksum
 * 60 entries
 * </pre>
 *
 * @param runId drawn at random on each start, so that neither an old frame nor bytes from a client can pass for a frame
 * @param sequence one more than the frame before
 * @param syncedSequence every frame up to this one was synced before this was written
 * @param checkpoint the last checkpoint that does not cover these entries
 * @param nextFile where the journal goes on, if this is a file's last frame
 */
record FrameHeader(
        long runId,
        long sequence,
        long syncedSequence,
        long wallMs,
        long checkpoint,
        int nextFile,
        int bodyBytes,
        int bodyChecksum) {

    static final int BYTES = 60;
    static final int SAME_FILE = -1;

    /** Of frames, entries, snapshots and the checkpoint file, which names it before any frame is read. */
    static final int FORMAT = 1;

    /** Null unless the buffer starts with an intact header of this run. */
    static @Nullable FrameHeader read(ByteBuffer frame, long runId) {
        if (frame.remaining() < BYTES
                || frame.getLong(8) != runId
                || frame.getInt(4) != FORMAT
                || frame.getInt(0) != checksumOfHeader(frame)) {
            return null;
        }
        return new FrameHeader(
                runId,
                frame.getLong(16),
                frame.getLong(24),
                frame.getLong(32),
                frame.getLong(40),
                frame.getInt(48),
                frame.getInt(52),
                frame.getInt(56));
    }

    void write(ByteBuffer frame) {
        frame.putInt(4, FORMAT)
                .putLong(8, runId)
                .putLong(16, sequence)
                .putLong(24, syncedSequence)
                .putLong(32, wallMs)
                .putLong(40, checkpoint)
                .putInt(48, nextFile)
                .putInt(52, bodyBytes)
                .putInt(56, bodyChecksum)
                .putInt(0, checksumOfHeader(frame));
    }

    int frameBytes() {
        return Blocks.roundUp(BYTES + bodyBytes);
    }

    /**
     * The CRC32C of the entries, leaving out each batch's records. The batch's own checksum, which this one covers,
     * guards those. That saves a pass over the data, and ties damage in the records to one replica.
     *
     * @param view the same bytes as {@code buffer} at the same indexes, with a position and limit that may be changed
     * @return a value that no checksum has if the entries do not fill the range
     */
    static long checksumOfBody(ByteBuf buffer, ByteBuffer view, int from, int to) {
        CRC32C checksum = new CRC32C();
        Entry entry = new Entry(buffer, 0);
        for (int at = from; at < to; at = entry.end()) {
            entry.moveTo(at);
            if (!entry.fitsBefore(to)) {
                return Long.MAX_VALUE;
            }
            int covered = entry.type().carriesBatch()
                    ? Math.min(RecordBatch.HEADER_BYTES, entry.payloadBytes())
                    : entry.payloadBytes();
            checksum.update(view.limit(entry.payloadPosition() + covered).position(at));
        }
        return (int) checksum.getValue();
    }

    private static int checksumOfHeader(ByteBuffer frame) {
        CRC32C checksum = new CRC32C();
        checksum.update(frame.slice(Integer.BYTES, BYTES - Integer.BYTES));
        return (int) checksum.getValue();
    }
}
