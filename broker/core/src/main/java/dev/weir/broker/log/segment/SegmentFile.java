package dev.weir.broker.log.segment;

import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.log.memory.Blocks;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A segment on disk: its batches and its indexes. The folder's thread changes it, and any thread reads it. */
public final class SegmentFile implements UnsyncedFiles.Syncable {
    private static final Pattern NAME = Pattern.compile("(0\\d{19})\\.(log|index|timeindex)");
    private static final int NAME_DIGITS = 20;

    /** A prime, because batches often hold a round number of records. */
    private static final int BOOKMARKS = 7;

    /** Where a read stopped, and so where the next is likely to start. */
    record Bookmark(long offset, int position) {}

    final long baseOffset;
    final LogFolder folder;
    final CachedFile batches;
    final SegmentIndex index;
    final AtomicBoolean indexRebuilt = new AtomicBoolean();
    private final AtomicReferenceArray<Bookmark> bookmarks = new AtomicReferenceArray<>(BOOKMARKS);

    /** What has gone through the page cache since the last sync, guarded by {@code this}. */
    private int cachedFrom = Integer.MAX_VALUE;

    private int cachedTo;
    private volatile boolean readLately;

    SegmentFile(LogFolder folder, long baseOffset, long maxTimestamp) {
        this.folder = folder;
        this.baseOffset = baseOffset;
        String stem = stemOf(baseOffset);
        this.batches = new CachedFile(folder, stem + ".log");
        this.index = new SegmentIndex(
                baseOffset,
                new CachedFile(folder, stem + ".index"),
                new CachedFile(folder, stem + ".timeindex"),
                maxTimestamp);
    }

    /** The name of the file with a segment's batches. */
    public static String nameOf(long baseOffset) {
        return stemOf(baseOffset) + ".log";
    }

    /** The segment that a file with this name belongs to, or -1. */
    public static long baseOffsetOf(String fileName) {
        Matcher name = NAME.matcher(fileName);
        return name.matches() ? Math.max(-1, Long.parseUnsignedLong(name.group(1))) : -1;
    }

    private static String stemOf(long baseOffset) {
        String digits = Long.toString(baseOffset);
        return "0".repeat(NAME_DIGITS - digits.length()) + digits;
    }

    @Override
    public Path path() {
        return batches.path();
    }

    /** Whether the broker itself has deleted it. */
    public boolean isDeleted() {
        return batches.isDeleted();
    }

    /** Reads the first {@code sizeBytes}, which must not change until the reader is closed. */
    public SegmentReader reader(int sizeBytes) throws IOException {
        readLately = true;
        return new SegmentReader(this, sizeBytes);
    }

    /** A cursor at the first batch. */
    public BatchCursor cursor(int sizeBytes) throws IOException {
        return new BatchCursor(batches, folder.all().allocator, sizeBytes);
    }

    /** Index entries wait in memory until there are enough for a write. This writes them regardless. */
    public void writeIndex() throws IOException {
        index.writePending();
    }

    /**
     * Cuts the segment down to this size, end offset and largest timestamp. Nobody may be reading it.
     *
     * @param diverges whether other batches than those cut off may come to take their place
     */
    public void truncate(int sizeBytes, long endOffset, long maxTimestamp, boolean diverges) throws IOException {
        // First, so that a file of the right size proves after a crash that its index was cut.
        index.truncate(endOffset, maxTimestamp, diverges);
        for (int slot = 0; slot < BOOKMARKS; slot++) {
            bookmarks.set(slot, new Bookmark(-1, 0));
        }
        try (CachedFile.Pin pin = batches.open()) {
            pin.file().truncate(sizeBytes);
        }
        markUnsynced();
    }

    /** Those who have it open can go on reading. */
    public void delete() throws IOException {
        if (folder.exists()) {
            index.delete();
            batches.deleteWithoutDelay();
            folder.markUnsynced();
        }
    }

    @Override
    public void sync() throws IOException {
        try (CachedFile.Pin pin = batches.open()) {
            pin.file().sync();
            unloadWritten(pin.file());
        } catch (NoSuchFileException e) {
            if (!isDeleted()) {
                throw e;
            }
        }
    }

    /**
     * Keeps a stream of small writes in the same few pages. Memory that a virtual machine has never touched costs it
     * several times more than the write itself.
     */
    private void unloadWritten(DiskFile file) {
        int from;
        int to;
        synchronized (this) {
            from = Blocks.roundDown(cachedFrom);
            to = Blocks.roundDown(cachedTo);
            cachedFrom = Integer.MAX_VALUE;
        }
        if (from < to && !readLately) {
            file.unload(from, to - from);
        }
        readLately = false;
    }

    synchronized void onCachedWrite(int from, int to) {
        cachedFrom = Math.min(cachedFrom, from);
        cachedTo = to;
    }

    void markUnsynced() {
        folder.all().unsynced.add(this);
    }

    /** The position of the first batch from this offset on, or -1 if no read stopped there lately. */
    int bookmarkAt(long offset) {
        Bookmark bookmark = bookmarks.get(slotOf(offset));
        return bookmark != null && bookmark.offset() == offset ? bookmark.position() : -1;
    }

    void bookmark(long offset, int position) {
        bookmarks.set(slotOf(offset), new Bookmark(offset, position));
    }

    private static int slotOf(long offset) {
        return Math.floorMod(offset, BOOKMARKS);
    }
}
