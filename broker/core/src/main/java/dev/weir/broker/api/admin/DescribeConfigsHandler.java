package dev.weir.broker.api.admin;

import dev.weir.broker.api.ApiHandler;
import dev.weir.broker.config.ConfigEntries;
import dev.weir.broker.config.ConfigEntry;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicNames;
import dev.weir.protocol.message.DescribeConfigsRequest;
import dev.weir.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import dev.weir.protocol.message.DescribeConfigsResponse;
import dev.weir.protocol.message.DescribeConfigsResponse.DescribeConfigsResourceResult;
import dev.weir.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import dev.weir.protocol.message.DescribeConfigsResponse.DescribeConfigsSynonym;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Reports the settings of topics and of this broker. */
final class DescribeConfigsHandler implements ApiHandler<DescribeConfigsRequest> {
    private final Cluster cluster;

    DescribeConfigsHandler(Cluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public Future<DescribeConfigsResponse> handle(DescribeConfigsRequest request, Caller caller) {
        ClusterView view = cluster.view();
        DescribeConfigsResponse response = new DescribeConfigsResponse();
        for (DescribeConfigsResource resource : new LinkedHashSet<>(request.resources)) {
            DescribeConfigsResult result = new DescribeConfigsResult()
                    .resourceType(resource.resourceType)
                    .resourceName(resource.resourceName);
            response.results.add(result);
            List<String> keys = resource.configurationKeys;
            Set<String> wanted = keys == null ? Set.of() : new HashSet<>(keys);
            try {
                for (ConfigEntry entry : entriesOf(resource, view)) {
                    if (wanted.isEmpty() || wanted.contains(entry.name())) {
                        result.configs.add(describe(entry, request));
                    }
                }
            } catch (ApiException refusal) {
                result.errorCode(refusal.errorCode()).errorMessage(refusal.getMessage());
            }
        }
        return Future.succeededFuture(response);
    }

    private List<ConfigEntry> entriesOf(DescribeConfigsResource resource, ClusterView view) {
        return switch (resource.resourceType) {
            case ResourceTypes.TOPIC -> ofTopic(resource.resourceName, view);
            case ResourceTypes.BROKER -> ofBroker(resource.resourceName, view);
            case ResourceTypes.BROKER_LOGGER, ResourceTypes.CLIENT_METRICS, ResourceTypes.GROUP -> List.of();
            default ->
                throw new ApiException(ErrorCode.INVALID_REQUEST, "There is no resource type " + resource.resourceType);
        };
    }

    private static List<ConfigEntry> ofTopic(String name, ClusterView view) {
        TopicState topic = view.topic(name);
        if (topic == null) {
            String whyInvalid = TopicNames.whyInvalid(name);
            throw whyInvalid != null
                    ? new ApiException(ErrorCode.INVALID_TOPIC_EXCEPTION, whyInvalid)
                    : new ApiException(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "There is no topic '" + name + "'");
        }
        PartitionState first = topic.partitions().getFirst();
        int copies = first.replicas().size() - first.adding().size();
        return ConfigEntries.ofTopic(view.config(), topic.config(), copies);
    }

    private List<ConfigEntry> ofBroker(String name, ClusterView view) {
        if (name.isEmpty()) {
            return ConfigEntries.ofAllBrokers(view.dynamicConfig(ClusterView.ALL_BROKERS));
        }
        String self = Integer.toString(cluster.self().id());
        if (!name.equals(self)) {
            throw new ApiException(
                    ErrorCode.INVALID_REQUEST, "This is broker " + self + ", and each broker describes only itself");
        }
        return ConfigEntries.ofBroker(view.config(), Math.max(1, view.brokers().size()));
    }

    private static DescribeConfigsResourceResult describe(ConfigEntry entry, DescribeConfigsRequest request) {
        DescribeConfigsResourceResult result = new DescribeConfigsResourceResult()
                .name(entry.name())
                .value(entry.value())
                .readOnly(entry.readOnly())
                .configSource(entry.source().id())
                .configType(entry.type().id())
                .documentation(request.includeDocumentation ? entry.doc() : null);
        if (request.includeSynonyms) {
            for (ConfigEntry.Synonym synonym : entry.synonyms()) {
                result.synonyms.add(new DescribeConfigsSynonym()
                        .name(synonym.name())
                        .value(synonym.value())
                        .source(synonym.source().id()));
            }
        }
        return result;
    }
}
