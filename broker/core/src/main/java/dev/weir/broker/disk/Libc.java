package dev.weir.broker.disk;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** The few Linux calls that the JDK lacks. Each group is linked on first use, to keep it out of start-up. */
final class Libc {
    static final boolean LINUX = "Linux".equals(System.getProperty("os.name"));

    static final int O_RDONLY = 0;
    static final int POSIX_FADV_DONTNEED = 4;
    static final int MADV_HUGEPAGE = 14;

    private Libc() {}

    static final class Files {
        static final MethodHandle OPEN = function("open", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
        static final MethodHandle FADVISE =
                function("posix_fadvise", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT));
        static final MethodHandle CLOSE = function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT));

        private Files() {}
    }

    static final class Memory {
        static final MethodHandle ALIGNED_ALLOC =
                function("aligned_alloc", FunctionDescriptor.of(ADDRESS, JAVA_LONG, JAVA_LONG));
        static final MethodHandle MADVISE =
                function("madvise", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));
        static final MethodHandle FREE = function("free", FunctionDescriptor.ofVoid(ADDRESS));

        private Memory() {}
    }

    private static MethodHandle function(String name, FunctionDescriptor signature) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
    }
}
