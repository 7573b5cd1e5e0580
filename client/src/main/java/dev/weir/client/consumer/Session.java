package dev.weir.client.consumer;

import dev.weir.client.ClientMetrics;
import dev.weir.client.ClientOptions;
import dev.weir.client.Deserializer;
import dev.weir.client.OffsetQuery;
import dev.weir.client.RefusedException;
import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.ByTopic;
import dev.weir.client.internal.Coordinator;
import dev.weir.client.internal.LogOffsets;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Metadata;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicNames;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Wires a consumer's parts together, and carries out the calls that span several. It belongs to the consumer's loop. */
final class Session<K, V> {
    private static final long LAG_INTERVAL_MS = 1000;

    final Failures failures;
    final Dispatcher<K, V> dispatcher;
    final Assignment assignment;
    final Commits commits;

    private final Loop loop;
    private final ConsumerOptions options;
    private final Brokers brokers;
    private final Retries retries;
    private final Metadata metadata;
    private final LogOffsets offsets;
    private final Fetcher fetcher;
    private final Waiters waiters;
    private final Alarm lagReport;
    private final Coordinator coordinator;
    private final Map<TopicPartition, Feed> feeds = new LinkedHashMap<>();
    private @Nullable Subscription subscription;
    private boolean assignedByUser;

    Session(Loop loop, ConsumerOptions options, Deserializer<K> keys, Deserializer<V> values) {
        options.checkConsistent();
        this.loop = loop;
        this.options = options;
        brokers = new Brokers(loop, options);
        retries = new Retries(loop, options);
        metadata = new Metadata(
                loop,
                brokers,
                retries,
                options.get(ClientOptions.METADATA_MAX_AGE_MS),
                options.get(ConsumerOptions.ALLOW_AUTO_CREATE_TOPICS),
                this::onMetadata);
        offsets = new LogOffsets(brokers, options.readsCommitted());
        failures = new Failures(loop);
        commits = new Commits(loop, options, retries, feeds, failures);
        dispatcher = new Dispatcher<>(loop, options, keys, values, failures, this::wake);
        assignment = new Assignment(loop, options, feeds, commits, failures, this::onAssignment);
        var starts = new Starts(
                options.get(ConsumerOptions.AUTO_OFFSET_RESET),
                metadata,
                retries,
                offsets,
                commits,
                failures,
                this::wake);
        fetcher = new Fetcher(loop, options, brokers, metadata, feeds, dispatcher, starts, failures);
        waiters = new Waiters(loop, options.get(ClientOptions.API_TIMEOUT_MS), this::obstacle);
        lagReport = new Alarm(loop, this::reportLag);
        coordinator = new Coordinator(
                brokers,
                hasNamedGroup() ? options.get(ConsumerOptions.GROUP_ID) : "weir-" + UUID.randomUUID(),
                Brokers.Lane.GROUP);
    }

    Future<Void> subscribe(Set<String> topics) {
        topics.forEach(Session::checkName);
        Subscription joining = subscription();
        joining.toNames(topics);
        return joined(joining);
    }

    Future<Void> subscribe(Pattern topics) {
        Subscription joining = subscription();
        joining.toPattern(topics);
        return joined(joining);
    }

    Future<Void> assign(Set<TopicPartition> partitions) {
        if (subscription != null) {
            throw new IllegalStateException("A consumer that has subscribed cannot be assigned partitions");
        }
        for (TopicPartition partition : partitions) {
            checkName(partition.topic());
            if (partition.partition() < 0) {
                throw new RefusedException(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "Partition " + partition);
            }
        }
        if (!assignedByUser && hasNamedGroup()) {
            commits.keepAt(coordinator);
        }
        assignedByUser = true;
        commits.commitParting(assignment.except(partitions::contains));
        assignment.replace(partitions);
        return placed(partitions);
    }

    Future<Void> setPaused(Collection<TopicPartition> partitions, boolean paused) {
        for (Feed feed : partitions.stream().map(assignment::feed).toList()) {
            feed.paused = paused;
            if (paused) {
                // Its records would take room from the partitions that still run.
                feed.dropFetched();
            } else {
                feed.stopped = false;
            }
        }
        wake();
        return Future.succeededFuture();
    }

    Future<Void> seek(Collection<TopicPartition> partitions, Handler<Feed> move) {
        for (Feed feed : partitions.stream().map(assignment::feed).toList()) {
            move.handle(feed);
            feed.stopped = false;
            feed.notBeforeMs = Long.MIN_VALUE;
        }
        wake();
        return placed(partitions);
    }

    Future<Long> position(TopicPartition partition) {
        Feed feed = assignment.feed(partition);
        return (feed.position() == Feed.UNKNOWN ? placed(List.of(partition)) : Future.<Void>succeededFuture())
                .map(known -> {
                    if (assignment.feed(partition).position() == Feed.UNKNOWN) {
                        throw new IllegalStateException("Partition " + partition + " is stopped, and has no position");
                    }
                    return assignment.feed(partition).position();
                });
    }

    Future<List<TopicPartition>> partitionsOf(String topic) {
        return retries.runOnKnownTopics(
                "Describing topic " + topic,
                () -> brokers.metadata(List.of(topic), false).map(answer -> {
                    Retries.check(answer.topics.get(0).errorCode, "Topic " + topic, null);
                    return ByTopic.partitions(
                            topic,
                            IntStream.range(0, answer.topics.get(0).partitions.size())
                                    .toArray());
                }));
    }

    Future<Map<TopicPartition, Long>> offsets(Collection<TopicPartition> partitions, OffsetQuery where) {
        return retries.runOnKnownTopics("Listing offsets", () -> offsets.find(partitions, where));
    }

    Future<Void> close(long timeoutMs) {
        dispatcher.close();
        commits.close();
        // A handler that is calling this must first have returned.
        Future<Void> left = loop.afterThis().compose(returned -> leave());
        return loop.awaitAtMost(timeoutMs, left)
                .compose(over -> loop.afterThis())
                .compose(unwound -> {
                    if (subscription != null) {
                        subscription.member().stop();
                    }
                    fetcher.close();
                    lagReport.stop();
                    waiters.close();
                    assignment.remove(assignment.partitions());
                    metadata.close();
                    retries.close();
                    return brokers.close();
                });
    }

    private Future<Void> leave() {
        if (subscription == null) {
            return assignment.revoke(assignment.partitions(), false);
        }
        // Nobody can come back to a group that was made up. One that cannot be deleted expires in time.
        return subscription
                .member()
                .leave()
                .compose(left -> hasNamedGroup()
                        ? Future.succeededFuture()
                        : coordinator.deleteGroup().otherwiseEmpty());
    }

    private boolean hasNamedGroup() {
        return !options.get(ConsumerOptions.GROUP_ID).isEmpty();
    }

    private Subscription subscription() {
        if (assignedByUser) {
            throw new IllegalStateException("A consumer that was assigned partitions cannot subscribe");
        }
        if (subscription == null) {
            var leadership = new Leadership(brokers);
            var member = new Member(loop, options, coordinator, retries, assignment, leadership, failures);
            commits.keepAt(coordinator);
            commits.commitAs(member::committer);
            subscription = new Subscription(metadata, member, leadership);
        }
        return subscription;
    }

    private Future<Void> joined(Subscription joining) {
        return waiters.until("Joining group " + coordinator.group(), () -> {
            if (joining.member().lastFailure() instanceof RuntimeException failure && !Member.isPassing(failure)) {
                throw failure;
            }
            return joining.isSettled() && arePlaced(feeds.keySet());
        });
    }

    private Future<Void> placed(Collection<TopicPartition> partitions) {
        return waiters.until("Finding where to start", () -> arePlaced(partitions));
    }

    private boolean arePlaced(Collection<TopicPartition> partitions) {
        return partitions.stream()
                .map(feeds::get)
                .allMatch(feed -> feed == null || feed.stopped || feed.position() != Feed.UNKNOWN);
    }

    private @Nullable Throwable obstacle() {
        if (subscription != null && subscription.member().lastFailure() != null) {
            return subscription.member().lastFailure();
        }
        return feeds.keySet().stream()
                .filter(partition -> metadata.leader(partition).brokerId() == Metadata.NO_LEADER)
                .findFirst()
                .map(partition -> metadata.whyUnavailable(partition.topic()))
                .orElse(metadata.lastFailure());
    }

    private void onMetadata() {
        if (subscription != null) {
            subscription.onMetadata();
        }
        wake();
    }

    private void onAssignment() {
        if (subscription == null) {
            metadata.watch(ByTopic.topics(feeds.keySet()), false);
        } else {
            subscription.watch();
        }
        if (!options.getMetrics().equals(ClientMetrics.NONE)) {
            lagReport.ringWithin(LAG_INTERVAL_MS);
        }
        wake();
    }

    private void wake() {
        fetcher.wake();
        waiters.recheck();
    }

    private void reportLag() {
        assignment.reportLag();
        lagReport.ringWithin(LAG_INTERVAL_MS);
    }

    private static void checkName(String topic) {
        String whyInvalid = TopicNames.whyInvalid(topic);
        if (whyInvalid != null) {
            throw new RefusedException(ErrorCode.INVALID_TOPIC_EXCEPTION, "Topic " + topic, whyInvalid);
        }
    }
}
