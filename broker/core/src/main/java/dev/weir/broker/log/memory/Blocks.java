package dev.weir.broker.log.memory;

import static dev.weir.broker.disk.DiskFile.BLOCK_BYTES;

import dev.weir.broker.disk.HugePages;
import java.nio.ByteBuffer;

/** The arithmetic and the buffers of direct I/O. */
public final class Blocks {
    private Blocks() {}

    public static int roundUp(int bytes) {
        return (bytes + BLOCK_BYTES - 1) & -BLOCK_BYTES;
    }

    public static int roundDown(int bytes) {
        return bytes & -BLOCK_BYTES;
    }

    /** An aligned buffer of whole blocks, to be kept for long: only the garbage collector frees it. */
    public static ByteBuffer allocate(int bytes) {
        ByteBuffer huge = HugePages.allocate(bytes);
        return huge != null ? huge : alignedPart(ByteBuffer.allocateDirect(bytes + BLOCK_BYTES), bytes);
    }

    static ByteBuffer alignedPart(ByteBuffer oneBlockLarger, int bytes) {
        return oneBlockLarger.alignedSlice(BLOCK_BYTES).slice(0, bytes);
    }
}
