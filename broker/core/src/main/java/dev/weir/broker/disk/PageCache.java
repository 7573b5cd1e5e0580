package dev.weir.broker.disk;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;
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
    private static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

    private static volatile boolean canUnload = LINUX;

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
            int descriptor = (int) Libc.OPEN.invokeExact(arena.allocateFrom(file.toString()), Libc.O_RDONLY);
            if (descriptor >= 0) {
                int _ = (int) Libc.FADVISE.invokeExact(descriptor, position, bytes, Libc.POSIX_FADV_DONTNEED);
                int _ = (int) Libc.CLOSE.invokeExact(descriptor);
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
                return LINUX ? FileChannel.open(Path.of("/dev/null"), StandardOpenOption.WRITE) : null;
            } catch (IOException e) {
                return null;
            }
        }
    }

    /** Linked on first use, to keep it out of start-up. */
    private static final class Libc {
        static final int O_RDONLY = 0;
        static final int POSIX_FADV_DONTNEED = 4;
        static final MethodHandle OPEN = function("open", ADDRESS, JAVA_INT);
        static final MethodHandle FADVISE = function("posix_fadvise", JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);
        static final MethodHandle CLOSE = function("close", JAVA_INT);

        private static MethodHandle function(String name, MemoryLayout... arguments) {
            Linker linker = Linker.nativeLinker();
            return linker.downcallHandle(
                    linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, arguments));
        }
    }
}
