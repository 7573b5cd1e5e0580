package dev.weir.broker.api.group;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.group.GroupErrors;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.message.ListGroupsRequest;
import dev.weir.protocol.message.ListGroupsResponse;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Lists the groups that this broker coordinates. A client asks every broker and joins the answers. */
final class ListGroupsHandler implements ApiHandler<ListGroupsRequest> {
    private final GroupCoordinator coordinator;

    ListGroupsHandler(GroupCoordinator coordinator) {
        this.coordinator = coordinator;
    }

    @Override
    public Future<ListGroupsResponse> handle(ListGroupsRequest request, Caller caller) {
        Predicate<String> states = filter(request.statesFilter);
        Predicate<String> types = filter(request.typesFilter);
        return coordinator
                .list()
                .map(groups -> new ListGroupsResponse()
                        .groups(groups.stream()
                                .filter(group -> states.test(group.groupState) && types.test(group.groupType))
                                .toList()))
                .otherwise(cause -> new ListGroupsResponse().errorCode(GroupErrors.codeOf(cause)));
    }

    private static Predicate<String> filter(List<String> wanted) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        wanted.forEach(name -> names.add(name.trim()));
        return name -> names.isEmpty() || names.contains(name);
    }
}
