package dev.weir.broker.log.segment;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Entries in rising order: the older in a file, the newest in memory. The file is not synced when it grows, so it may
 * have gaps and garbage, and whoever uses an entry checks it against the segment. {@link SegmentIndex} guards it.
 */
final class IndexFile {
    record Entry(long key, int value) {}

    private static final int MAX_PENDING_ENTRIES = 64;
    private static final int PAGE_ENTRIES = 256;
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final CachedFile file;
    private final boolean longKeys;
    private final int entryBytes;
    private ByteBuffer pending = NOTHING;

    /** The entries in the file, or -1 until it has been looked at. */
    private int stored = -1;

    private int lastPageRead;

    IndexFile(CachedFile file, int keyBytes) {
        this.file = file;
        this.longKeys = keyBytes == Long.BYTES;
        this.entryBytes = keyBytes + Integer.BYTES;
    }

    void add(Entry entry) throws IOException {
        if (!pending.hasRemaining()) {
            int entries = Math.max(4, 2 * pendingEntries());
            pending = ByteBuffer.allocate(entries * entryBytes)
                    .put(pending.duplicate().flip());
        }
        put(pending, entry);
        if (pendingEntries() == MAX_PENDING_ENTRIES) {
            writePending();
        }
    }

    void writePending() throws IOException {
        if (pendingEntries() > 0 && !file.isDeleted()) {
            int before = stored();
            try (CachedFile.Pin pin = file.exists() ? file.open() : file.create()) {
                pin.file().write(pending.duplicate().flip(), (long) before * entryBytes);
            }
            stored = before + pendingEntries();
            pending = NOTHING;
        }
    }

    /**
     * The last entry that passes a test which holds up to some entry and fails after it. Among garbage it may be an
     * earlier one, but it always passes. A reader that moves forward costs one read.
     */
    @Nullable
    Entry floor(Predicate<Entry> test) throws IOException {
        Entry found = floorIn(pending, pendingEntries(), test);
        if (found != null || stored() == 0) {
            return found;
        }
        try (CachedFile.Pin pin = file.open()) {
            ByteBuffer entries = ByteBuffer.allocate(PAGE_ENTRIES * entryBytes);
            int low = 0;
            int high = (stored - 1) / PAGE_ENTRIES;
            for (int page = Math.min(lastPageRead, high); low <= high; page = (low + high) >>> 1) {
                int count = pin.file().read(entries.clear(), (long) page * entries.capacity()) / entryBytes;
                Entry inPage = floorIn(entries, count, test);
                if (inPage == null) {
                    high = page - 1;
                    continue;
                }
                found = inPage;
                lastPageRead = page;
                if (!test.test(get(entries, count - 1))) {
                    break;
                }
                low = page + 1;
            }
        } catch (NoSuchFileException e) {
            stored = 0;
        }
        return found;
    }

    /** The entries that pass the test, leaving out any that break the order. */
    List<Entry> select(Predicate<Entry> test) throws IOException {
        ByteBuffer all = ByteBuffer.allocate((stored() + pendingEntries()) * entryBytes);
        if (stored > 0 && file.exists()) {
            try (CachedFile.Pin pin = file.open()) {
                pin.file().read(all.slice(0, stored * entryBytes), 0);
            }
        }
        all.put(stored * entryBytes, pending, 0, pending.position());
        List<Entry> selected = new ArrayList<>();
        for (int index = 0; index < all.capacity() / entryBytes; index++) {
            Entry entry = get(all, index);
            if (test.test(entry)
                    && (selected.isEmpty() || entry.key() > selected.getLast().key())) {
                selected.add(entry);
            }
        }
        return selected;
    }

    void replace(List<Entry> entries, boolean sync) throws IOException {
        pending = NOTHING;
        boolean exists = file.exists();
        if (file.isDeleted() || (!exists && entries.isEmpty())) {
            return;
        }
        ByteBuffer bytes = ByteBuffer.allocate(entries.size() * entryBytes);
        entries.forEach(entry -> put(bytes, entry));
        try (CachedFile.Pin pin = exists ? file.open() : file.create()) {
            pin.file().write(bytes.flip(), 0);
            pin.file().truncate(bytes.capacity());
            if (sync) {
                pin.file().sync();
            }
        }
        stored = entries.size();
    }

    void delete() throws IOException {
        pending = NOTHING;
        stored = 0;
        file.delete();
    }

    private int stored() throws IOException {
        if (stored < 0) {
            try (CachedFile.Pin pin = file.open()) {
                stored = (int) (Math.min(pin.file().size(), Integer.MAX_VALUE) / entryBytes);
            } catch (NoSuchFileException e) {
                stored = 0;
            }
        }
        return stored;
    }

    private int pendingEntries() {
        return pending.position() / entryBytes;
    }

    private @Nullable Entry floorIn(ByteBuffer entries, int count, Predicate<Entry> test) {
        Entry found = null;
        int low = 0;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            Entry entry = get(entries, middle);
            if (test.test(entry)) {
                found = entry;
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return found;
    }

    private Entry get(ByteBuffer entries, int index) {
        int at = index * entryBytes;
        long key = longKeys ? entries.getLong(at) : entries.getInt(at);
        return new Entry(key, entries.getInt(at + entryBytes - Integer.BYTES));
    }

    private void put(ByteBuffer entries, Entry entry) {
        if (longKeys) {
            entries.putLong(entry.key());
        } else {
            entries.putInt((int) entry.key());
        }
        entries.putInt(entry.value());
    }
}
