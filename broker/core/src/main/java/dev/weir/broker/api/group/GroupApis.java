package dev.weir.broker.api.group;

import dev.weir.broker.api.ApiRegistry;
import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.runtime.Clock;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.message.DeleteGroupsRequest;
import dev.weir.protocol.message.DescribeGroupsRequest;
import dev.weir.protocol.message.FindCoordinatorRequest;
import dev.weir.protocol.message.HeartbeatRequest;
import dev.weir.protocol.message.JoinGroupRequest;
import dev.weir.protocol.message.LeaveGroupRequest;
import dev.weir.protocol.message.ListGroupsRequest;
import dev.weir.protocol.message.OffsetCommitRequest;
import dev.weir.protocol.message.OffsetDeleteRequest;
import dev.weir.protocol.message.OffsetFetchRequest;
import dev.weir.protocol.message.SyncGroupRequest;

/** Registers the consumer group APIs. */
public final class GroupApis {
    private GroupApis() {}

    public static void register(
            ApiRegistry registry,
            GroupCoordinator coordinator,
            Cluster cluster,
            ControllerClient controller,
            Clock clock) {
        registry.register(
                ApiKey.FIND_COORDINATOR, FindCoordinatorRequest.class, new FindCoordinatorHandler(cluster, controller));

        MembershipHandlers members = new MembershipHandlers(coordinator);
        registry.register(ApiKey.JOIN_GROUP, JoinGroupRequest.class, members::join);
        registry.register(ApiKey.SYNC_GROUP, SyncGroupRequest.class, members::sync);
        registry.register(ApiKey.HEARTBEAT, HeartbeatRequest.class, (request, caller) -> members.heartbeat(request));
        registry.register(ApiKey.LEAVE_GROUP, LeaveGroupRequest.class, members::leave);

        registry.registerPipelined(
                ApiKey.OFFSET_COMMIT, OffsetCommitRequest.class, new OffsetCommitHandler(coordinator, cluster, clock));
        registry.register(ApiKey.OFFSET_FETCH, OffsetFetchRequest.class, new OffsetFetchHandler(coordinator, cluster));
        registry.register(
                ApiKey.OFFSET_DELETE, OffsetDeleteRequest.class, new OffsetDeleteHandler(coordinator, cluster));

        registry.register(ApiKey.LIST_GROUPS, ListGroupsRequest.class, new ListGroupsHandler(coordinator));
        registry.register(ApiKey.DESCRIBE_GROUPS, DescribeGroupsRequest.class, new DescribeGroupsHandler(coordinator));
        registry.register(ApiKey.DELETE_GROUPS, DeleteGroupsRequest.class, new DeleteGroupsHandler(coordinator));
    }
}
