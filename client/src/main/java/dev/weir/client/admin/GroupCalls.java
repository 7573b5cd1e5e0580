package dev.weir.client.admin;

import dev.weir.client.OffsetQuery;
import dev.weir.client.RefusedException;
import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.Coordinator;
import dev.weir.client.internal.LogOffsets;
import dev.weir.client.internal.MemberCodec;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.DescribeGroupsRequest;
import dev.weir.protocol.message.DescribeGroupsResponse;
import dev.weir.protocol.message.ListGroupsRequest;
import dev.weir.protocol.message.ListGroupsResponse;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Calls about groups. It belongs to the client's loop. */
final class GroupCalls {
    private final Brokers brokers;
    private final Retries retries;
    private final LogOffsets offsets;

    GroupCalls(Brokers brokers, Retries retries) {
        this.brokers = brokers;
        this.retries = retries;
        this.offsets = new LogOffsets(brokers, false);
    }

    Future<List<GroupSummary>> list() {
        return retries.run("Listing groups", () -> {
            Map<String, GroupSummary> groups = new TreeMap<>();
            return brokers.metadata(List.of(), false)
                    .compose(metadata -> Future.all(metadata.brokers.stream()
                            .map(broker -> listAt(broker.nodeId, groups))
                            .toList()))
                    .map(all -> List.copyOf(groups.values()));
        });
    }

    Future<GroupInfo> describe(String id) {
        Coordinator coordinator = coordinator(id);
        var request = new DescribeGroupsRequest().groups(List.of(id));
        return retries.run(
                "Describing group " + id,
                () -> coordinator.ask(request, DescribeGroupsResponse.class).map(answer -> {
                    var group = answer.groups.get(0);
                    coordinator.check(group.errorCode);
                    // This is how brokers before Kafka 4 say it.
                    if (group.groupState.equals("Dead")) {
                        throw new RefusedException(ErrorCode.GROUP_ID_NOT_FOUND, "Group " + id);
                    }
                    boolean consumers = group.protocolType.equals(MemberCodec.PROTOCOL_TYPE);
                    return new GroupInfo(
                            id,
                            group.groupState,
                            group.protocolType,
                            group.protocolData,
                            group.members.stream()
                                    .map(member -> new GroupInfo.Member(
                                            member.memberId,
                                            member.groupInstanceId,
                                            member.clientId,
                                            member.clientHost,
                                            consumers ? MemberCodec.readAssignment(member.memberAssignment) : Set.of()))
                                    .toList());
                }));
    }

    Future<Map<TopicPartition, Lag>> lag(String id) {
        Coordinator coordinator = coordinator(id);
        // A topic that was just deleted is unknown until the coordinator drops its offsets, so that is retried too.
        return retries.run(
                "Reading the lag of group " + id,
                () -> coordinator
                        .committed(null)
                        .compose(committed -> offsets.find(committed.keySet(), OffsetQuery.LATEST)
                                .map(ends -> {
                                    Map<TopicPartition, Lag> lags = new TreeMap<>();
                                    committed.forEach((partition, offset) ->
                                            lags.put(partition, new Lag(offset, ends.getOrDefault(partition, offset))));
                                    return lags;
                                })));
    }

    Future<Void> setOffsets(String id, Map<TopicPartition, Long> wanted) {
        Coordinator coordinator = coordinator(id);
        return retries.runOnKnownTopics(
                        "Setting the offsets of group " + id,
                        () -> coordinator.commit(Coordinator.Committer.OUTSIDER, wanted))
                .recover(failure -> Future.failedFuture(
                        RefusedException.hasCode(failure, ErrorCode.UNKNOWN_MEMBER_ID)
                                ? new RefusedException(ErrorCode.NON_EMPTY_GROUP, "Group " + id)
                                : failure));
    }

    Future<Void> delete(String id) {
        return retries.run("Deleting group " + id, coordinator(id)::deleteGroup);
    }

    private Future<?> listAt(int brokerId, Map<String, GroupSummary> groups) {
        return brokers.ask(brokerId, new ListGroupsRequest(), ListGroupsResponse.class)
                .map(answer -> {
                    Retries.check(answer.errorCode, "Broker " + brokerId, null);
                    answer.groups.forEach(group -> groups.put(
                            group.groupId, new GroupSummary(group.groupId, group.groupState, group.protocolType)));
                    return answer;
                });
    }

    private Coordinator coordinator(String id) {
        return new Coordinator(brokers, id, Brokers.Lane.CONTROL);
    }
}
