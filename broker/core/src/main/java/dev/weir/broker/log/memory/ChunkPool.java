package dev.weir.broker.log.memory;

import static dev.weir.broker.disk.DiskFile.BLOCK_BYTES;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;

/**
 * One budget of chunks for all loops, allocated as they are first needed. It never refuses: past the budget it lends
 * memory that is freed on return, and reports no room. Safe on any thread.
 */
public final class ChunkPool {
    private static final int MIN_CHUNK_BYTES = 16 << 10;
    private static final int MAX_CHUNK_BYTES = 2 << 20;

    private final ByteBufAllocator allocator;
    private final long limitBytes;
    private final int chunkBytes;
    private final List<LongConsumer> watchers = new CopyOnWriteArrayList<>();
    private final ArrayDeque<Chunk> free = new ArrayDeque<>();
    private long keptBytes;
    private volatile long heldBytes;
    private volatile long handedOutBytes;

    public ChunkPool(ByteBufAllocator allocator, long limitBytes, int loops) {
        this.allocator = allocator;
        this.chunkBytes =
                Blocks.roundDown(Math.clamp(limitBytes / Math.max(32, 8L * loops), MIN_CHUNK_BYTES, MAX_CHUNK_BYTES));
        this.limitBytes = Math.max(limitBytes, 16L * chunkBytes);
    }

    /** The watcher learns the new {@link #handedOutBytes()} after each {@link #take}, on the taker's thread. */
    public void watch(LongConsumer watcher) {
        watchers.add(watcher);
    }

    public Chunk take(int minBytes) {
        Chunk chunk;
        synchronized (this) {
            chunk = obtain(Math.max(chunkBytes, Blocks.roundUp(minBytes)));
            chunk.serial = handedOutBytes;
            handedOutBytes = chunk.serial + chunk.capacity();
            heldBytes = heldBytes + chunk.capacity();
        }
        for (LongConsumer watcher : watchers) {
            watcher.accept(handedOutBytes);
        }
        return chunk;
    }

    private Chunk obtain(int bytes) {
        if (bytes == chunkBytes && !free.isEmpty()) {
            return free.pop();
        }
        if (bytes == chunkBytes && keptBytes + bytes <= limitBytes) {
            keptBytes += bytes;
            return new Chunk(Blocks.allocate(bytes), null);
        }
        ByteBuf borrowed = allocator.directBuffer(bytes + BLOCK_BYTES);
        return new Chunk(Blocks.alignedPart(borrowed.nioBuffer(0, bytes + BLOCK_BYTES), bytes), borrowed);
    }

    public synchronized void giveBack(Chunk chunk) {
        heldBytes = heldBytes - chunk.capacity();
        if (chunk.borrowed != null) {
            chunk.borrowed.release();
        } else {
            free.push(chunk);
        }
    }

    public boolean hasRoom() {
        return heldBytes < limitBytes;
    }

    public long limitBytes() {
        return limitBytes;
    }

    public long heldBytes() {
        return heldBytes;
    }

    /** Only ever rises, so a chunk's age is the distance from its {@link Chunk#serial()} to here. */
    public long handedOutBytes() {
        return handedOutBytes;
    }
}
