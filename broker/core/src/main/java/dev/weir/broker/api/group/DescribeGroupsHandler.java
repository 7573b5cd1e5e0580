package dev.weir.broker.api.group;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.AuthorizedOperations;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.group.GroupErrors;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DescribeGroupsRequest;
import dev.weir.protocol.message.DescribeGroupsResponse;
import dev.weir.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.vertx.core.Future;
import java.util.List;

/** Reports groups' states and members. */
final class DescribeGroupsHandler implements ApiHandler<DescribeGroupsRequest> {
    private static final short FIRST_VERSION_WITH_GROUP_NOT_FOUND = 6;

    private final GroupCoordinator coordinator;

    DescribeGroupsHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Future<DescribeGroupsResponse> handle(DescribeGroupsRequest request, Caller caller) {
        List<Future<DescribedGroup>> groups = request.groups.stream()
                .distinct()
                .map(groupId -> coordinator
                        .describe(groupId)
                        .otherwise(cause -> refuse(groupId, GroupErrors.codeOf(cause), caller.version())))
                .toList();
        return Future.all(groups).map(all -> {
            DescribeGroupsResponse response = new DescribeGroupsResponse().groups(all.list());
            for (DescribedGroup group : response.groups) {
                if (request.includeAuthorizedOperations && group.errorCode == ErrorCode.NONE.code()) {
                    group.authorizedOperations = AuthorizedOperations.ON_GROUP;
                }
            }
            return response;
        });
    }

    private static DescribedGroup refuse(String groupId, ErrorCode error, short version) {
        DescribedGroup group = new DescribedGroup().groupId(groupId);
        if (error != ErrorCode.GROUP_ID_NOT_FOUND) {
            return group.errorCode(error);
        }
        group.groupState = "Dead";
        return version >= FIRST_VERSION_WITH_GROUP_NOT_FOUND
                ? group.errorCode(error).errorMessage("There is no such group")
                : group;
    }
}
