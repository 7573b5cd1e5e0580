package dev.weir.client.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.client.ClosedException;
import dev.weir.client.RefusedException;
import dev.weir.client.UnreachableException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.Uuids;
import dev.weir.protocol.message.MetadataResponse;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who leads the partitions of the topics that a client watches. It is refreshed when it is old, and when someone finds
 * it wrong, with a growing pause while that keeps happening. It belongs to its loop.
 */
public final class Metadata {
    public static final int NO_LEADER = -1;

    public record Leader(int brokerId, int epoch) {
        static final Leader NONE = new Leader(NO_LEADER, -1);
    }

    /** A topic with an error has no partitions. */
    public record Topic(UUID id, ErrorCode error, boolean internal, List<Leader> leaders) {}

    private final Brokers brokers;
    private final Retries retries;
    private final long maxAgeMs;
    private final boolean createTopics;
    private final Runnable listener;
    private final Alarm alarm;
    private Set<String> watched = Set.of();
    private boolean watchingAll;
    private Map<String, Topic> topics = Map.of();
    private @Nullable Throwable lastFailure;
    private boolean listsAll;
    private boolean asking;
    private boolean askAgain;
    private int fruitlessRefreshes;
    private long notBeforeMs = Long.MIN_VALUE;

    /** The listener hears of each refresh, also of one that failed. */
    public Metadata(
            Loop loop, Brokers brokers, Retries retries, long maxAgeMs, boolean createTopics, Runnable listener) {
        this.brokers = brokers;
        this.retries = retries;
        this.maxAgeMs = maxAgeMs;
        this.createTopics = createTopics;
        this.listener = listener;
        this.alarm = new Alarm(loop, this::ask);
    }

    public void watch(Collection<String> names, boolean all) {
        boolean more = (all && !watchingAll) || !watched.containsAll(names);
        watched = Set.copyOf(names);
        watchingAll = all;
        if (more) {
            fruitlessRefreshes = 0;
            askAgain = true;
            alarm.ringSoon();
        }
    }

    /** Says that what is known is wrong or not enough. */
    public void refresh() {
        if (asking) {
            askAgain = true;
        } else {
            alarm.ringBy(Math.max(notBeforeMs, Loop.nowMs()));
        }
    }

    public Map<String, Topic> topics() {
        return topics;
    }

    /** Whether {@link #topics} has all of the cluster's. */
    public boolean listsAll() {
        return listsAll;
    }

    /** Why the last refresh failed, if it did. */
    public @Nullable Throwable lastFailure() {
        return lastFailure;
    }

    /** The leader's id is {@link #NO_LEADER} unless it is a broker that can be connected to. */
    public Leader leader(TopicPartition partition) {
        Topic topic = topics.get(partition.topic());
        if (topic == null || partition.partition() >= topic.leaders.size()) {
            return Leader.NONE;
        }
        Leader leader = topic.leaders.get(partition.partition());
        return brokers.knows(leader.brokerId) ? leader : Leader.NONE;
    }

    /** Why the topic, or a partition of it, has no leader to talk to. */
    public Throwable whyUnavailable(String name) {
        Topic topic = topics.get(name);
        if (lastFailure != null) {
            return lastFailure;
        }
        if (topic == null) {
            return new UnreachableException("No broker has answered yet", null);
        }
        return new RefusedException(
                topic.error == ErrorCode.NONE ? ErrorCode.LEADER_NOT_AVAILABLE : topic.error, "Topic " + name);
    }

    public void close() {
        alarm.stop();
    }

    private void ask() {
        if (asking || (watched.isEmpty() && !watchingAll)) {
            return;
        }
        asking = true;
        askAgain = false;
        boolean all = watchingAll;
        brokers.metadata(watchingAll ? null : watched, createTopics && !watchingAll)
                .onComplete(outcome -> {
                    asking = false;
                    lastFailure = outcome.cause();
                    Map<String, Topic> before = topics;
                    if (outcome.succeeded()) {
                        topics = read(outcome.result());
                        listsAll = all;
                    }
                    boolean afterCalm = notBeforeMs < Loop.nowMs() - retries.backoffMs(Integer.MAX_VALUE);
                    fruitlessRefreshes =
                            (afterCalm && outcome.succeeded()) || !topics.equals(before) ? 0 : fruitlessRefreshes + 1;
                    notBeforeMs = Loop.nowMs() + retries.backoffMs(fruitlessRefreshes);
                    alarm.ringBy(askAgain || outcome.failed() ? notBeforeMs : Loop.nowMs() + maxAgeMs);
                    if (!(lastFailure instanceof ClosedException)) {
                        listener.run();
                    }
                });
    }

    private Map<String, Topic> read(MetadataResponse answer) {
        Map<String, Topic> read = new HashMap<>();
        for (MetadataResponse.MetadataResponseTopic topic : answer.topics) {
            Topic known = topics.get(topic.name);
            List<Leader> earlier = known != null && known.id.equals(topic.topicId) && !known.id.equals(Uuids.ZERO)
                    ? known.leaders
                    : List.of();
            Leader[] leaders = new Leader[topic.partitions.size()];
            Arrays.fill(leaders, Leader.NONE);
            for (MetadataResponse.MetadataResponsePartition partition : topic.partitions) {
                int index = partition.partitionIndex;
                if (index >= 0 && index < leaders.length) {
                    // A broker that lags must not send us back to an earlier leader.
                    boolean stale = index < earlier.size() && earlier.get(index).epoch > partition.leaderEpoch;
                    leaders[index] = stale ? earlier.get(index) : new Leader(partition.leaderId, partition.leaderEpoch);
                }
            }
            read.put(
                    requireNonNull(topic.name),
                    new Topic(topic.topicId, ErrorCode.forCode(topic.errorCode), topic.isInternal, List.of(leaders)));
        }
        return read;
    }
}
