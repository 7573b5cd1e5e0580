package dev.weir.broker.api.admin;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.ListConfigResourcesRequest;
import dev.weir.protocol.message.ListConfigResourcesResponse;
import dev.weir.protocol.message.ListConfigResourcesResponse.ConfigResource;
import io.vertx.core.Future;

/** Lists what has settings: brokers and topics. Of Kafka's other kinds there are none. */
final class ListConfigResourcesHandler implements ApiHandler<ListConfigResourcesRequest> {
    private final Cluster cluster;

    ListConfigResourcesHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Future<ListConfigResourcesResponse> handle(ListConfigResourcesRequest request, Caller caller) {
        ListConfigResourcesResponse response = new ListConfigResourcesResponse();
        // Version 0 names no types, and means subscriptions to client metrics.
        boolean everything = request.resourceTypes.isEmpty() && caller.version() > 0;
        boolean brokers = everything;
        boolean topics = everything;
        for (byte type : request.resourceTypes) {
            if (!ResourceTypes.isKnown(type)) {
                return Future.succeededFuture(response.errorCode(ErrorCode.UNSUPPORTED_VERSION));
            }
            brokers |= type == ResourceTypes.BROKER;
            topics |= type == ResourceTypes.TOPIC;
        }
        ClusterView view = cluster.view();
        if (brokers) {
            view.brokers().forEach(broker -> add(response, ResourceTypes.BROKER, Integer.toString(broker.id())));
        }
        if (topics) {
            view.topics().forEach(topic -> add(response, ResourceTypes.TOPIC, topic.name()));
        }
        return Future.succeededFuture(response);
    }

    private static void add(ListConfigResourcesResponse response, byte type, String name) {
        response.configResources.add(new ConfigResource().resourceType(type).resourceName(name));
    }
}
