package dev.weir.broker.api;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.replication.Replicas;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Uuids;
import io.vertx.core.Future;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the partition that a request names, or says why it is not here and where it is. Older requests name a topic
 * and leave its id zero; newer ones give the id and leave the name empty.
 */
public final class PartitionFinder {
    private final Cluster cluster;
    private final Replicas replicas;

    /** Where to go instead (KIP-951). */
    public record Leader(
            int id, int epoch, Endpoint endpoint, @Nullable String rack) {}

    public PartitionFinder(Cluster cluster, Replicas replicas) {
        this.cluster = cluster;
        this.replicas = replicas;
    }

    public @Nullable Partition find(String topic, UUID topicId, int index) {
        return topic.isEmpty() ? replicas.find(topicId, index) : replicas.find(topic, index);
    }

    public ErrorCode whyMissing(String topic, UUID topicId, int index) {
        TopicState state = topic(cluster.view(), topic, topicId);
        if (state == null && !topicId.equals(Uuids.ZERO)) {
            return ErrorCode.UNKNOWN_TOPIC_ID;
        }
        return state == null || state.partition(index) == null
                ? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
                : ErrorCode.NOT_LEADER_OR_FOLLOWER;
    }

    /** Runs a step on the loop of a partition that this broker leads, or fails with an {@link ApiException}. */
    public <T> Future<T> onLeader(String topic, int index, int clientEpoch, Function<Partition, Future<T>> step) {
        Partition partition = replicas.find(topic, index);
        if (partition == null) {
            return refusal(whyMissing(topic, Uuids.ZERO, index));
        }
        return partition.loop().call(() -> {
            ErrorCode error = partition.checkLeader(clientEpoch);
            return error == ErrorCode.NONE ? step.apply(partition) : refusal(error);
        });
    }

    /** The live leader to name beside an error, if it is one that a change of leader explains. */
    public @Nullable Leader leaderAfter(ErrorCode error, String topic, UUID topicId, int index, String listener) {
        if (error != ErrorCode.NOT_LEADER_OR_FOLLOWER && error != ErrorCode.FENCED_LEADER_EPOCH) {
            return null;
        }
        ClusterView view = cluster.view();
        TopicState state = topic(view, topic, topicId);
        PartitionState partition = state == null ? null : state.partition(index);
        if (partition == null) {
            return null;
        }
        BrokerInfo broker = view.broker(partition.leader());
        Endpoint endpoint = broker == null ? null : broker.endpoint(listener);
        return broker == null || endpoint == null
                ? null
                : new Leader(broker.id(), partition.leaderEpoch(), endpoint, broker.rack());
    }

    private static @Nullable TopicState topic(ClusterView view, String topic, UUID topicId) {
        return topic.isEmpty() ? view.topic(topicId) : view.topic(topic);
    }

    private static <T> Future<T> refusal(ErrorCode error) {
        return Future.failedFuture(new ApiException(error));
    }
}
