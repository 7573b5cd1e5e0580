package dev.weir.broker.group;

import dev.weir.broker.group.Deadlines.Deadline;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/**
 * Coordinates the groups of one partition of {@code __consumer_offsets}, for one leader epoch. It belongs to that
 * partition's loop.
 */
final class Shard {
    /** Most loads are over by then, and a client that is refused backs off for longer than the load takes. */
    static final long LOAD_WAIT_MS = 2_000;

    static final int MAX_WAITING_FOR_LOAD = 10_000;

    private enum Phase {
        LOADING,
        SERVING,
        CLOSED
    }

    private record Waiting<T>(Function<Shard, Future<T>> operation, Promise<T> answer) {}

    private final Partition partition;
    private final Cluster cluster;
    private final Clock clock;
    private final GroupSettings settings;
    private final Groups groups;
    private final ShardLoader loader;
    private final ShardWriter writer;
    private final ClassicProtocol classic;
    private final OffsetKeeper offsets;
    private final Deadline loadWait;
    private final Deadline nextExpiry;
    private final Deadlines deadlines;
    private final Runnable watcher = this::onPartitionChanged;
    private List<Waiting<?>> waiting = new ArrayList<>();
    private Phase phase = Phase.LOADING;

    Shard(Partition partition, Cluster cluster, Platform platform, GroupSettings settings) {
        this.partition = partition;
        this.cluster = cluster;
        this.clock = platform.clock();
        this.settings = settings;
        this.deadlines = new Deadlines(partition.loop(), clock);
        this.groups = new Groups(this::newClassicGroup);
        this.loader = new ShardLoader(partition, groups, deadlines, this::serve);
        this.writer = new ShardWriter(partition, groups, deadlines, platform.allocator(), settings.writeTimeoutMs());
        this.classic = new ClassicProtocol(groups, settings, platform.random());
        this.offsets = new OffsetKeeper(groups, writer);
        this.loadWait = deadlines.create(() -> refuseWaiting(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS));
        this.nextExpiry = deadlines.create(this::expire);
    }

    void open() {
        partition.watch(watcher);
        loader.advance();
    }

    void close() {
        phase = Phase.CLOSED;
        partition.unwatch(watcher);
        loader.close();
        // The writer goes first, because a failed write can still set a group's timers.
        writer.close();
        groups.all().forEach(group -> group.members().close());
        loadWait.cancel();
        nextExpiry.cancel();
        refuseWaiting(ErrorCode.NOT_COORDINATOR);
    }

    Loop loop() {
        return partition.loop();
    }

    boolean isServing() {
        return phase == Phase.SERVING;
    }

    Groups groups() {
        return groups;
    }

    ClassicProtocol classic() {
        return classic;
    }

    OffsetKeeper offsets() {
        return offsets;
    }

    /** Runs the operation once the shard is loaded, in the order given. What it throws is its answer. */
    <T> void submit(Function<Shard, Future<T>> operation, Promise<T> answer) {
        switch (phase) {
            case SERVING -> {
                Future<T> outcome;
                try {
                    outcome = operation.apply(this);
                } catch (RuntimeException e) {
                    outcome = Future.failedFuture(e);
                }
                outcome.onComplete(answer);
            }
            case LOADING -> hold(new Waiting<>(operation, answer));
            case CLOSED -> answer.fail(new ApiException(ErrorCode.NOT_COORDINATOR));
        }
    }

    void onTopicsDeleted(Set<UUID> topicIds) {
        if (isServing()) {
            offsets.removeTopics(topicIds);
        }
    }

    private ClassicGroup newClassicGroup(String id) {
        return new ClassicGroup(id, settings, deadlines, writer);
    }

    private void hold(Waiting<?> request) {
        if (waiting.size() >= MAX_WAITING_FOR_LOAD) {
            request.answer().fail(new ApiException(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS));
            return;
        }
        if (waiting.isEmpty()) {
            loadWait.setIn(LOAD_WAIT_MS);
        }
        waiting.add(request);
    }

    private void onPartitionChanged() {
        if (phase == Phase.LOADING) {
            loader.advance();
        } else {
            writer.advance();
        }
    }

    private void serve() {
        phase = Phase.SERVING;
        groups.all().forEach(group -> group.classic().resume());
        loadWait.cancel();
        nextExpiry.setIn(settings.retentionCheckIntervalMs());
        takeWaiting().forEach(this::resubmit);
    }

    private <T> void resubmit(Waiting<T> request) {
        submit(request.operation(), request.answer());
    }

    private void refuseWaiting(ErrorCode error) {
        takeWaiting().forEach(request -> request.answer().fail(new ApiException(error)));
    }

    private List<Waiting<?>> takeWaiting() {
        List<Waiting<?>> taken = waiting;
        waiting = new ArrayList<>();
        return taken;
    }

    private void expire() {
        nextExpiry.setIn(settings.retentionCheckIntervalMs());
        offsets.expire(clock.wallMillis(), settings.retentionMs(), cluster.holdsLease() ? cluster.view() : null);
    }
}
