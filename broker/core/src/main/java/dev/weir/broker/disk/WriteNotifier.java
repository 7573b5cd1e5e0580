package dev.weir.broker.disk;

import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Tells of writes to one file through inotify, from a thread of its own. */
final class WriteNotifier {
    private static final Logger LOG = Logger.getLogger(WriteNotifier.class);
    private static final long REGISTER_AGAIN_AFTER_MS = 2000;

    private WriteNotifier() {}

    /** Null anywhere but on Linux: on a Mac, the JDK's watch service is itself a poll that takes seconds. */
    static @Nullable Closeable start(Path file, Runnable task) {
        if (!"Linux".equals(System.getProperty("os.name"))) {
            return null;
        }
        WatchService service;
        try {
            service = file.getFileSystem().newWatchService();
        } catch (IOException e) {
            LOG.debugf(e, "Cannot be told of writes to %s", file);
            return null;
        }
        register(service, file);
        Thread.ofPlatform().name("weir-file-notifier").daemon().start(() -> relay(service, file, task));
        return service;
    }

    private static void relay(WatchService service, Path file, Runnable task) {
        try {
            while (true) {
                WatchKey key = service.poll(REGISTER_AGAIN_AFTER_MS, TimeUnit.MILLISECONDS);
                if (key == null) {
                    // Silence may mean that another directory now has this name.
                    register(service, file);
                    continue;
                }
                boolean written = key.pollEvents().stream()
                        .anyMatch(event -> event.kind().equals(OVERFLOW)
                                || file.getFileName().equals(event.context()));
                key.reset();
                if (written) {
                    task.run();
                }
            }
        } catch (ClosedWatchServiceException | InterruptedException e) {
            LOG.debugf("No longer watching %s", file);
        }
    }

    private static void register(WatchService service, Path file) {
        try {
            Disk.parentOf(file).register(service, ENTRY_MODIFY);
        } catch (IOException e) {
            LOG.debugf(e, "Cannot watch %s for now", file);
        }
    }
}
