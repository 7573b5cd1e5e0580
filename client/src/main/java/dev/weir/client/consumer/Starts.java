package dev.weir.client.consumer;

import dev.weir.client.ClosedException;
import dev.weir.client.OffsetQuery;
import dev.weir.client.RefusedException;
import dev.weir.client.internal.LogOffsets;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Metadata;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Finds the offset at which each partition starts: the committed one, or one that its leader names. On the consumer's loop. */
final class Starts {
    private final ConsumerOptions.Reset reset;
    private final Metadata metadata;
    private final Retries retries;
    private final LogOffsets offsets;
    private final Commits commits;
    private final Failures failures;
    private final Runnable listener;

    /** The listener hears of each answer, good or bad. */
    Starts(
            ConsumerOptions.Reset reset,
            Metadata metadata,
            Retries retries,
            LogOffsets offsets,
            Commits commits,
            Failures failures,
            Runnable listener) {
        this.reset = reset;
        this.metadata = metadata;
        this.retries = retries;
        this.offsets = offsets;
        this.commits = commits;
        this.failures = failures;
        this.listener = listener;
    }

    /** Asks about those of the partitions that nobody has been asked about yet. */
    void find(List<Feed> unplaced) {
        record Question(int leader, OffsetQuery query) {}
        List<Feed> uncommitted = new ArrayList<>();
        Map<Question, List<Feed>> questions = new HashMap<>();
        for (Feed feed : unplaced) {
            int leader = metadata.leader(feed.id).brokerId();
            if (feed.lookup != null) {
                continue;
            }
            if (feed.start == null) {
                uncommitted.add(feed);
            } else if (leader == Metadata.NO_LEADER) {
                awaitLeader(feed);
            } else {
                questions
                        .computeIfAbsent(new Question(leader, feed.start), question -> new ArrayList<>())
                        .add(feed);
            }
        }
        if (!uncommitted.isEmpty()) {
            ask(uncommitted, commits::committed, true);
        }
        questions.forEach(
                (question, feeds) -> ask(feeds, ids -> offsets.findAt(question.leader, ids, question.query), false));
    }

    /** Applies {@code auto.offset.reset} to a partition that has no offset it can use. */
    void reset(Feed feed, Throwable why) {
        switch (reset) {
            case EARLIEST -> feed.seek(OffsetQuery.EARLIEST);
            case LATEST -> feed.seek(OffsetQuery.LATEST);
            case NONE -> failures.stop(feed, why);
        }
    }

    /** Has the partition try again later, or stops it if that cannot help. */
    void onFailure(Feed feed, Throwable failure) {
        if (Retries.canHelp(failure) || RefusedException.hasCode(failure, ErrorCode.UNKNOWN_SERVER_ERROR)) {
            backOff(feed);
            metadata.refresh();
        } else if (!(failure instanceof ClosedException)) {
            failures.stop(feed, failure);
        }
    }

    void backOff(Feed feed) {
        feed.notBeforeMs = Loop.nowMs() + retries.backoffMs(++feed.failures);
    }

    private void awaitLeader(Feed feed) {
        Throwable why = metadata.whyUnavailable(feed.id.topic());
        if (Retries.canHelp(why)) {
            metadata.refresh();
        } else {
            failures.stop(feed, why);
            listener.run();
        }
    }

    private void ask(
            List<Feed> feeds,
            Function<List<TopicPartition>, Future<Map<TopicPartition, Long>>> question,
            boolean ofGroup) {
        Object lookup = new Object();
        feeds.forEach(feed -> feed.lookup = lookup);
        question.apply(feeds.stream().map(feed -> feed.id).toList()).onComplete(outcome -> {
            for (Feed feed : feeds) {
                if (!lookup.equals(feed.lookup)) {
                    continue;
                }
                feed.lookup = null;
                long offset = outcome.succeeded() ? outcome.result().getOrDefault(feed.id, Feed.UNKNOWN) : Feed.UNKNOWN;
                if (offset >= 0) {
                    feed.seek(offset);
                    feed.committedOffset = ofGroup ? offset : feed.committedOffset;
                } else if (outcome.failed()) {
                    onFailure(feed, outcome.cause());
                } else if (ofGroup) {
                    reset(
                            feed,
                            new RefusedException(
                                    ErrorCode.OFFSET_OUT_OF_RANGE,
                                    "auto.offset.reset is none",
                                    "No offset is committed"));
                } else {
                    onFailure(feed, new RefusedException(ErrorCode.OFFSET_NOT_AVAILABLE, "Partition " + feed.id));
                }
            }
            listener.run();
        });
    }
}
