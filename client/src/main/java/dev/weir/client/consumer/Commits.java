package dev.weir.client.consumer;

import dev.weir.client.RefusedException;
import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.Coordinator;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Commits offsets, one commit at a time, so that a retry cannot undo a later one. It belongs to the consumer's loop. */
final class Commits {
    /** An unchanged offset is committed again this often, because one that has no member's protection can expire. */
    private static final long RENEW_MS = 600_000;

    private final Retries retries;
    private final Map<TopicPartition, Feed> feeds;
    private final Failures failures;
    private final boolean automatic;
    private final long intervalMs;
    private final Alarm alarm;
    private @Nullable Coordinator coordinator;
    private Supplier<Future<Coordinator.Committer>> committer =
            () -> Future.succeededFuture(Coordinator.Committer.OUTSIDER);
    private Future<Void> last = Future.succeededFuture();
    private long renewedMs = Loop.nowMs();

    Commits(Loop loop, ConsumerOptions options, Retries retries, Map<TopicPartition, Feed> feeds, Failures failures) {
        this.retries = retries;
        this.feeds = feeds;
        this.failures = failures;
        automatic = options.get(ConsumerOptions.ENABLE_AUTO_COMMIT);
        intervalMs = options.get(ConsumerOptions.AUTO_COMMIT_INTERVAL_MS);
        alarm = new Alarm(loop, this::onInterval);
    }

    /** Until this is called there is no group, and nothing is committed. */
    void keepAt(Coordinator keeper) {
        coordinator = keeper;
        if (automatic) {
            alarm.ringWithin(intervalMs);
        }
    }

    void commitAs(Supplier<Future<Coordinator.Committer>> member) {
        committer = member;
    }

    /** One try. */
    Future<Map<TopicPartition, Long>> committed(List<TopicPartition> partitions) {
        return coordinator == null ? Future.succeededFuture(Map.of()) : coordinator.committed(partitions);
    }

    Future<Void> commit(Map<TopicPartition, Long> offsets) {
        return inTurn(() -> offsets);
    }

    Future<Void> commitDone() {
        return inTurn(this::doneOffsets);
    }

    /** Before partitions are given up. It never fails, but reports. */
    Future<Void> commitIfAutomatic() {
        return automatic && coordinator != null
                ? commitDone().onFailure(failures::report).otherwiseEmpty()
                : Future.succeededFuture();
    }

    /** For partitions that the user gives up at once, without waiting for handlers. */
    void commitParting(Set<TopicPartition> partitions) {
        Map<TopicPartition, Long> offsets = doneOffsets();
        offsets.keySet().retainAll(partitions);
        if (automatic && coordinator != null && !offsets.isEmpty()) {
            commit(offsets).onFailure(failures::report);
        }
    }

    void close() {
        alarm.stop();
    }

    private void onInterval() {
        if (Loop.nowMs() - renewedMs > RENEW_MS) {
            renewedMs = Loop.nowMs();
            feeds.values().forEach(feed -> feed.committedOffset = Feed.UNKNOWN);
        }
        commitDone().onComplete(outcome -> {
            alarm.ringWithin(intervalMs);
            // A rebalance that got in the way is the member's business, and the next commit makes up for it.
            if (outcome.failed() && !Member.callsForRejoin(outcome.cause())) {
                failures.report(outcome.cause());
            }
        });
    }

    /** The offsets are taken anew for each try, after any rebalance, so they never name a partition that has gone. */
    private Future<Void> inTurn(Supplier<Map<TopicPartition, Long>> offsets) {
        Coordinator keeper = coordinator;
        if (keeper == null) {
            return Future.failedFuture(
                    new RefusedException(ErrorCode.INVALID_GROUP_ID, "Committing", "The consumer has no group.id"));
        }
        last = last.transform(earlier -> retries.runOnKnownTopics(
                "Committing",
                () -> committer.get().compose(who -> {
                    Map<TopicPartition, Long> now = offsets.get();
                    return keeper.commit(who, now).onSuccess(done -> now.forEach(this::onCommitted));
                })));
        return last;
    }

    private void onCommitted(TopicPartition partition, long offset) {
        Feed feed = feeds.get(partition);
        if (feed != null) {
            feed.committedOffset = offset;
        }
    }

    private Map<TopicPartition, Long> doneOffsets() {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (Feed feed : feeds.values()) {
            if (feed.doneOffset() != Feed.UNKNOWN && feed.doneOffset() != feed.committedOffset) {
                offsets.put(feed.id, feed.doneOffset());
            }
        }
        return offsets;
    }
}
