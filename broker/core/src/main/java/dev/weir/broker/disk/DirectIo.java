package dev.weir.broker.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Opens files for direct I/O, once the first one has shown that the file system can. Safe on any thread. */
final class DirectIo {
    private static final Logger LOG = Logger.getLogger(DirectIo.class);

    private enum Support {
        UNKNOWN,
        PRESENT,
        ABSENT
    }

    private final boolean allowed;
    private volatile Support support;

    DirectIo(boolean allowed) {
        this.allowed = allowed;
        this.support = allowed ? Support.UNKNOWN : Support.ABSENT;
    }

    /** False if the user wants what is written to stay in the page cache. */
    boolean isAllowed() {
        return allowed;
    }

    boolean isInUse() {
        return support == Support.PRESENT;
    }

    /** Null where writes have to go through the page cache. */
    @Nullable
    FileChannel open(Path file) throws IOException {
        return switch (support) {
            case ABSENT -> null;
            case PRESENT -> openDirect(file);
            case UNKNOWN -> probe(file);
        };
    }

    private @Nullable FileChannel probe(Path file) {
        String obstacle;
        try {
            // The JDK insists on alignment to the file system's block, which on ZFS or NFS is far above ours.
            long blockBytes = Files.getFileStore(file).getBlockSize();
            if (blockBytes > 0 && DiskFile.BLOCK_BYTES % blockBytes == 0) {
                FileChannel channel = openDirect(file);
                support = Support.PRESENT;
                return channel;
            }
            obstacle = "its blocks have " + blockBytes + " bytes";
        } catch (IOException | UnsupportedOperationException e) {
            obstacle = e.toString();
        }
        support = Support.ABSENT;
        LOG.infof("Writing through the page cache: no direct I/O on the file system of %s (%s)", file, obstacle);
        return null;
    }

    private static FileChannel openDirect(Path file) throws IOException {
        return FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, directOption());
    }

    /** By reflection, because naming it is a compiler warning that cannot be suppressed. */
    private static OpenOption directOption() {
        try {
            return (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
        } catch (ReflectiveOperationException e) {
            throw new UnsupportedOperationException("this Java runtime lacks the module jdk.unsupported", e);
        }
    }
}
