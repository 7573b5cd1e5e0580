package dev.weir.broker.log.segment;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.metadata.ReplicaId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One log's folder, which exists from its first segment on. All changes to folders with the same {@link #workerKey()}
 * are made by one thread; any thread may read.
 */
public final class LogFolder implements UnsyncedFiles.Syncable {
    private final LogFolders folders;
    private final ReplicaId replica;
    private final long logId;
    private final int workerKey;
    private volatile @Nullable Path path;
    private volatile long claim;
    private volatile boolean moved;

    LogFolder(LogFolders folders, ReplicaId replica, long logId) {
        this.folders = folders;
        this.replica = replica;
        this.logId = logId;
        this.workerKey = replica.topic().toLowerCase(Locale.ROOT).hashCode() + replica.partition();
    }

    /** Equal for folders that could want the same path. */
    public int workerKey() {
        return workerKey;
    }

    public long logId() {
        return logId;
    }

    public String stamp() {
        return LogFolders.stampOf(replica, logId);
    }

    /** Of two logs that want one name, the later to claim it gets it. */
    public void claimName() {
        claim = folders.nextClaim();
    }

    /** Takes over the folder that start-up found with this stamp. */
    public void adopt(Path found) {
        path = found;
        folders.register(this);
    }

    /** Where it is, or else where it would be. */
    @Override
    public Path path() {
        Path current = path;
        return current != null ? current : folders.properPathOf(name());
    }

    /** A segment in this folder, given the largest timestamp that its file holds already. */
    public SegmentFile segment(long baseOffset, long maxTimestamp) {
        return new SegmentFile(this, baseOffset, maxTimestamp);
    }

    /** Deletes the folder and all in it. Its segment files must have been deleted as such, to close them. */
    public synchronized void remove() throws IOException {
        Path current = path;
        if (current == null) {
            return;
        }
        String stamp = stamp();
        for (String name : folders.namesIn(current)) {
            if (!name.equals(stamp)) {
                disk().delete(current.resolve(name));
            }
        }
        // Last, so that a removal that is cut short is finished by the next start.
        disk().delete(current.resolve(stamp));
        disk().delete(current);
        path = null;
        folders.unregister(this);
        folders.markRootUnsynced();
    }

    public void markUnsynced() {
        folders.unsynced.add(this);
    }

    @Override
    public synchronized void sync() throws IOException {
        if (path != null) {
            disk().syncDirectory(path);
        }
    }

    public boolean exists() {
        return path != null;
    }

    void createIfAbsent() throws IOException {
        if (path == null) {
            Path free = folders.makeWayFor(this);
            disk().createDirectories(free);
            disk().create(free.resolve(stamp())).close();
            adopt(free);
            folders.markRootUnsynced();
        }
    }

    synchronized void moveTo(Path aside) throws IOException {
        disk().rename(path(), aside);
        path = aside;
        moved = true;
    }

    /** Whether its open files may have lost the names that they were opened by. */
    boolean hasMoved() {
        return moved;
    }

    String name() {
        return replica.topic() + "-" + replica.partition();
    }

    long claim() {
        return claim;
    }

    Disk disk() {
        return folders.disk;
    }

    OpenFiles openFiles() {
        return folders.openFiles;
    }

    LogFolders all() {
        return folders;
    }
}
