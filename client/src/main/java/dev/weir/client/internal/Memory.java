package dev.weir.client.internal;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;

/** Where the clients of a process get their buffers. */
public final class Memory {
    private static final int PAGE_BYTES = 8192;
    private static final int CHUNK_ORDER = 10;
    private static final int ARENAS = Math.min(8, Runtime.getRuntime().availableProcessors());

    /** Chunks of 8 MB hold a whole fetch. Netty's shared pool will not do: Quarkus gives it chunks of 64 KB. */
    public static final ByteBufAllocator POOL =
            new PooledByteBufAllocator(true, 0, ARENAS, PAGE_BYTES, CHUNK_ORDER, 64, 16, false);

    private Memory() {}
}
