package dev.weir.broker.api.fetch;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.PartitionFinder;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.OffsetForLeaderEpochRequest;
import dev.weir.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderPartition;
import dev.weir.protocol.message.OffsetForLeaderEpochRequest.OffsetForLeaderTopic;
import dev.weir.protocol.message.OffsetForLeaderEpochResponse;
import dev.weir.protocol.message.OffsetForLeaderEpochResponse.EpochEndOffset;
import dev.weir.protocol.message.OffsetForLeaderEpochResponse.OffsetForLeaderTopicResult;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;

/** OffsetForLeaderEpoch, with which a consumer checks that a new leader has what it has read (KIP-320). */
record EpochEndHandler(PartitionFinder finder) implements ApiHandler<OffsetForLeaderEpochRequest> {
    @Override
    public Future<OffsetForLeaderEpochResponse> handle(OffsetForLeaderEpochRequest request, Caller caller) {
        OffsetForLeaderEpochResponse response = new OffsetForLeaderEpochResponse();
        List<Future<?>> lookups = new ArrayList<>();
        for (OffsetForLeaderTopic topic : request.topics) {
            OffsetForLeaderTopicResult answers = new OffsetForLeaderTopicResult().topic(topic.topic);
            response.topics.add(answers);
            for (OffsetForLeaderPartition asked : topic.partitions) {
                EpochEndOffset answer = new EpochEndOffset().partition(asked.partition);
                answers.partitions.add(answer);
                lookups.add(finder.onLeader(
                                topic.topic,
                                asked.partition,
                                asked.currentLeaderEpoch,
                                partition -> Future.succeededFuture(partition.endOf(asked.leaderEpoch)))
                        .map(end -> answer.leaderEpoch(end.epoch()).endOffset(end.endOffset()))
                        .otherwise(cause -> answer.errorCode(ErrorCode.of(cause).code())));
            }
        }
        return Future.all(lookups).map(response);
    }
}
