package dev.weir.broker.disk;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Memory for direct I/O in 2 MB pages. The kernel pins every page of a direct write and describes each to the device,
 * which in 4 KB pages costs more than copying the bytes. Safe on any thread.
 */
public final class HugePages {
    private static final Logger LOG = Logger.getLogger(HugePages.class);
    private static final long PAGE_BYTES = 2 << 20;
    private static volatile boolean available = Libc.LINUX;

    private HugePages() {}

    /** A zeroed buffer that the garbage collector frees. Null unless it is whole pages and the system has them. */
    public static @Nullable ByteBuffer allocate(int bytes) {
        if (!available || bytes % PAGE_BYTES != 0) {
            return null;
        }
        try {
            MemorySegment address = (MemorySegment) Libc.Memory.ALIGNED_ALLOC.invokeExact(PAGE_BYTES, (long) bytes);
            if (address.equals(MemorySegment.NULL)) {
                return null;
            }
            // Only advice: without it the memory serves all the same.
            int _ = (int) Libc.Memory.MADVISE.invokeExact(address, (long) bytes, Libc.MADV_HUGEPAGE);
            return address.reinterpret(bytes, Arena.ofAuto(), HugePages::free)
                    .fill((byte) 0)
                    .asByteBuffer();
        } catch (Throwable e) {
            available = false;
            LOG.debug("Direct I/O uses ordinary pages: this runtime cannot call madvise", e);
            return null;
        }
    }

    private static void free(MemorySegment memory) {
        try {
            Libc.Memory.FREE.invokeExact(memory);
        } catch (Throwable e) {
            throw new IllegalStateException("free cannot fail", e);
        }
    }
}
