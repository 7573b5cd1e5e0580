package dev.weir.client.admin;

import dev.weir.client.RefusedException;
import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.DescribeLogDirsRequest;
import dev.weir.protocol.message.DescribeLogDirsResponse;
import dev.weir.protocol.message.MetadataResponse;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Calls about brokers, and the way to the controller. It belongs to the client's loop. */
final class ClusterCalls {
    private final Brokers brokers;
    private final Retries retries;
    private @Nullable Future<MetadataResponse> lookup;

    ClusterCalls(Brokers brokers, Retries retries) {
        this.brokers = brokers;
        this.retries = retries;
    }

    Future<ClusterInfo> describe() {
        return retries.run("Describing the cluster", () -> lookUp().map(ClusterInfo::of));
    }

    /** All topics as the controller sees them. Any other broker may not have heard yet of what it just did. */
    Future<MetadataResponse> controllersView() {
        return retries.run(
                "Describing the cluster",
                () -> controllerId().compose(brokers::metadataFrom).map(view -> {
                    view.topics.forEach(topic -> Retries.check(topic.errorCode, "Topic " + topic.name, null));
                    return view;
                }));
    }

    Future<List<LogDir>> logDirs(int brokerId) {
        return retries.run(
                "Describing the folders of broker " + brokerId,
                () -> askBroker(brokerId, new DescribeLogDirsRequest().topics(null), DescribeLogDirsResponse.class)
                        .map(answer -> {
                            Retries.check(answer.errorCode, "Broker " + brokerId, null);
                            return answer.results.stream()
                                    .filter(dir -> dir.errorCode == 0)
                                    .map(ClusterCalls::logDir)
                                    .toList();
                        }));
    }

    /** The folders of all these brokers. */
    Future<Map<Integer, List<LogDir>>> logDirs(Collection<Integer> brokerIds) {
        Map<Integer, List<LogDir>> all = new HashMap<>();
        return Future.all(brokerIds.stream()
                        .map(id ->
                                logDirs(id).otherwise(ClusterCalls::noneIfDown).onSuccess(dirs -> all.put(id, dirs)))
                        .toList())
                .map(all);
    }

    /** How long the controller may work on a request: a little less than we wait for its answer. */
    int workTimeoutMs() {
        return brokers.requestTimeoutMs() - brokers.requestTimeoutMs() / 10;
    }

    /** One try. */
    <R extends Response> Future<R> askController(Request request, Class<R> answer) {
        return controllerId().compose(id -> brokers.ask(id, request, answer));
    }

    /** One try. A broker that the cluster does not list is not waited for. */
    <R extends Response> Future<R> askBroker(int brokerId, Request request, Class<R> answer) {
        return lookUp().compose(metadata -> brokers.knows(brokerId)
                ? brokers.ask(brokerId, request, answer)
                : Future.failedFuture(new RefusedException(
                        ErrorCode.BROKER_NOT_AVAILABLE, "Broker " + brokerId, "It is down, or does not exist")));
    }

    static boolean saysDown(Throwable failure) {
        return RefusedException.hasCode(failure, ErrorCode.BROKER_NOT_AVAILABLE);
    }

    private Future<Integer> controllerId() {
        return lookUp().map(metadata -> {
            if (metadata.controllerId < 0) {
                throw new RefusedException(ErrorCode.NOT_CONTROLLER, "The cluster", "It has no controller now");
            }
            return metadata.controllerId;
        });
    }

    /** Calls that start together share one answer. */
    private Future<MetadataResponse> lookUp() {
        if (lookup == null || lookup.isComplete()) {
            lookup = brokers.metadata(List.of(), false);
        }
        return lookup;
    }

    private static List<LogDir> noneIfDown(Throwable failure) {
        if (saysDown(failure)) {
            return List.of();
        }
        throw failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
    }

    private static LogDir logDir(DescribeLogDirsResponse.DescribeLogDirsResult dir) {
        Map<TopicPartition, Long> sizes = new TreeMap<>();
        dir.topics.forEach(topic -> topic.partitions.forEach(
                one -> sizes.put(new TopicPartition(topic.name, one.partitionIndex), one.partitionSize)));
        return new LogDir(dir.logDir, dir.totalBytes, dir.usableBytes, sizes);
    }
}
