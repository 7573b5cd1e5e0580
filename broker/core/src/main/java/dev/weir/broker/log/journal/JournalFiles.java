package dev.weir.broker.log.journal;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.log.memory.Blocks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Which journal files are live and which are free. A file is filled with zeros ahead of need and then reused, because
 * an overwrite syncs faster than an append. The journal never waits for that, nor for a checkpoint: with no file free,
 * it gets an empty one. Safe on any thread.
 */
public final class JournalFiles {
    private static final Logger LOG = Logger.getLogger(JournalFiles.class);
    private static final String SUFFIX = ".journal";
    private static final Pattern NAME = Pattern.compile("\\d{1,9}\\.journal");
    private static final int FILES = 16;
    private static final int LARGEST_USUAL_FRAME_BYTES = 2 << 20;
    private static final int ZEROS_BYTES = 1 << 20;

    private static final class Slot {
        final int number;
        long sizeBytes;

        Slot(int number, long sizeBytes) {
            this.number = number;
            this.sizeBytes = sizeBytes;
        }
    }

    private final Disk disk;
    private final Path directory;
    private final long limitBytes;
    private final long fileBytes;
    private final long lastFrameBytes;
    private final Executor background;
    private final BiConsumer<String, Throwable> halt;
    private final ArrayDeque<Slot> live = new ArrayDeque<>();
    private final ArrayDeque<Slot> free = new ArrayDeque<>();
    private int nextNumber;
    private boolean preparing;
    private @Nullable ByteBuffer zeros;
    private volatile long liveBytes;

    /** Takes all the files in the directory as free, so nothing may be written until a checkpoint has replaced them. */
    public JournalFiles(
            Disk disk, Path directory, long limitBytes, Executor background, BiConsumer<String, Throwable> halt)
            throws IOException {
        this.disk = disk;
        this.directory = directory;
        this.fileBytes = Blocks.roundDown(Math.clamp(limitBytes / FILES, DiskFile.BLOCK_BYTES, 1 << 30));
        this.limitBytes = fileBytes * Math.max(FILES, limitBytes / fileBytes);
        this.lastFrameBytes = Math.min(LARGEST_USUAL_FRAME_BYTES, fileBytes / 4);
        this.background = background;
        this.halt = halt;
        for (int number : numbersIn(disk, directory)) {
            nextNumber = Math.max(nextNumber, number + 1);
            Slot slot = new Slot(number, disk.size(pathOf(number)));
            if (isWorthKeeping(slot)) {
                free.addFirst(slot);
            } else {
                free.addLast(slot);
            }
        }
        live.add(!free.isEmpty() && isWorthKeeping(free.getFirst()) ? free.removeFirst() : createEmpty());
        liveBytes = fileBytes;
    }

    static List<Integer> numbersIn(Disk disk, Path directory) throws IOException {
        return disk.list(directory).stream()
                .filter(name -> NAME.matcher(name).matches())
                .map(name -> Integer.parseInt(name.substring(0, name.length() - SUFFIX.length())))
                .toList();
    }

    static Path pathOf(Path directory, int number) {
        return directory.resolve(number + SUFFIX);
    }

    Path pathOf(int number) {
        return pathOf(directory, number);
    }

    DiskFile open(int number) throws IOException {
        return disk.open(pathOf(number));
    }

    public synchronized int oldestLiveFile() {
        return live.getFirst().number;
    }

    /** The size of the files that a restart would need. */
    public long liveBytes() {
        return liveBytes;
    }

    /** False from the moment that the last file within the limit is begun. */
    public boolean hasRoom() {
        return liveBytes < limitBytes;
    }

    public boolean isHalfFull() {
        return liveBytes > limitBytes / 2;
    }

    /** How much more of the disk the journal may come to take. */
    public synchronized long unallocatedBytes() {
        return Math.max(0, limitBytes - liveBytes - free.size() * fileBytes);
    }

    /** The file to go on in after a frame that ends here, which is live from now, or {@link FrameHeader#SAME_FILE}. */
    int successorAt(long position) throws IOException {
        Slot next;
        synchronized (this) {
            Slot current = live.getLast();
            boolean appending = position > current.sizeBytes;
            current.sizeBytes = Math.max(current.sizeBytes, position);
            if (position + lastFrameBytes <= fileBytes && !(appending && !free.isEmpty() && live.size() == 1)) {
                return FrameHeader.SAME_FILE;
            }
            next = free.pollFirst();
        }
        Slot successor = next != null ? next : createEmpty();
        synchronized (this) {
            live.add(successor);
            countLiveBytes();
        }
        return successor.number;
    }

    /** Has a spare file filled, if the journal at this position will soon want one. */
    synchronized void prepareAhead(long position) {
        boolean wanted = position > fileBytes / 2 || live.getLast().sizeBytes < fileBytes;
        if (wanted && free.isEmpty() && !preparing && hasRoom()) {
            preparing = true;
            int number = nextNumber++;
            background.execute(() -> prepare(number));
        }
    }

    /** Frees the files before this one, once a checkpoint has made them needless. */
    public void releaseBefore(int number) throws IOException {
        List<Slot> surplus = new ArrayList<>();
        synchronized (this) {
            while (live.getFirst().number != number) {
                free.addLast(live.removeFirst());
            }
            countLiveBytes();
            for (int left = free.size(); left > 0; left--) {
                Slot slot = free.removeFirst();
                if (isWorthKeeping(slot) && (live.size() + free.size()) * fileBytes < limitBytes) {
                    free.addLast(slot);
                } else {
                    surplus.add(slot);
                }
            }
        }
        for (Slot slot : surplus) {
            disk.delete(pathOf(slot.number));
        }
    }

    private boolean isWorthKeeping(Slot slot) {
        return slot.sizeBytes + lastFrameBytes > fileBytes && slot.sizeBytes <= fileBytes + lastFrameBytes;
    }

    private void countLiveBytes() {
        liveBytes = live.stream()
                .mapToLong(slot -> Math.max(fileBytes, slot.sizeBytes))
                .sum();
    }

    private Slot createEmpty() throws IOException {
        int number;
        synchronized (this) {
            number = nextNumber++;
        }
        disk.create(pathOf(number)).close();
        disk.syncDirectory(directory);
        return new Slot(number, 0);
    }

    private void prepare(int number) {
        try (DiskFile file = disk.create(pathOf(number))) {
            if (!fillWithZeros(file)) {
                disk.delete(pathOf(number));
                return;
            }
            file.sync();
            disk.syncDirectory(directory);
        } catch (IOException e) {
            halt.accept("The journal file " + pathOf(number) + " cannot be created or synced", e);
            return;
        }
        synchronized (this) {
            free.addLast(new Slot(number, fileBytes));
            preparing = false;
        }
    }

    /** A failure leaves {@link #preparing} set: on a disk that full, files are better grown as they are needed. */
    private boolean fillWithZeros(DiskFile file) {
        if (zeros == null) {
            zeros = Blocks.allocate((int) Math.min(ZEROS_BYTES, fileBytes));
        }
        try {
            for (long position = 0; position < fileBytes; position += zeros.capacity()) {
                file.writeBlocks(zeros.slice(0, (int) Math.min(zeros.capacity(), fileBytes - position)), position);
            }
            return true;
        } catch (IOException e) {
            LOG.warnf("Journal files in %s are no longer preallocated: %s", directory, e);
            return false;
        }
    }
}
