package dev.weir.client.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.client.Address;
import dev.weir.client.ClosedException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.DeleteGroupsRequest;
import dev.weir.protocol.message.DeleteGroupsResponse;
import dev.weir.protocol.message.FindCoordinatorRequest;
import dev.weir.protocol.message.FindCoordinatorResponse;
import dev.weir.protocol.message.OffsetCommitRequest;
import dev.weir.protocol.message.OffsetCommitResponse;
import dev.weir.protocol.message.OffsetFetchRequest;
import dev.weir.protocol.message.OffsetFetchResponse;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The broker that keeps one group, found on first use and again after it fails. Each method is one try. */
public final class Coordinator {
    /** Who commits: a member in its generation, or someone outside the group. */
    public record Committer(String memberId, @Nullable String instanceId, int generation) {
        public static final Committer OUTSIDER = new Committer("", null, -1);
    }

    private final Brokers brokers;
    private final String group;
    private final Brokers.Lane lane;
    private @Nullable Future<Address> address;

    public Coordinator(Brokers brokers, String group, Brokers.Lane lane) {
        this.brokers = brokers;
        this.group = group;
        this.lane = lane;
    }

    public String group() {
        return group;
    }

    public <R extends Response> Future<R> ask(Request request, Class<R> answer) {
        return ask(request, answer, brokers.requestTimeoutMs());
    }

    public <R extends Response> Future<R> ask(Request request, Class<R> answer, long timeoutMs) {
        if (address == null || address.failed()) {
            address = brokers.askAny(new FindCoordinatorRequest().key(group), FindCoordinatorResponse.class)
                    .map(found -> {
                        Retries.check(found.errorCode, "Group " + group, found.errorMessage);
                        return new Address(found.host, found.port);
                    });
        }
        return address.compose(at -> brokers.connection(at, lane).send(request, answer, timeoutMs))
                .onFailure(failure -> address = null);
    }

    /** Throws for an error in the coordinator's answer, and forgets a broker that says it is not the one. */
    public void check(short errorCode) {
        if (errorCode == ErrorCode.NOT_COORDINATOR.code() || errorCode == ErrorCode.COORDINATOR_NOT_AVAILABLE.code()) {
            address = null;
        }
        Retries.check(errorCode, "Group " + group, null);
    }

    /** Fails the requests that the coordinator is holding back, so that the next need not wait behind them. */
    public void hangUp() {
        if (address != null && address.succeeded()) {
            brokers.connection(address.result(), lane).close(new ClosedException());
        }
    }

    /** The offsets committed for some partitions, or for all if given null. One without any is left out. */
    public Future<Map<TopicPartition, Long>> committed(@Nullable Collection<TopicPartition> partitions) {
        var request = new OffsetFetchRequest()
                .groupId(group)
                .requireStable(true)
                .topics(
                        partitions == null
                                ? null
                                : ByTopic.indexes(
                                        partitions,
                                        (name, indexes) -> new OffsetFetchRequest.OffsetFetchRequestTopic()
                                                .name(name)
                                                .partitionIndexes(indexes)));
        return ask(request, OffsetFetchResponse.class).map(answer -> {
            check(answer.errorCode);
            Map<TopicPartition, Long> offsets = new TreeMap<>();
            for (var topic : answer.topics) {
                for (var one : topic.partitions) {
                    check(one.errorCode);
                    if (one.committedOffset >= 0) {
                        offsets.put(new TopicPartition(topic.name, one.partitionIndex), one.committedOffset);
                    }
                }
            }
            return offsets;
        });
    }

    public Future<Void> commit(Committer committer, Map<TopicPartition, Long> offsets) {
        if (offsets.isEmpty()) {
            return Future.succeededFuture();
        }
        var request = new OffsetCommitRequest()
                .groupId(group)
                .memberId(committer.memberId)
                .groupInstanceId(committer.instanceId)
                .generationIdOrMemberEpoch(committer.generation)
                .topics(ByTopic.nest(
                        offsets.keySet(),
                        one -> new OffsetCommitRequest.OffsetCommitRequestPartition()
                                .partitionIndex(one.partition())
                                .committedOffset(requireNonNull(offsets.get(one))),
                        (name, entries) -> new OffsetCommitRequest.OffsetCommitRequestTopic()
                                .name(name)
                                .partitions(entries)));
        return ask(request, OffsetCommitResponse.class).compose(answer -> {
            answer.topics.forEach(topic -> topic.partitions.forEach(one -> check(one.errorCode)));
            return Future.succeededFuture();
        });
    }

    public Future<Void> deleteGroup() {
        return ask(new DeleteGroupsRequest().groupsNames(List.of(group)), DeleteGroupsResponse.class)
                .compose(answer -> {
                    answer.results.forEach(result -> check(result.errorCode));
                    return Future.succeededFuture();
                });
    }
}
