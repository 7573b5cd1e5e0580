package dev.weir.broker.log;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.log.journal.JournalFiles;
import java.io.IOException;
import java.nio.file.Path;
import org.jboss.logging.Logger;

/** Watches the free space under the data folder. One worker refreshes it, and any thread reads it. */
final class DiskSpace {
    private static final Logger LOG = Logger.getLogger(DiskSpace.class);

    private final Disk disk;
    private final Path folder;
    private final JournalFiles journal;
    private final long reserveBytes;
    private volatile LogStore.Space space;
    private volatile boolean nearlyFull;

    /** @param reserveBytes what must stay free, on top of what the journal has yet to allocate */
    DiskSpace(Disk disk, Path folder, JournalFiles journal, long reserveBytes) throws IOException {
        this.disk = disk;
        this.folder = folder;
        this.journal = journal;
        this.reserveBytes = reserveBytes;
        this.space = measure();
        judge();
    }

    LogStore.Space space() {
        return space;
    }

    boolean nearlyFull() {
        return nearlyFull;
    }

    void refresh() {
        try {
            space = measure();
            judge();
        } catch (IOException e) {
            LOG.debugf("The free space of %s is unknown: %s", folder, e);
        }
    }

    private LogStore.Space measure() throws IOException {
        return new LogStore.Space(disk.totalBytes(folder), disk.usableBytes(folder));
    }

    private void judge() {
        // A little more is needed to resume than to go on, so that the state does not flap.
        long neededBytes = reserveBytes + journal.unallocatedBytes() + (nearlyFull ? reserveBytes / 8 : 0);
        boolean full = space.totalBytes() > 0 && space.usableBytes() < neededBytes;
        if (full && !nearlyFull) {
            LOG.warnf(
                    "Refusing producers: %s has %d bytes free, and needs %d", folder, space.usableBytes(), neededBytes);
        } else if (!full && nearlyFull) {
            LOG.infof("Accepting producers again: %s has %d bytes free", folder, space.usableBytes());
        }
        nearlyFull = full;
    }
}
