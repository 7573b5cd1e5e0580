package dev.weir.broker.api.admin;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.api.AuthorizedOperations;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DescribeClusterRequest;
import dev.weir.protocol.message.DescribeClusterResponse;
import dev.weir.protocol.message.DescribeClusterResponse.DescribeClusterBroker;
import io.vertx.core.Future;

/** Lists the live brokers, and on request the fenced ones. */
final class DescribeClusterHandler implements ApiHandler<DescribeClusterRequest> {
    private static final byte BROKER_ENDPOINTS = 1;
    private static final byte CONTROLLER_ENDPOINTS = 2;

    private final Cluster cluster;

    DescribeClusterHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Future<DescribeClusterResponse> handle(DescribeClusterRequest request, Caller caller) {
        return Future.succeededFuture(
                switch (request.endpointType) {
                    case BROKER_ENDPOINTS -> describe(request, caller);
                    case CONTROLLER_ENDPOINTS ->
                        new DescribeClusterResponse()
                                .errorCode(ErrorCode.MISMATCHED_ENDPOINT_TYPE)
                                .errorMessage("Weir has no controller endpoints: connect to any broker instead");
                    default ->
                        new DescribeClusterResponse()
                                .errorCode(ErrorCode.UNSUPPORTED_ENDPOINT_TYPE)
                                .errorMessage("There is no endpoint type " + request.endpointType);
                });
    }

    private DescribeClusterResponse describe(DescribeClusterRequest request, Caller caller) {
        ClusterView view = cluster.view();
        ReachableBrokers brokers = new ReachableBrokers(view, cluster.self(), caller.listener());
        DescribeClusterResponse response =
                new DescribeClusterResponse().clusterId(view.clusterId()).controllerId(brokers.controllerId());
        for (ReachableBrokers.Node node : brokers.nodes()) {
            response.brokers.add(new DescribeClusterBroker()
                    .brokerId(node.id())
                    .host(node.host())
                    .port(node.port())
                    .rack(node.rack()));
        }
        if (request.includeFencedBrokers) {
            for (BrokerInfo broker : view.fencedBrokers()) {
                Endpoint endpoint = broker.endpoint(caller.listener());
                if (endpoint != null && !brokers.contains(broker.id())) {
                    response.brokers.add(new DescribeClusterBroker()
                            .brokerId(broker.id())
                            .host(endpoint.host())
                            .port(endpoint.port())
                            .rack(broker.rack())
                            .isFenced(true));
                }
            }
        }
        if (request.includeClusterAuthorizedOperations) {
            response.clusterAuthorizedOperations = AuthorizedOperations.ON_CLUSTER;
        }
        return response;
    }
}
