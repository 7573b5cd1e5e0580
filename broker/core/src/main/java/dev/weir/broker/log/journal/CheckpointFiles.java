package dev.weir.broker.log.journal;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.runtime.StartupException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The last checkpoint and the state of every log at that moment. A checkpoint appends the states that changed to the
 * snapshot, then replaces the small file that says how much of the snapshot counts. One thread at a time uses it.
 *
 * <pre>
 * checkpoint    int32 format, int64 number, int8 last, int64 run id, int64 sequence, int32 file, int64 position,
 *               int64 snapshot number, int32 snapshot length, int32 snapshot CRC32C, int32 CRC32C of all that
 * N.snapshot    any number of: int64 key, int32 length (0 for a log that is gone), state
 * </pre>
 */
public final class CheckpointFiles {
    private static final String CHECKPOINT_FILE = "checkpoint";
    private static final String SNAPSHOT_SUFFIX = ".snapshot";
    private static final int RECORD_HEADER_BYTES = Long.BYTES + Integer.BYTES;
    private static final int MIN_WASTE_BYTES = 64 << 10;

    private final Disk disk;
    private final Path directory;
    private final CRC32C snapshotChecksum = new CRC32C();
    private long lastNumber;
    private long snapshotNumber;
    private int snapshotBytes;
    private int neededBytes;

    public CheckpointFiles(Disk disk, Path directory) {
        this.disk = disk;
        this.directory = directory;
    }

    public record Saved(Checkpoint checkpoint, List<ByteBuf> states) {}

    /** Adds a log's state to a list of changes. No bytes mean that the log is gone. */
    public static void addChange(ByteBuf changes, long key, ByteBuf state) {
        changes.writeLong(key).writeInt(state.readableBytes());
        changes.writeBytes(state, state.readerIndex(), state.readableBytes());
    }

    /**
     * Null for a journal that has never been used.
     *
     * @param expected whether there are other signs of use
     * @throws StartupException if the files are missing, damaged or of a newer format
     */
    public @Nullable Saved load(boolean expected) throws IOException {
        disk.createDirectories(directory);
        // The last run may have been killed between a rename and its sync.
        disk.syncDirectory(directory);
        Path path = directory.resolve(CHECKPOINT_FILE);
        byte[] stored = disk.read(path);
        if (stored == null) {
            if (expected || holdsFrames()) {
                throw JournalReader.refusal(path, "is missing");
            }
            disk.syncDirectory(Disk.parentOf(directory));
            return null;
        }
        ByteBuf in = checked(path, stored);
        lastNumber = in.readLong();
        boolean last = in.readBoolean();
        JournalMark mark = new JournalMark(in.readLong(), in.readLong(), in.readInt(), in.readLong());
        snapshotNumber = in.readLong();
        snapshotBytes = in.readInt();
        ByteBuf snapshot = readSnapshot(in.readInt());
        snapshotChecksum.update(snapshot.nioBuffer());
        List<ByteBuf> states = List.copyOf(latestStates(snapshot).values());
        neededBytes = states.stream()
                .mapToInt(state -> RECORD_HEADER_BYTES + state.readableBytes())
                .sum();
        return new Saved(new Checkpoint(lastNumber, mark, last), states);
    }

    /** Returns once the checkpoint would survive a power loss. */
    public void save(Checkpoint checkpoint, ByteBuf changes) throws IOException {
        boolean rewrite = snapshotNumber == 0 || snapshotBytes > 2L * neededBytes + MIN_WASTE_BYTES;
        if (rewrite) {
            rewriteSnapshot(checkpoint.number(), changes);
        } else if (changes.isReadable()) {
            try (DiskFile file = disk.open(snapshotPath())) {
                appendAndSync(file, changes);
            }
        }
        JournalMark mark = checkpoint.replayFrom();
        ByteBuf out = Unpooled.buffer().writeInt(FrameHeader.FORMAT);
        out.writeLong(checkpoint.number()).writeBoolean(checkpoint.last());
        out.writeLong(mark.runId())
                .writeLong(mark.sequence())
                .writeInt(mark.file())
                .writeLong(mark.position());
        out.writeLong(snapshotNumber).writeInt(snapshotBytes).writeInt((int) snapshotChecksum.getValue());
        out.writeInt(checksumOf(out.nioBuffer()));
        disk.replace(directory.resolve(CHECKPOINT_FILE), ByteBufUtil.getBytes(out));
        lastNumber = checkpoint.number();
        if (rewrite) {
            deleteOtherSnapshots();
        }
    }

    /** Of the checkpoint last loaded or saved, or 0. */
    public long lastNumber() {
        return lastNumber;
    }

    private boolean holdsFrames() throws IOException {
        for (int number : JournalFiles.numbersIn(disk, directory)) {
            if (disk.size(JournalFiles.pathOf(directory, number)) > 0) {
                return true;
            }
        }
        return false;
    }

    /** What follows the format. Every format starts with its number and ends with its checksum. */
    private static ByteBuf checked(Path path, byte[] stored) {
        ByteBuf in = Unpooled.wrappedBuffer(stored);
        int end = stored.length - Integer.BYTES;
        if (end < Integer.BYTES || in.getInt(end) != checksumOf(in.nioBuffer(0, end))) {
            throw JournalReader.refusal(path, "is damaged");
        }
        int format = in.readInt();
        if (format != FrameHeader.FORMAT) {
            throw new StartupException("The journal file " + path + " has format " + format
                    + ", but this Weir reads up to " + FrameHeader.FORMAT);
        }
        return in;
    }

    private ByteBuf readSnapshot(int checksum) throws IOException {
        byte[] stored = disk.read(snapshotPath());
        if (stored == null) {
            throw JournalReader.refusal(snapshotPath(), "is missing");
        }
        if (stored.length < snapshotBytes || checksumOf(ByteBuffer.wrap(stored, 0, snapshotBytes)) != checksum) {
            throw JournalReader.refusal(snapshotPath(), "is damaged");
        }
        return Unpooled.wrappedBuffer(stored, 0, snapshotBytes);
    }

    private static Map<Long, ByteBuf> latestStates(ByteBuf... parts) {
        Map<Long, ByteBuf> states = new LinkedHashMap<>();
        for (ByteBuf part : parts) {
            for (ByteBuf in = part.duplicate(); in.isReadable(); ) {
                long key = in.readLong();
                ByteBuf state = in.readSlice(in.readInt());
                states.compute(key, (_, earlier) -> state.isReadable() ? state : null);
            }
        }
        return states;
    }

    private void rewriteSnapshot(long number, ByteBuf changes) throws IOException {
        ByteBuf old = snapshotNumber == 0 ? Unpooled.EMPTY_BUFFER : readSnapshot((int) snapshotChecksum.getValue());
        ByteBuf all = Unpooled.buffer();
        latestStates(old, changes).forEach((key, state) -> addChange(all, key, state));
        snapshotNumber = number;
        snapshotBytes = 0;
        snapshotChecksum.reset();
        neededBytes = all.readableBytes();
        disk.delete(snapshotPath());
        try (DiskFile file = disk.create(snapshotPath())) {
            appendAndSync(file, all);
        }
        disk.syncDirectory(directory);
    }

    private void appendAndSync(DiskFile file, ByteBuf records) throws IOException {
        // In pieces, because the JDK keeps a direct buffer as large as the largest write from the heap.
        for (ByteBuf left = records.duplicate(); left.isReadable(); ) {
            ByteBuf piece = left.readSlice(Math.min(left.readableBytes(), 1 << 20));
            file.write(piece.nioBuffer(), snapshotBytes);
            snapshotChecksum.update(piece.nioBuffer());
            snapshotBytes = Math.addExact(snapshotBytes, piece.readableBytes());
        }
        file.sync();
    }

    private void deleteOtherSnapshots() throws IOException {
        for (String name : disk.list(directory)) {
            if (name.endsWith(SNAPSHOT_SUFFIX) && !directory.resolve(name).equals(snapshotPath())) {
                disk.delete(directory.resolve(name));
            }
        }
    }

    private Path snapshotPath() {
        return directory.resolve(snapshotNumber + SNAPSHOT_SUFFIX);
    }

    private static int checksumOf(ByteBuffer bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }
}
