package dev.weir.client.consumer;

import dev.weir.client.ClientMetrics;
import dev.weir.client.internal.Loop;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** The partitions that the consumer holds, and the steps of taking one on and letting one go. On the consumer's loop. */
final class Assignment {
    private final Loop loop;
    private final Map<TopicPartition, Feed> feeds;
    private final Commits commits;
    private final Failures failures;
    private final Runnable changed;
    private final ClientMetrics metrics;
    private final String group;
    private final long patienceMs;
    private RebalanceListener listener = new RebalanceListener() {};

    Assignment(
            Loop loop,
            ConsumerOptions options,
            Map<TopicPartition, Feed> feeds,
            Commits commits,
            Failures failures,
            Runnable changed) {
        this.loop = loop;
        this.feeds = feeds;
        this.commits = commits;
        this.failures = failures;
        this.changed = changed;
        metrics = options.getMetrics();
        group = options.get(ConsumerOptions.GROUP_ID);
        // Handlers, the commit and the listener each get a part of the time that the group will wait for us.
        patienceMs = options.get(ConsumerOptions.REBALANCE_TIMEOUT_MS) * 3L / 10;
    }

    void listener(RebalanceListener next) {
        listener = next;
    }

    Set<TopicPartition> partitions() {
        return new TreeSet<>(feeds.keySet());
    }

    Set<TopicPartition> except(Predicate<TopicPartition> kept) {
        Set<TopicPartition> rest = partitions();
        rest.removeIf(kept);
        return rest;
    }

    Feed feed(TopicPartition partition) {
        Feed feed = feeds.get(partition);
        if (feed == null) {
            throw new IllegalStateException("Partition " + partition + " is not assigned to this consumer");
        }
        return feed;
    }

    /** The user's own choice, which takes effect at once. */
    void replace(Set<TopicPartition> partitions) {
        remove(except(partitions::contains));
        partitions.forEach(partition -> feeds.computeIfAbsent(partition, Feed::new).withheld = false);
        changed.run();
    }

    /** Takes on those that are new. */
    Future<Void> grant(Set<TopicPartition> partitions) {
        Set<TopicPartition> added = new TreeSet<>(partitions);
        added.removeAll(feeds.keySet());
        List<Feed> fresh = added.stream().map(Feed::new).toList();
        fresh.forEach(feed -> feeds.put(feed.id, feed));
        changed.run();
        return tell(added, RebalanceListener::onAssigned).onComplete(told -> {
            fresh.forEach(feed -> feed.withheld = !feed.equals(feeds.get(feed.id)));
            changed.run();
        });
    }

    /** Lets handlers finish, commits, and lets go. It never fails. */
    Future<Void> revoke(Set<TopicPartition> partitions, boolean byGroup) {
        if (partitions.isEmpty()) {
            return Future.succeededFuture();
        }
        return finishHandlers(partitions)
                .compose(finished -> loop.awaitAtMost(patienceMs, commits.commitIfAutomatic()))
                .compose(committed ->
                        byGroup ? tell(partitions, RebalanceListener::onRevoked) : Future.succeededFuture())
                .onComplete(told -> remove(partitions));
    }

    /** Lets go of all, without a commit. Handlers may finish first, lest a partition that comes back be handled twice at once. */
    Future<Void> lose() {
        Set<TopicPartition> all = partitions();
        Future<Void> finished = finishHandlers(all);
        remove(all);
        return finished.compose(over -> tell(all, RebalanceListener::onLost));
    }

    void remove(Set<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            Feed feed = feeds.remove(partition);
            if (feed != null) {
                feed.withheld = true;
                feed.seek(Feed.UNKNOWN);
                metrics.unassigned(group, partition);
            }
        }
        changed.run();
    }

    /** Has those who wait for the partitions to settle look again. */
    void announce() {
        changed.run();
    }

    void reportLag() {
        for (Feed feed : feeds.values()) {
            if (feed.endOffset != Feed.UNKNOWN && feed.doneOffset() != Feed.UNKNOWN) {
                metrics.lag(group, feed.id, Math.max(0, feed.endOffset - feed.doneOffset()));
            }
        }
    }

    private Future<Void> finishHandlers(Set<TopicPartition> partitions) {
        List<Future<Void>> unfinished = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            Feed feed = feed(partition);
            feed.withheld = true;
            feed.dropFetched();
            if (feed.handling != null) {
                unfinished.add(feed.handling);
            }
        }
        return loop.awaitAtMost(patienceMs, Future.join(unfinished));
    }

    private Future<Void> tell(
            Set<TopicPartition> partitions, BiFunction<RebalanceListener, Set<TopicPartition>, Future<?>> event) {
        if (partitions.isEmpty()) {
            return Future.succeededFuture();
        }
        return loop.awaitAtMost(
                patienceMs,
                loop.adopt(() -> event.apply(listener, Collections.unmodifiableSet(partitions)))
                        .onFailure(failures::report));
    }
}
