package dev.weir.broker.log.segment;

import static dev.weir.broker.disk.DiskFile.BLOCK_BYTES;

import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.log.memory.Blocks;
import dev.weir.broker.log.memory.Tail;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Gathers batches into large writes. Whole blocks bypass the page cache, and ragged ends go through it, so a file is
 * never padded. One thread owns it.
 */
public final class SegmentWriter {
    /** Below this, a direct write and its two ragged ends cost more than one write to the page cache. */
    private static final int MIN_DIRECT_BYTES = 128 << 10;

    /** Bytes sit here at the same place within a block as they will in the file. */
    private final ByteBuffer scratch;

    private final ByteBuf scratchBytes;
    private final AtomicLong writtenBytes = new AtomicLong();

    public SegmentWriter(int scratchBytes) {
        this.scratch = Blocks.allocate(Blocks.roundUp(scratchBytes));
        this.scratchBytes = Unpooled.wrappedBuffer(scratch);
    }

    /** Safe on any thread. */
    public long writtenBytes() {
        return writtenBytes.get();
    }

    /** Writes the batches from this position, which is the file's end. At 0, the file is created. */
    public void write(SegmentFile segment, int position, Tail.Batches batches, int indexIntervalBytes)
            throws IOException {
        if (position == 0) {
            segment.folder.createIfAbsent();
        }
        try (CachedFile.Pin pin = position == 0 ? segment.batches.create() : segment.batches.open()) {
            int end = gatherAndWrite(segment, pin.file(), position, batches, indexIntervalBytes);
            if (end - position < MIN_DIRECT_BYTES) {
                segment.onCachedWrite(position, end);
            }
        }
        segment.markUnsynced();
        if (position == 0) {
            segment.folder.markUnsynced();
        }
    }

    /** Returns the position after the last batch. */
    private int gatherAndWrite(
            SegmentFile segment, DiskFile file, int position, Tail.Batches batches, int indexIntervalBytes)
            throws IOException {
        boolean mayBypassCache = !segment.folder.hasMoved();
        int scratchPosition = Blocks.roundDown(position);
        int from = position - scratchPosition;
        int to = from;
        for (int batch = 0; batch < batches.count(); batch++) {
            ByteBuf source = batches.buffer(batch);
            int at = batches.position(batch);
            int end = at + RecordBatch.sizeInBytes(source, at);
            segment.index.add(source, at, scratchPosition + to, indexIntervalBytes);
            while (at < end) {
                if (to == scratch.capacity()) {
                    writeOut(file, scratchPosition, from, to, mayBypassCache);
                    scratchPosition += to;
                    from = 0;
                    to = 0;
                }
                int bytes = Math.min(end - at, scratch.capacity() - to);
                source.getBytes(at, scratchBytes, to, bytes);
                at += bytes;
                to += bytes;
            }
        }
        writeOut(file, scratchPosition, from, to, mayBypassCache);
        return scratchPosition + to;
    }

    private void writeOut(DiskFile file, long scratchPosition, int from, int to, boolean mayBypassCache)
            throws IOException {
        int blocksFrom = Blocks.roundUp(from);
        int blocksTo = Blocks.roundDown(to);
        if (mayBypassCache && blocksTo - blocksFrom >= Math.min(MIN_DIRECT_BYTES, scratch.capacity() - BLOCK_BYTES)) {
            file.write(scratch.slice(from, blocksFrom - from), scratchPosition + from);
            file.writeBlocks(scratch.slice(blocksFrom, blocksTo - blocksFrom), scratchPosition + blocksFrom);
            file.write(scratch.slice(blocksTo, to - blocksTo), scratchPosition + blocksTo);
        } else {
            file.write(scratch.slice(from, to - from), scratchPosition + from);
        }
        writtenBytes.addAndGet(to - from);
    }
}
