package dev.weir.broker.api.fetch;

import dev.weir.broker.replication.Partition;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.MemoryBudget;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One fetch, led by its connection's loop in rounds. Each round is one task for every loop that owns some of the
 * partitions: first they probe, again after each change for as long as the fetch waits, and last they read.
 */
final class FetchOperation {
    /** The size of an answer while other answers hold all the memory. */
    private static final int SCARCE_MAX_BYTES = 64 << 10;

    private final Loop home;
    private final int minBytes;
    private final int maxWaitMs;
    private final int maxBytes;
    private final MemoryBudget memory;
    private final @Nullable String rack;
    private final List<PartitionFetch> fetches = new ArrayList<>();
    private final List<Share> shares = new ArrayList<>();
    private final Promise<List<PartitionFetch>> result = Promise.promise();

    private Loop.@Nullable Timer deadline;
    private boolean outOfTime;
    private int sharesBusy;
    private boolean changedMeanwhile;
    private boolean reading;
    private int limitBytes;
    private int reservedBytes;

    /** @param memory is charged from before the records are read until the connection has them */
    FetchOperation(Loop home, int minBytes, int maxWaitMs, int maxBytes, MemoryBudget memory, @Nullable String rack) {
        this.home = home;
        this.minBytes = minBytes;
        this.maxWaitMs = maxWaitMs;
        this.maxBytes = maxBytes;
        this.memory = memory;
        this.rack = rack;
        this.outOfTime = maxWaitMs <= 0;
    }

    /** @param partition null if the fetch is refused already */
    void add(PartitionFetch fetch, @Nullable Partition partition) {
        fetches.add(fetch);
        if (partition != null) {
            shareOf(partition.loop()).add(fetch, partition);
        }
    }

    /** Completes on the home loop, with the partitions in the order added. */
    Future<List<PartitionFetch>> start() {
        round(Share::probe);
        return result.future();
    }

    void stopWaiting() {
        outOfTime = true;
        onChanged();
    }

    private Share shareOf(Loop loop) {
        for (Share share : shares) {
            if (share.loop.equals(loop)) {
                return share;
            }
        }
        shares.add(new Share(loop));
        return shares.getLast();
    }

    private void round(Consumer<Share> step) {
        sharesBusy = shares.size() + 1;
        for (Share share : shares) {
            share.loop.dispatch(() -> step.accept(share));
        }
        onShareDone();
    }

    private void onChanged() {
        if (sharesBusy > 0) {
            changedMeanwhile = true;
        } else if (!reading) {
            round(Share::probe);
        }
    }

    private void onShareDone() {
        if (--sharesBusy > 0) {
            return;
        }
        if (reading) {
            finish();
        } else if (outOfTime || hasEnough()) {
            read();
        } else if (changedMeanwhile) {
            changedMeanwhile = false;
            round(Share::probe);
        } else if (deadline == null) {
            deadline = home.schedule(maxWaitMs, this::stopWaiting);
            round(Share::watch);
        }
    }

    private boolean hasEnough() {
        long bytes = 0;
        for (PartitionFetch fetch : fetches) {
            if (fetch.isUrgent()) {
                return true;
            }
            bytes += fetch.availableBytes;
        }
        return bytes >= minBytes || fetches.isEmpty();
    }

    private void read() {
        reading = true;
        if (deadline != null) {
            deadline.cancel();
        }
        // Half of what is free, so that fetches which wake together all get some.
        limitBytes = (int) Math.min(maxBytes, Math.max(SCARCE_MAX_BYTES, memory.freeBytes() / 2));
        int bytesLeft = limitBytes;
        PartitionFetch first = null;
        for (PartitionFetch fetch : fetches) {
            if (first == null && fetch.availableBytes > 0) {
                first = fetch;
            }
            fetch.allottedBytes = Math.min(bytesLeft, fetch.availableBytes);
            bytesLeft -= fetch.allottedBytes;
        }
        reservedBytes = limitBytes - bytesLeft;
        memory.take(reservedBytes);
        PartitionFetch firstWithRecords = first;
        round(share -> share.read(firstWithRecords));
    }

    /** The first batch may have been larger than its allotment, which leaves that much less for the others. */
    private void finish() {
        long bytesLeft = limitBytes;
        boolean first = true;
        for (PartitionFetch fetch : fetches) {
            int bytes = fetch.records.sizeInBytes();
            if (bytes > bytesLeft && !first) {
                fetch.dropRecords();
            } else if (bytes > 0) {
                bytesLeft -= bytes;
                first = false;
            }
        }
        result.complete(fetches);
        // This runs after the connection's flush, which charges whatever the socket does not take at once.
        home.execute(() -> memory.giveBack(reservedBytes));
    }

    /** The partitions on one loop, which alone touches this. As their watcher, it tells home of a change. */
    private final class Share implements Runnable {
        private final Loop loop;
        private final List<PartitionFetch> own = new ArrayList<>();
        private final List<Partition> partitions = new ArrayList<>();
        private boolean watching;
        private boolean changeReported;

        Share(Loop loop) {
            this.loop = loop;
        }

        void add(PartitionFetch fetch, Partition partition) {
            own.add(fetch);
            partitions.add(partition);
        }

        @Override
        public void run() {
            if (!changeReported) {
                changeReported = true;
                // Queued even on the home loop, so that one journal commit wakes the fetch once, with all its records.
                home.execute(FetchOperation.this::onChanged);
            }
        }

        void watch() {
            watching = true;
            partitions.forEach(partition -> partition.watch(this));
            if (loop.equals(home) && shares.size() == 1) {
                done();
            } else {
                probe(); // for what changed while the last round's result travelled
            }
        }

        void probe() {
            changeReported = false;
            for (int i = 0; i < own.size(); i++) {
                own.get(i).probe(partitions.get(i), rack);
            }
            done();
        }

        void read(@Nullable PartitionFetch first) {
            List<Future<?>> coldReads = new ArrayList<>();
            for (int i = 0; i < own.size(); i++) {
                PartitionFetch fetch = own.get(i);
                if (watching) {
                    partitions.get(i).unwatch(this);
                }
                if (fetch.allottedBytes > 0 || fetch.equals(first)) {
                    Future<?> read = fetch.read(partitions.get(i), fetch.equals(first));
                    if (!read.isComplete()) {
                        coldReads.add(read);
                    }
                }
            }
            if (coldReads.isEmpty()) {
                done();
            } else {
                Future.join(coldReads).onComplete(_ -> done());
            }
        }

        private void done() {
            home.dispatch(FetchOperation.this::onShareDone);
        }
    }
}
