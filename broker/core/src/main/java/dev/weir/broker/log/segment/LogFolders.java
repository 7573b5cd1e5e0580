package dev.weir.broker.log.segment;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.log.segment.UnsyncedFiles.Syncable;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.protocol.Uuids;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The partition folders in a data folder, and what in them is not synced yet. A folder is known by its stamp and never
 * by its name. The stamp is the name of an empty file, which cannot be torn and costs no read. Safe on any thread.
 */
public final class LogFolders {
    private static final Logger LOG = Logger.getLogger(LogFolders.class);
    private static final String STAMP_PREFIX = "replica.";
    private static final String ASIDE_SUFFIX = ".aside";
    private static final Pattern FOLDER_NAME = Pattern.compile(".+(-\\d+|\\.aside)");

    /** Leaves room for a suffix within the 255 bytes of a name. */
    private static final int MAX_ASIDE_STEM_CHARS = 200;

    /** A stamped folder, as start-up found it. */
    public record Found(Path path, List<String> names) {}

    final Disk disk;
    final OpenFiles openFiles;
    final UnsyncedFiles unsynced;
    final ByteBufAllocator allocator;
    private final Path root;
    private final Map<String, LogFolder> byStamp = new ConcurrentHashMap<>();
    private final AtomicLong claims = new AtomicLong();

    private final Syncable rootEntries = new Syncable() {
        @Override
        public Path path() {
            return root;
        }

        @Override
        public void sync() throws IOException {
            disk.syncDirectory(root);
        }
    };

    public LogFolders(Disk disk, Path root, OpenFiles openFiles, UnsyncedFiles unsynced, ByteBufAllocator allocator) {
        this.disk = disk;
        this.root = root;
        this.openFiles = openFiles;
        this.unsynced = unsynced;
        this.allocator = allocator;
    }

    /** The folder of a log, which touches the disk only at its first write. */
    public LogFolder folderOf(ReplicaId replica, long logId) {
        return new LogFolder(this, replica, logId);
    }

    /** All stamped folders, by {@link LogFolder#stamp()}. */
    public Map<String, Found> findAll() throws IOException {
        Map<String, Found> found = new LinkedHashMap<>();
        for (String name : disk.list(root)) {
            if (FOLDER_NAME.matcher(name).matches()) {
                Path path = root.resolve(name);
                List<String> names = namesIn(path);
                String stamp = stampAmong(names);
                if (stamp != null) {
                    // Of a folder and a copy of it, the one with the proper name sorts first.
                    found.putIfAbsent(stamp, new Found(path, names));
                }
            }
        }
        return found;
    }

    /** Syncs every file and folder that has changed. */
    public void syncChanges() throws IOException {
        unsynced.syncAll();
    }

    public void markRootUnsynced() {
        unsynced.add(rootEntries);
    }

    static String stampOf(ReplicaId replica, long logId) {
        return STAMP_PREFIX + Uuids.toString(replica.topicId()) + "." + replica.generation() + "."
                + Long.toHexString(logId);
    }

    long nextClaim() {
        return claims.incrementAndGet();
    }

    void register(LogFolder folder) {
        byStamp.put(folder.stamp(), folder);
    }

    void unregister(LogFolder folder) {
        byStamp.remove(folder.stamp());
    }

    /** A free path for this folder: the one with its name, unless a log with a better claim has that. */
    Path makeWayFor(LogFolder folder) throws IOException {
        Path wanted = root.resolve(folder.name());
        if (!disk.exists(wanted)) {
            return wanted;
        }
        List<String> names = namesIn(wanted);
        String stamp = stampAmong(names);
        LogFolder holder = stamp == null ? null : byStamp.get(stamp);
        // Where the file system ignores case, the holder may be another topic's, and as much alive as this one.
        if (holder != null && (holder.claim() > folder.claim() || !holder.name().equals(folder.name()))) {
            return freeAsidePath(folder.name());
        }
        if (names.isEmpty() && isDirectory(wanted)) {
            disk.delete(wanted);
            return wanted;
        }
        Path aside = freeAsidePath(folder.name());
        if (holder != null && holder.path().equals(wanted)) {
            holder.moveTo(aside);
        } else {
            disk.rename(wanted, aside);
        }
        LOG.warnf("%s held another topic or replica, and is set aside as %s", wanted, aside.getFileName());
        return wanted;
    }

    Path properPathOf(String name) {
        return root.resolve(name);
    }

    private Path freeAsidePath(String name) throws IOException {
        String stem = name.length() <= MAX_ASIDE_STEM_CHARS
                ? name
                : name.substring(0, MAX_ASIDE_STEM_CHARS) + "." + Integer.toHexString(name.hashCode());
        for (int number = 1; ; number++) {
            Path path = root.resolve(stem + "." + number + ASIDE_SUFFIX);
            if (!disk.exists(path)) {
                return path;
            }
        }
    }

    /** None if there is no such folder. */
    List<String> namesIn(Path path) throws IOException {
        try {
            return disk.list(path);
        } catch (NotDirectoryException | NoSuchFileException e) {
            return List.of();
        }
    }

    private boolean isDirectory(Path path) throws IOException {
        try {
            disk.list(path);
            return true;
        } catch (NotDirectoryException e) {
            return false;
        }
    }

    private static @Nullable String stampAmong(List<String> names) {
        for (String name : names.reversed()) {
            if (name.startsWith(STAMP_PREFIX)) {
                return name;
            }
        }
        return null;
    }
}
