package dev.weir.broker.log.journal;

import static dev.weir.broker.disk.DiskFile.BLOCK_BYTES;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.log.memory.Blocks;
import dev.weir.broker.runtime.StartupException;
import dev.weir.protocol.record.RecordBatch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Reads the entries that a checkpoint does not cover, during recovery. The journal ends at the first frame that is not
 * whole, unless a later frame says that this one had been synced: then it is damaged.
 */
public final class JournalReader {
    private static final Logger LOG = Logger.getLogger(JournalReader.class);
    private static final int WINDOW_BYTES = 4 << 20;

    public interface Visitor {
        /** A batch that is not {@code intact} has damaged records, but its header can still be trusted. */
        void visit(Entry entry, boolean intact) throws IOException;
    }

    private final Disk disk;
    private final Path directory;

    private final Checkpoint checkpoint;
    private final long runId;
    private ByteBuffer blocks = ByteBuffer.allocateDirect(0);
    private long endSequence = Long.MAX_VALUE;

    public JournalReader(Disk disk, Path directory, Checkpoint checkpoint) {
        this.disk = disk;
        this.directory = directory;

        this.checkpoint = checkpoint;
        this.runId = checkpoint.replayFrom().runId();
    }

    /**
     * Checks and visits every entry, and syncs the files, so that what is built on them cannot outlive them.
     *
     * @return the sequence after the last whole frame
     * @throws StartupException at damage that cannot be tied to one replica
     */
    public long verify(Visitor visitor) throws IOException {
        endSequence = read(visitor, true);
        return endSequence;
    }

    /** Visits the same entries as {@link #verify} did, without checking them again. */
    public void reread(Visitor visitor) throws IOException {
        read(visitor, false);
    }

    private long read(Visitor visitor, boolean verifying) throws IOException {
        long sequence = checkpoint.replayFrom().sequence();
        long position = checkpoint.replayFrom().position();
        int number = checkpoint.replayFrom().file();
        while (true) {
            try (Window file = new Window(number)) {
                if (verifying) {
                    file.file.sync();
                }
                for (number = FrameHeader.SAME_FILE; number == FrameHeader.SAME_FILE; sequence++) {
                    FrameHeader header =
                            sequence < endSequence ? readFrame(file, position, sequence, verifying, visitor) : null;
                    if (header == null) {
                        return sequence;
                    }
                    position += header.frameBytes();
                    number = header.nextFile();
                }
            }
            position = 0;
        }
    }

    /** Null at the end of the journal. */
    private @Nullable FrameHeader readFrame(
            Window file, long position, long sequence, boolean verifying, Visitor visitor) throws IOException {
        FrameHeader header = file.headerAt(position);
        if (header == null
                || header.sequence() != sequence
                || (verifying && !hasWholeEntries(file, position, header))) {
            if (wasSynced(file, position, sequence)) {
                throw refusal(file.path, "is damaged at byte " + position + ", before its synced end");
            }
            return null;
        }
        boolean intact = !verifying || hasWholeBatches(file.bodyOf(position, header));
        if (!intact && !wasSynced(file, position, sequence)) {
            return null;
        }
        if (header.checkpoint() < checkpoint.number()) {
            return header;
        }
        ByteBuf body = file.bodyOf(position, header);
        Entry entry = new Entry(body, header.wallMs());
        for (int at = 0; at < header.bodyBytes(); at = entry.end()) {
            entry.moveTo(at);
            boolean entryIntact = intact || isIntact(entry);
            if (!entryIntact) {
                LOG.errorf(
                        "The journal file %s holds a damaged batch at byte %d",
                        file.path, position + FrameHeader.BYTES + entry.payloadPosition());
            }
            visitor.visit(entry, entryIntact);
        }
        return header;
    }

    private static boolean hasWholeEntries(Window file, long position, FrameHeader header) throws IOException {
        ByteBuf body = file.bodyOf(position, header);
        int bytes = header.bodyBytes();
        return body.readableBytes() == bytes
                && FrameHeader.checksumOfBody(body, body.nioBuffer(), 0, bytes) == header.bodyChecksum();
    }

    private static boolean hasWholeBatches(ByteBuf body) {
        Entry entry = new Entry(body, 0);
        for (int at = 0; at < body.readableBytes(); at = entry.end()) {
            entry.moveTo(at);
            if (!isIntact(entry)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isIntact(Entry entry) {
        return !entry.type().carriesBatch() || RecordBatch.checksumMatches(entry.buffer(), entry.payloadPosition());
    }

    /** Looks for a witness: later in this file, or at the start of another, which is begun only after a sync. */
    private boolean wasSynced(Window file, long position, long sequence) throws IOException {
        long size = file.file.size();
        for (long at = position + BLOCK_BYTES; at < size; at += BLOCK_BYTES) {
            if (vouchesFor(file.headerAt(at), sequence)) {
                return true;
            }
        }
        for (int number : JournalFiles.numbersIn(disk, directory)) {
            try (DiskFile other = disk.open(JournalFiles.pathOf(directory, number))) {
                ByteBuffer start = ByteBuffer.allocate(FrameHeader.BYTES);
                other.read(start, 0);
                if (vouchesFor(FrameHeader.read(start.flip(), runId), sequence)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean vouchesFor(@Nullable FrameHeader later, long sequence) {
        return later != null && later.syncedSequence() >= sequence;
    }

    static StartupException refusal(Path file, String problem) {
        return new StartupException("The journal file " + file + " " + problem + ", so any partition may have lost"
                + " records; restore it, or empty the data folder to copy everything from other replicas");
    }

    /** The part of a file that was read last. It is read past the page cache, as it was written. */
    private final class Window implements Closeable {
        final Path path;
        final DiskFile file;
        private ByteBuf bytes = Unpooled.EMPTY_BUFFER;
        private long start;

        Window(int number) throws IOException {
            path = JournalFiles.pathOf(directory, number);
            if (!disk.exists(path)) {
                throw refusal(path, "is missing");
            }
            file = disk.open(path);
        }

        @Nullable
        FrameHeader headerAt(long position) throws IOException {
            return FrameHeader.read(range(position, FrameHeader.BYTES).nioBuffer(), runId);
        }

        ByteBuf bodyOf(long position, FrameHeader header) throws IOException {
            return range(position + FrameHeader.BYTES, header.bodyBytes());
        }

        /** Shorter than asked for where the file ends. */
        private ByteBuf range(long position, int length) throws IOException {
            if (position < start || position + length > start + bytes.writerIndex()) {
                start = position & -BLOCK_BYTES;
                int needed = (int) (position - start) + length;
                int wanted = Blocks.roundUp(Math.max(needed, Math.clamp(file.size() - start, 0, WINDOW_BYTES)));
                if (blocks.capacity() < wanted) {
                    blocks = Blocks.allocate(Math.max(wanted, 2 * blocks.capacity()));
                }
                bytes = Unpooled.wrappedBuffer(blocks.slice(0, file.readBlocks(blocks.slice(0, wanted), start)));
            }
            int index = (int) Math.min(position - start, bytes.writerIndex());
            return bytes.slice(index, Math.min(length, bytes.writerIndex() - index));
        }

        @Override
        public void close() throws IOException {

            file.close();
        }
    }
}
