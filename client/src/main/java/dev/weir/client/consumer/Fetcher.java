package dev.weir.client.consumer;

import static java.util.Objects.requireNonNull;

import dev.weir.client.RefusedException;
import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.Metadata;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.BufferRecords;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.FetchRequest;
import dev.weir.protocol.message.FetchResponse;
import io.netty.buffer.ByteBuf;
import io.vertx.core.AsyncResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps one fetch out at each leader, for the partitions that have room for more. It belongs to the consumer's loop. */
final class Fetcher {
    /** So many full fetches may wait for the handler before fetching stops. */
    private static final int BUFFERED_FETCHES = 8;

    /** The longest wait of a fetch that leaves out a partition which will soon want more. */
    private static final int BRIEF_WAIT_MS = 20;

    private record Asked(Feed feed, long offset, int leaderEpoch) {}

    private final ConsumerOptions options;
    private final Brokers brokers;
    private final Metadata metadata;
    private final Map<TopicPartition, Feed> feeds;
    private final Dispatcher<?, ?> dispatcher;
    private final Starts starts;
    private final Failures failures;
    private final Alarm alarm;
    private final Set<Integer> busyBrokers = new HashSet<>();

    /** It reorders the map, which must keep the order of insertion. */
    Fetcher(
            Loop loop,
            ConsumerOptions options,
            Brokers brokers,
            Metadata metadata,
            Map<TopicPartition, Feed> feeds,
            Dispatcher<?, ?> dispatcher,
            Starts starts,
            Failures failures) {
        this.options = options;
        this.brokers = brokers;
        this.metadata = metadata;
        this.feeds = feeds;
        this.dispatcher = dispatcher;
        this.starts = starts;
        this.failures = failures;
        this.alarm = new Alarm(loop, this::fetchWhatIsWanted);
    }

    void wake() {
        alarm.ringSoon();
    }

    void close() {
        alarm.stop();
    }

    private void fetchWhatIsWanted() {
        long now = Loop.nowMs();
        long bufferedBytes = 0;
        Map<Integer, Map<TopicPartition, Asked>> wanted = new HashMap<>();
        Set<Integer> incomplete = new HashSet<>();
        List<Feed> unplaced = new ArrayList<>();
        for (Feed feed : feeds.values()) {
            bufferedBytes += feed.bufferedBytes();
            Metadata.Leader leader = metadata.leader(feed.id);
            boolean due = feed.notBeforeMs <= now;
            if (!due) {
                alarm.ringBy(feed.notBeforeMs);
            } else if (feed.position() == Feed.UNKNOWN && !feed.stopped) {
                unplaced.add(feed);
            }
            if (!feed.isRunning() || feed.fetching) {
                continue;
            }
            if (leader.brokerId() == Metadata.NO_LEADER) {
                metadata.refresh();
            } else if (!due || feed.position() == Feed.UNKNOWN || !feed.hasRoom()) {
                incomplete.add(leader.brokerId());
            } else if (!busyBrokers.contains(leader.brokerId())) {
                wanted.computeIfAbsent(leader.brokerId(), broker -> new LinkedHashMap<>())
                        .put(feed.id, new Asked(feed, feed.fetchOffset(), leader.epoch()));
            }
        }
        starts.find(unplaced);
        if (bufferedBytes < (long) BUFFERED_FETCHES * options.get(ConsumerOptions.FETCH_MAX_BYTES)) {
            wanted.forEach(
                    (broker, asked) -> fetch(broker, asked, incomplete.contains(broker) && dispatcher.isFlowing()));
        }
    }

    private void fetch(int broker, Map<TopicPartition, Asked> asked, boolean briefly) {
        int waitMs =
                Math.min(options.get(ConsumerOptions.FETCH_MAX_WAIT_MS), briefly ? BRIEF_WAIT_MS : Integer.MAX_VALUE);
        int partitionBytes = options.get(ConsumerOptions.MAX_PARTITION_FETCH_BYTES);
        var request = new FetchRequest()
                .maxWaitMs(waitMs)
                .minBytes(options.get(ConsumerOptions.FETCH_MIN_BYTES))
                .maxBytes(options.get(ConsumerOptions.FETCH_MAX_BYTES))
                .isolationLevel((byte) (options.readsCommitted() ? 1 : 0));
        // A topic is listed again wherever its partitions are not neighbours, because the order is who is served first.
        FetchRequest.FetchTopic topic = null;
        for (Asked one : asked.values()) {
            if (topic == null || !topic.topic.equals(one.feed.id.topic())) {
                topic = new FetchRequest.FetchTopic().topic(one.feed.id.topic());
                request.topics.add(topic);
            }
            topic.partitions.add(new FetchRequest.FetchPartition()
                    .partition(one.feed.id.partition())
                    .currentLeaderEpoch(one.leaderEpoch)
                    .fetchOffset(one.offset)
                    .partitionMaxBytes(partitionBytes));
            one.feed.fetching = true;
        }
        busyBrokers.add(broker);
        brokers.connection(broker, Brokers.Lane.RECORDS)
                .send(request, FetchResponse.class, (long) brokers.requestTimeoutMs() + waitMs)
                .onComplete(outcome -> onFetched(broker, asked, outcome));
    }

    private void onFetched(int broker, Map<TopicPartition, Asked> asked, AsyncResult<FetchResponse> outcome) {
        busyBrokers.remove(broker);
        asked.values().forEach(one -> one.feed.fetching = false);
        // The others were moved, held back or taken away while the fetch was out.
        asked.values().removeIf(one -> !one.feed.isRunning() || one.feed.fetchOffset() != one.offset);
        wake();
        if (outcome.failed() || outcome.result().errorCode != 0) {
            Throwable failure = outcome.failed()
                    ? outcome.cause()
                    : new RefusedException(ErrorCode.forCode(outcome.result().errorCode), "Broker " + broker);
            asked.values().forEach(one -> starts.onFailure(one.feed, failure));
            return;
        }
        for (FetchResponse.FetchableTopicResponse topic : outcome.result().responses) {
            for (FetchResponse.PartitionData data : topic.partitions) {
                Asked one = asked.remove(new TopicPartition(topic.topic, data.partitionIndex));
                if (one != null) {
                    onPartition(one.feed, data);
                }
            }
        }
    }

    private void onPartition(Feed feed, FetchResponse.PartitionData data) {
        ErrorCode error = ErrorCode.forCode(data.errorCode);
        if (error == ErrorCode.OFFSET_OUT_OF_RANGE) {
            if (hasDeliveredAll(feed)) {
                starts.reset(feed, new RefusedException(error, "Offset " + feed.position()));
            }
        } else if (error != ErrorCode.NONE) {
            starts.onFailure(feed, new RefusedException(error, "Fetching"));
        } else {
            feed.failures = 0;
            feed.endOffset = options.readsCommitted() ? data.lastStableOffset : data.highWatermark;
            if (data.records instanceof BufferRecords records && records.sizeInBytes() > 0) {
                keep(feed, records.buffer(), data.abortedTransactions);
            }
        }
    }

    private void keep(Feed feed, ByteBuf records, @Nullable List<FetchResponse.AbortedTransaction> aborts) {
        try {
            Chunk chunk =
                    Chunk.of(records, aborts == null ? List.of() : aborts, options.get(ConsumerOptions.CHECK_CRCS));
            if (chunk != null) {
                feed.add(chunk);
                options.getMetrics().fetched(feed.id.topic(), chunk.sizeInBytes());
                // To the back, so that a full answer does not always go to the same partitions.
                feeds.put(feed.id, requireNonNull(feeds.remove(feed.id)));
                dispatcher.offer(feed);
            }
        } catch (ApiException e) {
            if (hasDeliveredAll(feed)) {
                failures.stop(feed, e);
            }
        }
    }

    /** Trouble further on waits until the records before it are out, and is then met again. */
    private boolean hasDeliveredAll(Feed feed) {
        starts.backOff(feed);
        return feed.chunkCount() == 0;
    }
}
