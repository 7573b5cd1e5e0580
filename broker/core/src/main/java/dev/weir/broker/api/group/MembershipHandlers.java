package dev.weir.broker.api.group;

import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.group.GroupErrors;
import dev.weir.broker.group.JoinRefusals;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.HeartbeatRequest;
import dev.weir.protocol.message.HeartbeatResponse;
import dev.weir.protocol.message.JoinGroupRequest;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.LeaveGroupRequest;
import dev.weir.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.weir.protocol.message.LeaveGroupResponse;
import dev.weir.protocol.message.LeaveGroupResponse.MemberResponse;
import dev.weir.protocol.message.SyncGroupRequest;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import java.util.List;

/** The four requests of a member of a classic group. */
final class MembershipHandlers {
    private static final short FIRST_SYNC_VERSION_WITH_PROTOCOL = 5;
    private static final short FIRST_BATCHED_LEAVE_VERSION = 3;

    private final GroupCoordinator coordinator;

    MembershipHandlers(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    Future<JoinGroupResponse> join(JoinGroupRequest request, Caller caller) {
        return coordinator
                .join(request, caller)
                .otherwise(cause -> JoinRefusals.of(GroupErrors.codeOf(cause), request.memberId));
    }

    Future<SyncGroupResponse> sync(SyncGroupRequest request, Caller caller) {
        if (caller.version() >= FIRST_SYNC_VERSION_WITH_PROTOCOL
                && (request.protocolType == null || request.protocolName == null)) {
            return Future.succeededFuture(new SyncGroupResponse().errorCode(ErrorCode.INCONSISTENT_GROUP_PROTOCOL));
        }
        return coordinator
                .sync(request)
                .otherwise(cause -> new SyncGroupResponse().errorCode(GroupErrors.codeOf(cause)));
    }

    Future<HeartbeatResponse> heartbeat(HeartbeatRequest request) {
        return coordinator
                .heartbeat(request)
                .otherwise(GroupErrors::codeOf)
                // No session runs out while its group is being loaded, so the member may as well go on reading.
                .map(error -> new HeartbeatResponse()
                        .errorCode(error == ErrorCode.COORDINATOR_LOAD_IN_PROGRESS ? ErrorCode.NONE : error));
    }

    Future<LeaveGroupResponse> leave(LeaveGroupRequest request, Caller caller) {
        boolean isBatched = caller.version() >= FIRST_BATCHED_LEAVE_VERSION;
        List<MemberIdentity> leavers =
                isBatched ? request.members : List.of(new MemberIdentity().memberId(request.memberId));
        return coordinator
                .leave(request.groupId, leavers)
                .map(outcomes -> isBatched
                        ? describe(leavers, outcomes)
                        : new LeaveGroupResponse().errorCode(outcomes.getFirst()))
                .otherwise(cause -> new LeaveGroupResponse().errorCode(GroupErrors.codeOf(cause)));
    }

    private static LeaveGroupResponse describe(List<MemberIdentity> leavers, List<ErrorCode> outcomes) {
        LeaveGroupResponse response = new LeaveGroupResponse();
        for (int i = 0; i < leavers.size(); i++) {
            response.members.add(new MemberResponse()
                    .memberId(leavers.get(i).memberId)
                    .groupInstanceId(leavers.get(i).groupInstanceId)
                    .errorCode(outcomes.get(i)));
        }
        return response;
    }
}
