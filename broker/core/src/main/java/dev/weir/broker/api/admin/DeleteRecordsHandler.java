package dev.weir.broker.api.admin;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.network.Caller;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.replication.Replicas;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DeleteRecordsRequest;
import dev.weir.protocol.message.DeleteRecordsRequest.DeleteRecordsPartition;
import dev.weir.protocol.message.DeleteRecordsRequest.DeleteRecordsTopic;
import dev.weir.protocol.message.DeleteRecordsResponse;
import dev.weir.protocol.message.DeleteRecordsResponse.DeleteRecordsPartitionResult;
import dev.weir.protocol.message.DeleteRecordsResponse.DeleteRecordsTopicResult;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jboss.logging.Logger;

/** Moves the start of partitions forward. */
final class DeleteRecordsHandler implements ApiHandler<DeleteRecordsRequest> {
    private static final Logger LOG = Logger.getLogger(DeleteRecordsHandler.class);

    /** Kafka answers at once when there is no follower to wait for, so some clients send no timeout at all. */
    private static final long MIN_WAIT_MS = 1_000;

    private static final long MAX_WAIT_MS = 300_000;

    private final Cluster cluster;
    private final Replicas replicas;

    DeleteRecordsHandler(Cluster cluster, Replicas replicas) {
        this.cluster = cluster;
        this.replicas = replicas;
    }

    @Override
    public Future<DeleteRecordsResponse> handle(DeleteRecordsRequest request, Caller caller) {
        List<Future<Long>> deletions = new ArrayList<>();
        for (DeleteRecordsTopic topic : request.topics) {
            for (DeleteRecordsPartition partition : topic.partitions) {
                deletions.add(delete(topic.name, partition.partitionIndex, partition.offset));
            }
        }
        return caller.loop()
                .within(Math.clamp(request.timeoutMs, MIN_WAIT_MS, MAX_WAIT_MS), Future.join(deletions))
                .transform(outcome -> Future.succeededFuture(respond(request, deletions.iterator())));
    }

    private Future<Long> delete(String name, int index, long offset) {
        TopicState topic = cluster.view().topic(name);
        if (topic == null || topic.partition(index) == null) {
            return refuse(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        }
        if (TopicState.isInternal(name)) {
            return refuse(ErrorCode.INVALID_TOPIC_EXCEPTION);
        }
        Partition partition = replicas.find(topic.id(), index);
        if (partition == null) {
            return refuse(ErrorCode.NOT_LEADER_OR_FOLLOWER);
        }
        return partition.loop().call(() -> {
            ErrorCode error = partition.checkLeader(Partition.ANY_EPOCH);
            if (error != ErrorCode.NONE) {
                return refuse(error);
            }
            boolean onlyCompacts =
                    partition.config().compacts() && !partition.config().deletes();
            return onlyCompacts ? refuse(ErrorCode.POLICY_VIOLATION) : partition.deleteRecordsBefore(offset);
        });
    }

    private static Future<Long> refuse(ErrorCode error) {
        return Future.failedFuture(new ApiException(error));
    }

    private static DeleteRecordsResponse respond(DeleteRecordsRequest request, Iterator<Future<Long>> deletions) {
        DeleteRecordsResponse response = new DeleteRecordsResponse();
        for (DeleteRecordsTopic topic : request.topics) {
            DeleteRecordsTopicResult result = new DeleteRecordsTopicResult().name(topic.name);
            response.topics.add(result);
            for (DeleteRecordsPartition partition : topic.partitions) {
                result.partitions.add(describe(deletions.next()).partitionIndex(partition.partitionIndex));
            }
        }
        return response;
    }

    private static DeleteRecordsPartitionResult describe(Future<Long> deletion) {
        DeleteRecordsPartitionResult result = new DeleteRecordsPartitionResult().lowWatermark(-1);
        if (!deletion.isComplete()) {
            return result.errorCode(ErrorCode.REQUEST_TIMED_OUT);
        }
        if (deletion.succeeded()) {
            return result.lowWatermark(deletion.result());
        }
        if (deletion.cause() instanceof ApiException refusal) {
            return result.errorCode(refusal.errorCode());
        }
        LOG.error("Could not delete records", deletion.cause());
        return result.errorCode(ErrorCode.UNKNOWN_SERVER_ERROR);
    }
}
