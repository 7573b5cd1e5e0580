package dev.weir.client.consumer;

import static java.util.Objects.requireNonNull;

import dev.weir.client.internal.Brokers;
import dev.weir.client.internal.MemberCodec;
import dev.weir.client.internal.Metadata;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.SyncGroupRequest;
import io.vertx.core.Future;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** What a group's leader does beyond any member: it shares out the partitions, and notices when they change. */
final class Leadership {
    private static final Comparator<JoinGroupResponse.JoinGroupResponseMember> STATIC_MEMBERS_FIRST =
            Comparator.<JoinGroupResponse.JoinGroupResponseMember, Boolean>comparing(
                            member -> member.groupInstanceId == null)
                    .thenComparing(member -> Objects.requireNonNullElse(member.groupInstanceId, member.memberId));

    private final Brokers brokers;
    /** What the shares were made from: all the group's topics while this member leads, and otherwise none. */
    private Map<String, Integer> partitionCounts = Map.of();

    Leadership(Brokers brokers) {
        this.brokers = brokers;
    }

    Set<String> topics() {
        return partitionCounts.keySet();
    }

    boolean isOutdatedBy(Metadata metadata) {
        return partitionCounts.entrySet().stream().anyMatch(counted -> {
            Metadata.Topic topic = metadata.topics().get(counted.getKey());
            return topic != null && topic.leaders().size() != counted.getValue();
        });
    }

    /** Everyone's share if the answer makes this member the leader, and otherwise nothing. */
    Future<List<SyncGroupRequest.SyncGroupRequestAssignment>> shareOut(JoinGroupResponse joined) {
        partitionCounts = Map.of();
        if (!joined.leader.equals(joined.memberId)) {
            return Future.succeededFuture(List.of());
        }
        var members = joined.members.stream().sorted(STATIC_MEMBERS_FIRST).toList();
        var subscriptions = members.stream()
                .map(member -> MemberCodec.readSubscription(member.metadata))
                .toList();
        Set<String> topics = new HashSet<>();
        subscriptions.forEach(subscription -> topics.addAll(subscription.topics()));
        return brokers.metadata(topics, false).map(metadata -> {
            partitionCounts = new HashMap<>();
            metadata.topics.forEach(topic -> partitionCounts.put(requireNonNull(topic.name), topic.partitions.size()));
            if (joined.skipAssignment) {
                return List.of();
            }
            var shares = Assignor.named(String.valueOf(joined.protocolName)).assign(subscriptions, partitionCounts);
            return IntStream.range(0, members.size())
                    .mapToObj(i -> new SyncGroupRequest.SyncGroupRequestAssignment()
                            .memberId(members.get(i).memberId)
                            .assignment(MemberCodec.writeAssignment(shares.get(i))))
                    .toList();
        });
    }
}
