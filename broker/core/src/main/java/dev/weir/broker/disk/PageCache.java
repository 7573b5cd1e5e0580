package dev.weir.broker.disk;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Moves parts of files into and out of the page cache, which the JDK has no calls for. Safe on any thread. */
final class PageCache {
    private static final Logger LOG = Logger.getLogger(PageCache.class);

    private static volatile boolean canUnload = Libc.LINUX;

    private PageCache() {}

    /** On Linux, {@code sendfile} to the null device reads pages in and copies nothing. Elsewhere they are copied. */
    static void load(FileChannel file, long position, long bytes) throws IOException {
        WritableByteChannel nowhere =
                NullDevice.CHANNEL != null ? NullDevice.CHANNEL : Channels.newChannel(OutputStream.nullOutputStream());
        long loaded = 0;
        while (loaded < bytes) {
            long moved = file.transferTo(position + loaded, bytes - loaded, nowhere);
            if (moved <= 0) {
                return;
            }
            loaded += moved;
        }
    }

    /** Only advice, so where it cannot be given nothing is lost. */
    static void unload(Path file, long position, long bytes) {
        if (!canUnload) {
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            int descriptor = (int) Libc.Files.OPEN.invokeExact(arena.allocateFrom(file.toString()), Libc.O_RDONLY);
            if (descriptor >= 0) {
                int _ = (int) Libc.Files.FADVISE.invokeExact(descriptor, position, bytes, Libc.POSIX_FADV_DONTNEED);
                int _ = (int) Libc.Files.CLOSE.invokeExact(descriptor);
            }
        } catch (Throwable e) {
            canUnload = false;
            LOG.debug("Written pages stay in the page cache: this runtime cannot call posix_fadvise", e);
        }
    }

    private static final class NullDevice {
        static final @Nullable FileChannel CHANNEL = open();

        private static @Nullable FileChannel open() {
            try {
                return Libc.LINUX ? FileChannel.open(Path.of("/dev/null"), StandardOpenOption.WRITE) : null;
            } catch (IOException e) {
                return null;
            }
        }
    }
}
