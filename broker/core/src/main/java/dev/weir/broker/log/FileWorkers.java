package dev.weir.broker.log;

import dev.weir.broker.log.segment.LogFolder;
import dev.weir.broker.log.segment.SegmentWriter;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The threads that change segment files. A folder always gets the same one, so its changes happen in the order asked
 * for. A change that fails stops the broker: the journal still has the records. Safe on any thread.
 */
final class FileWorkers {
    /** A direct write mostly waits for the device, so this follows the device and not the cores. */
    private static final int THREADS = 4;

    interface Change {
        void run() throws IOException;
    }

    final class Worker {
        private final Executor thread;
        private volatile @Nullable SegmentWriter writer;

        private Worker(int index) {
            this.thread = platform.workers("flush-" + index, 1);
        }

        /** For use inside a change. */
        SegmentWriter writer() {
            SegmentWriter own = writer;
            if (own == null) {
                own = new SegmentWriter(limits.scratchBytes());
                writer = own;
            }
            return own;
        }

        /** Completes on the loop, and never fails. */
        Future<Void> perform(Loop loop, Change change) {
            Promise<Void> done = Promise.promise();
            thread.execute(() -> {
                try {
                    if (!failed) {
                        change.run();
                        loop.execute(done::complete);
                    }
                } catch (IOException | RuntimeException e) {
                    failed = true;
                    platform.halt("A segment file cannot be written: " + e.getMessage(), e);
                }
            });
            return done.future();
        }
    }

    private final Platform platform;
    private final StorageLimits limits;
    private final List<Worker> workers;
    private volatile boolean failed;

    FileWorkers(Platform platform, StorageLimits limits) {
        this.platform = platform;
        this.limits = limits;
        this.workers = IntStream.range(0, THREADS).mapToObj(Worker::new).toList();
    }

    /** The size of write that is not worth waiting to enlarge. */
    int largeWriteBytes() {
        return limits.largeTailBytes();
    }

    Worker of(LogFolder folder) {
        return workers.get(Math.floorMod(folder.workerKey(), workers.size()));
    }

    /** Completes on the loop when all changes asked for so far are made. */
    Future<?> drain(Loop loop) {
        return Future.all(
                workers.stream().map(worker -> worker.perform(loop, () -> {})).toList());
    }

    long writtenBytes() {
        long total = 0;
        for (Worker worker : workers) {
            SegmentWriter writer = worker.writer;
            total += writer == null ? 0 : writer.writtenBytes();
        }
        return total;
    }
}
