package dev.weir.broker.api.produce;

import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.MemoryBudget;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The appends of one request, from the connection's loop to their partitions' and back. */
final class ProduceOperation extends Timeouts.Entry {
    private final Loop home;
    private final Acks acks;
    private final List<PartitionAppend> appends = new ArrayList<>();
    private final AtomicInteger unsettled = new AtomicInteger();
    private final Promise<Void> finished = Promise.promise();

    ProduceOperation(Loop home, Acks acks) {
        this.home = home;
        this.acks = acks;
    }

    Acks acks() {
        return acks;
    }

    void add(PartitionAppend append) {
        appends.add(append);
    }

    /**
     * Appends to this loop's partitions at once, and sends each other loop one task. Completes on this loop, when every
     * append has filled in its answer.
     *
     * @param inTransit is charged for the batches that wait for another loop
     */
    Future<Void> start(MemoryBudget inTransit) {
        unsettled.setPlain(appends.size());
        if (appends.isEmpty()) {
            finish();
        }
        Map<Loop, List<PartitionAppend>> elsewhere = null;
        for (int i = 0; i < appends.size(); i++) {
            PartitionAppend append = appends.get(i);
            Loop loop = append.partition().loop();
            if (loop.equals(home)) {
                append.run();
            } else {
                elsewhere = elsewhere == null ? new IdentityHashMap<>(4) : elsewhere;
                elsewhere.computeIfAbsent(loop, _ -> new ArrayList<>()).add(append);
            }
        }
        if (elsewhere != null) {
            elsewhere.forEach((loop, share) -> send(loop, share, inTransit));
        }
        return finished.future();
    }

    /** From any loop. */
    void onAppendSettled() {
        if (unsettled.decrementAndGet() > 0) {
            return;
        }
        if (home.isCurrent()) {
            finish();
        } else {
            home.execute(this::finish);
        }
    }

    @Override
    void onTimeout() {
        finish();
    }

    private static void send(Loop loop, List<PartitionAppend> share, MemoryBudget inTransit) {
        long bytes = share.stream().mapToLong(PartitionAppend::sizeInBytes).sum();
        inTransit.take(bytes);
        loop.execute(() -> {
            share.forEach(PartitionAppend::run);
            inTransit.giveBack(bytes);
        });
    }

    private void finish() {
        if (markDone()) {
            for (int i = 0; i < appends.size(); i++) {
                appends.get(i).report();
            }
            finished.complete();
        }
    }
}
