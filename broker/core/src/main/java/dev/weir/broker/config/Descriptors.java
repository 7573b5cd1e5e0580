package dev.weir.broker.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Shares out the process's file descriptors, so that clients cannot take those that the log needs: a file that cannot
 * be opened stops the broker.
 */
record Descriptors(int limit) {
    static final Descriptors OF_PROCESS = new Descriptors(readLimit());

    /** What the JVM raises the limit to on a Mac. */
    private static final int USUAL_LIMIT = 10_240;

    private static final String LIMIT_LINE = "Max open files";

    int openFiles() {
        return Math.clamp(limit / 4, 1, 4096);
    }

    /** An open file takes up to two. Some are kept back for jars, the journal, the store, HTTP and other brokers. */
    int connections(int openFiles) {
        return Math.clamp(limit - 2L * openFiles - Math.min(1024, limit / 4), Math.max(1, limit / 8), limit);
    }

    /** The JVM's management beans know it too, but loading them would slow every start. */
    private static int readLimit() {
        try {
            for (String line : Files.readAllLines(Path.of("/proc/self/limits"))) {
                if (line.startsWith(LIMIT_LINE)) {
                    String limits = line.substring(LIMIT_LINE.length()).strip();
                    return Integer.parseInt(limits.substring(0, limits.indexOf(' ')));
                }
            }
            return USUAL_LIMIT;
        } catch (IOException | NumberFormatException _) {
            return USUAL_LIMIT;
        }
    }
}
