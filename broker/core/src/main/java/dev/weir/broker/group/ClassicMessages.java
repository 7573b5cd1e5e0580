package dev.weir.broker.group;

import dev.weir.broker.group.message.GroupMetadataValue;
import dev.weir.broker.group.message.GroupMetadataValue.MemberMetadata;
import dev.weir.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.weir.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.JoinGroupResponse.JoinGroupResponseMember;
import dev.weir.protocol.message.ListGroupsResponse.ListedGroup;
import dev.weir.protocol.message.SyncGroupResponse;
import java.util.Objects;
import java.util.function.Function;

/** A classic group as its members, its administrators and its log are told of it. */
final class ClassicMessages {
    private ClassicMessages() {}

    /** Only the leader learns of the other members. */
    static JoinGroupResponse joinAnswer(ClassicGroup group, ClassicMember member) {
        JoinGroupResponse answer = new JoinGroupResponse()
                .memberId(member.id)
                .generationId(group.generation())
                .protocolType(group.protocolType())
                .protocolName(group.protocol())
                .leader(Objects.requireNonNull(group.roster().leaderId()));
        if (group.roster().isLeader(member)) {
            for (ClassicMember each : group.roster().all()) {
                answer.members.add(new JoinGroupResponseMember()
                        .memberId(each.id)
                        .groupInstanceId(each.instanceId)
                        .metadata(each.profile.metadataFor(group.chosenProtocol())));
            }
        }
        return answer;
    }

    static SyncGroupResponse syncAnswer(ClassicGroup group, ClassicMember member) {
        return new SyncGroupResponse()
                .protocolType(group.protocolType())
                .protocolName(group.protocol())
                .assignment(member.assignment);
    }

    static GroupMetadataValue toStore(ClassicGroup group, Function<ClassicMember, byte[]> assignments) {
        GroupMetadataValue value = new GroupMetadataValue()
                .protocolType(group.protocolType())
                .generation(group.generation())
                .protocol(group.protocol())
                .leader(group.roster().leaderId());
        for (ClassicMember member : group.roster().all()) {
            value.members.add(new MemberMetadata()
                    .memberId(member.id)
                    .groupInstanceId(member.instanceId)
                    .clientId(member.profile.clientId())
                    .clientHost(member.profile.clientHost())
                    .rebalanceTimeout(member.profile.rebalanceTimeoutMs())
                    .sessionTimeout(member.profile.sessionTimeoutMs())
                    .subscription(member.profile.metadataFor(group.chosenProtocol()))
                    .assignment(assignments.apply(member)));
        }
        return value;
    }

    static ListedGroup summary(ClassicGroup group) {
        return new ListedGroup()
                .protocolType(group.protocolType())
                .groupState(group.state().wireName)
                .groupType("classic");
    }

    /** The protocol, and the members' metadata for it, are settled only in a stable group. */
    static DescribedGroup description(ClassicGroup group) {
        boolean isStable = group.state() == ClassicState.STABLE;
        DescribedGroup description = new DescribedGroup()
                .groupState(group.state().wireName)
                .protocolType(group.protocolType())
                .protocolData(isStable ? group.chosenProtocol() : "");
        for (ClassicMember member : group.roster().all()) {
            DescribedGroupMember described = new DescribedGroupMember()
                    .memberId(member.id)
                    .groupInstanceId(member.instanceId)
                    .clientId(member.profile.clientId())
                    .clientHost(member.profile.clientHost())
                    .memberAssignment(member.assignment);
            if (isStable) {
                described.memberMetadata = member.profile.metadataFor(group.chosenProtocol());
            }
            description.members.add(described);
        }
        return description;
    }
}
