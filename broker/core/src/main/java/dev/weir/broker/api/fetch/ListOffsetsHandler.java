package dev.weir.broker.api.fetch;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.PartitionFinder;
import dev.weir.broker.log.LogReader;
import dev.weir.broker.log.TimedOffset;
import dev.weir.broker.network.Caller;
import dev.weir.broker.replication.Partition;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.ListOffsetsRequest;
import dev.weir.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import dev.weir.protocol.message.ListOffsetsRequest.ListOffsetsTopic;
import dev.weir.protocol.message.ListOffsetsResponse;
import dev.weir.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import dev.weir.protocol.message.ListOffsetsResponse.ListOffsetsTopicResponse;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** ListOffsets: the ends of a log, or a record by its time. */
record ListOffsetsHandler(PartitionFinder finder) implements ApiHandler<ListOffsetsRequest> {
    private static final long LATEST = -1;
    private static final long EARLIEST = -2;
    private static final long LARGEST_TIMESTAMP = -3;
    private static final long EARLIEST_LOCAL = -4;
    private static final long LATEST_TIERED = -5;
    private static final long EARLIEST_PENDING_UPLOAD = -6;

    private static final Map<Long, Integer> FIRST_VERSION_OF_MARKER = Map.of(
            LATEST,
            1,
            EARLIEST,
            1,
            LARGEST_TIMESTAMP,
            7,
            EARLIEST_LOCAL,
            8,
            LATEST_TIERED,
            9,
            EARLIEST_PENDING_UPLOAD,
            11);
    private static final short FIRST_WITH_OFFSET_NOT_AVAILABLE = 5;

    @Override
    public Future<ListOffsetsResponse> handle(ListOffsetsRequest request, Caller caller) {
        Map<TopicPartition, Integer> mentions = new HashMap<>();
        for (ListOffsetsTopic topic : request.topics) {
            for (ListOffsetsPartition asked : topic.partitions) {
                mentions.merge(new TopicPartition(topic.name, asked.partitionIndex), 1, Integer::sum);
            }
        }
        ListOffsetsResponse response = new ListOffsetsResponse();
        List<Future<?>> searches = new ArrayList<>();
        for (ListOffsetsTopic topic : request.topics) {
            ListOffsetsTopicResponse answers = new ListOffsetsTopicResponse().name(topic.name);
            response.topics.add(answers);
            for (ListOffsetsPartition asked : topic.partitions) {
                Integer times = mentions.remove(new TopicPartition(topic.name, asked.partitionIndex));
                if (times == null) {
                    continue; // a repeat, which has had its answer
                }
                ListOffsetsPartitionResponse answer =
                        new ListOffsetsPartitionResponse().partitionIndex(asked.partitionIndex);
                answers.partitions.add(answer);
                if (times > 1) {
                    answer.errorCode(ErrorCode.INVALID_REQUEST.code());
                } else if (asked.timestamp < 0
                        && caller.version()
                                < FIRST_VERSION_OF_MARKER.getOrDefault(asked.timestamp, Integer.MAX_VALUE)) {
                    answer.errorCode(ErrorCode.UNSUPPORTED_VERSION.code());
                } else {
                    searches.add(search(topic.name, asked, answer, caller.version()));
                }
            }
        }
        return Future.all(searches).map(response);
    }

    private Future<?> search(
            String topic, ListOffsetsPartition asked, ListOffsetsPartitionResponse answer, short version) {
        return finder.onLeader(
                        topic,
                        asked.partitionIndex,
                        asked.currentLeaderEpoch,
                        partition -> find(partition, asked.timestamp, version))
                .map(found -> answer.offset(found.offset())
                        .timestamp(found.timestamp())
                        .leaderEpoch(found.leaderEpoch()))
                .otherwise(cause -> answer.errorCode(ErrorCode.of(cause).code()));
    }

    private static Future<TimedOffset> find(Partition partition, long timestamp, short version) {
        LogReader log = partition.log();
        long watermark = partition.highWatermark();
        if (timestamp == EARLIEST || timestamp == EARLIEST_LOCAL) {
            int epoch = log.epochAt(log.startOffset());
            return Future.succeededFuture(
                    new TimedOffset(log.startOffset(), -1, epoch < 0 ? partition.leaderEpoch() : epoch));
        }
        if (timestamp == LATEST_TIERED || timestamp == EARLIEST_PENDING_UPLOAD) {
            return Future.succeededFuture(TimedOffset.NONE);
        }
        // An answer from a watermark that lags the last leader's would show the log going backwards (KIP-207).
        boolean current = partition.watermarkIsCurrent();
        Future<TimedOffset> notYet = current
                ? Future.succeededFuture(TimedOffset.NONE)
                : Future.failedFuture(new ApiException(
                        version >= FIRST_WITH_OFFSET_NOT_AVAILABLE
                                ? ErrorCode.OFFSET_NOT_AVAILABLE
                                : ErrorCode.LEADER_NOT_AVAILABLE,
                        "The new leader's high watermark is still catching up"));
        if (timestamp == LATEST) {
            return current ? Future.succeededFuture(new TimedOffset(watermark, -1, partition.leaderEpoch())) : notYet;
        }
        if (timestamp == LARGEST_TIMESTAMP) {
            return current ? log.findLargestTimestamp(watermark) : notYet;
        }
        return log.findByTime(timestamp, watermark)
                .compose(found -> found.offset() < 0 ? notYet : Future.succeededFuture(found));
    }
}
