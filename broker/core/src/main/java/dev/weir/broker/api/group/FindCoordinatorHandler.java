package dev.weir.broker.api.group;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.Transactions;
import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.FindCoordinatorRequest;
import dev.weir.protocol.message.FindCoordinatorResponse;
import dev.weir.protocol.message.FindCoordinatorResponse.Coordinator;
import io.vertx.core.Future;
import org.jboss.logging.Logger;

/** Names the broker that leads a group's partition of {@code __consumer_offsets}, creating that topic if need be. */
final class FindCoordinatorHandler implements ApiHandler<FindCoordinatorRequest> {
    /** How long an answer waits for the topic, which spares a cluster's first consumer a retry and its back-off. */
    static final long CREATION_WAIT_MS = 2_000;

    private static final Logger LOG = Logger.getLogger(FindCoordinatorHandler.class);
    private static final short FIRST_BATCHED_VERSION = 4;
    private static final byte GROUP = 0;
    private static final byte TRANSACTION = 1;

    private final Cluster cluster;
    private final ControllerClient controller;

    FindCoordinatorHandler(Cluster cluster, ControllerClient controller) {
        this.cluster = cluster;
        this.controller = controller;
    }

    @Override
    public Future<FindCoordinatorResponse> handle(FindCoordinatorRequest request, Caller caller) {
        if (request.keyType != GROUP || cluster.view().topic(TopicState.CONSUMER_OFFSETS) != null) {
            return Future.succeededFuture(respond(request, caller));
        }
        return caller.loop()
                .within(CREATION_WAIT_MS, controller.ensureTopic(TopicState.CONSUMER_OFFSETS))
                .onFailure(cause -> LOG.warnf(
                        "Groups wait for %s to be created: %s", TopicState.CONSUMER_OFFSETS, cause.getMessage()))
                .transform(outcome -> Future.succeededFuture(respond(request, caller)));
    }

    private FindCoordinatorResponse respond(FindCoordinatorRequest request, Caller caller) {
        FindCoordinatorResponse response = new FindCoordinatorResponse();
        if (caller.version() >= FIRST_BATCHED_VERSION) {
            request.coordinatorKeys.forEach(key ->
                    response.coordinators.add(find(request.keyType, key, caller).key(key)));
            return response;
        }
        Coordinator found = find(request.keyType, request.key, caller);
        return response.errorCode(found.errorCode)
                .errorMessage(found.errorMessage)
                .nodeId(found.nodeId)
                .host(found.host)
                .port(found.port);
    }

    private Coordinator find(byte keyType, String key, Caller caller) {
        return switch (keyType) {
            case GROUP -> findForGroup(key, caller.listener());
            case TRANSACTION -> refuse(Transactions.REFUSAL, Transactions.REASON);
            default -> refuse(ErrorCode.INVALID_REQUEST, "Weir has no coordinators of type " + keyType);
        };
    }

    private Coordinator findForGroup(String groupId, String listener) {
        ClusterView view = cluster.view();
        TopicState topic = view.topic(TopicState.CONSUMER_OFFSETS);
        if (topic == null) {
            return refuse(ErrorCode.COORDINATOR_NOT_AVAILABLE, TopicState.CONSUMER_OFFSETS + " does not exist yet");
        }
        int partition = GroupCoordinator.partitionFor(groupId, topic);
        int leaderId = topic.partitions().get(partition).leader();
        BrokerInfo leader = view.broker(leaderId);
        Endpoint endpoint = leader == null ? null : leader.endpoint(listener);
        if (endpoint == null) {
            return refuse(
                    ErrorCode.COORDINATOR_NOT_AVAILABLE,
                    topic.name() + "-" + partition + " has no leader on listener " + listener);
        }
        return new Coordinator().nodeId(leaderId).host(endpoint.host()).port(endpoint.port());
    }

    private static Coordinator refuse(ErrorCode error, String reason) {
        return new Coordinator()
                .errorCode(error)
                .errorMessage(reason)
                .nodeId(-1)
                .port(-1);
    }
}
