package dev.weir.systemtest.groups;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocol;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestPartition;
import org.apache.kafka.common.message.OffsetDeleteRequestData.OffsetDeleteRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopic;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData.SyncGroupRequestAssignment;
import org.apache.kafka.common.utils.Utils;

/** Requests with the fields of every version filled in, as far as Kafka's classes allow it. */
final class GroupRequests {
    private GroupRequests() {}

    static JoinGroupRequestData join(String group, String topic) {
        var request = new JoinGroupRequestData()
                .setGroupId(group)
                .setSessionTimeoutMs(600_000)
                .setRebalanceTimeoutMs(600_000)
                .setProtocolType("consumer");
        byte[] subscription = Utils.toArray(ConsumerProtocol.serializeSubscription(new Subscription(List.of(topic))));
        request.protocols().add(new JoinGroupRequestProtocol().setName("range").setMetadata(subscription));
        return request;
    }

    static SyncGroupRequestData sync(String group, String memberId, int generation) {
        return new SyncGroupRequestData()
                .setGroupId(group)
                .setMemberId(memberId)
                .setGenerationId(generation)
                .setProtocolType("consumer")
                .setProtocolName("range")
                .setAssignments(List.of(
                        new SyncGroupRequestAssignment().setMemberId(memberId).setAssignment(new byte[] {1, 2})));
    }

    static HeartbeatRequestData heartbeat(String group, String memberId, int generation) {
        return new HeartbeatRequestData()
                .setGroupId(group)
                .setMemberId(memberId)
                .setGenerationId(generation);
    }

    static LeaveGroupRequestData leave(String group, String memberId, int version) {
        var request = new LeaveGroupRequestData().setGroupId(group);
        return version < 3
                ? request.setMemberId(memberId)
                : request.setMembers(List.of(new MemberIdentity().setMemberId(memberId)));
    }

    static OffsetCommitRequestData commit(String group, String topic, Uuid topicId, int... partitions) {
        var offsets = new OffsetCommitRequestTopic().setName(topic).setTopicId(topicId);
        for (int partition : partitions) {
            offsets.partitions()
                    .add(new OffsetCommitRequestPartition()
                            .setPartitionIndex(partition)
                            .setCommittedOffset(40L + partition)
                            .setCommittedLeaderEpoch(7)
                            .setCommittedMetadata(partition == 0 ? "note" : null));
        }
        return new OffsetCommitRequestData().setGroupId(group).setTopics(List.of(offsets));
    }

    /** Without a topic, it asks for all the group's offsets. */
    static OffsetFetchRequestData fetch(String group, String topic, Uuid topicId, int version) {
        List<Integer> partitions = List.of(0, 1, 2, 99);
        if (version < 8) {
            var asked = new OffsetFetchRequestTopic().setName(topic).setPartitionIndexes(partitions);
            return new OffsetFetchRequestData().setGroupId(group).setTopics(topic == null ? null : List.of(asked));
        }
        var asked = new OffsetFetchRequestTopics()
                .setName(topic)
                .setTopicId(topicId)
                .setPartitionIndexes(partitions);
        return new OffsetFetchRequestData()
                .setGroups(List.of(new OffsetFetchRequestGroup()
                        .setGroupId(group)
                        .setTopics(topic == null ? null : List.of(asked))));
    }

    static OffsetDeleteRequestData deleteOffsets(String group, String... topics) {
        var request = new OffsetDeleteRequestData().setGroupId(group);
        var partitions = Stream.of(0, 99)
                .map(index -> new OffsetDeleteRequestPartition().setPartitionIndex(index))
                .toList();
        for (String topic : topics) {
            request.topics().add(new OffsetDeleteRequestTopic().setName(topic).setPartitions(partitions));
        }
        return request;
    }

    static DescribeGroupsRequestData describe(String... groups) {
        return new DescribeGroupsRequestData().setGroups(List.of(groups));
    }
}
