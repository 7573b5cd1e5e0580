package dev.weir.broker.api.group;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.group.GroupErrors;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.message.DeleteGroupsRequest;
import dev.weir.protocol.message.DeleteGroupsResponse;
import dev.weir.protocol.message.DeleteGroupsResponse.DeletableGroupResult;
import io.vertx.core.Future;
import java.util.List;

/** Deletes groups that have no members, with their offsets. */
final class DeleteGroupsHandler implements ApiHandler<DeleteGroupsRequest> {
    private final GroupCoordinator coordinator;

    DeleteGroupsHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Future<DeleteGroupsResponse> handle(DeleteGroupsRequest request, Caller caller) {
        List<Future<DeletableGroupResult>> results =
                request.groupsNames.stream().distinct().map(this::delete).toList();
        return Future.all(results).map(all -> new DeleteGroupsResponse().results(all.list()));
    }

    private Future<DeletableGroupResult> delete(String groupId) {
        DeletableGroupResult result = new DeletableGroupResult().groupId(groupId);
        return coordinator.delete(groupId).map(result).otherwise(cause -> result.errorCode(GroupErrors.codeOf(cause)));
    }
}
