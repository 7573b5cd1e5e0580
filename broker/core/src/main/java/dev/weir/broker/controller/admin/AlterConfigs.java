package dev.weir.broker.controller.admin;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.AlterConfigsRequest;
import dev.weir.protocol.message.AlterConfigsRequest.AlterConfigsResource;
import dev.weir.protocol.message.AlterConfigsRequest.AlterableConfig;
import dev.weir.protocol.message.AlterConfigsResponse;
import dev.weir.protocol.message.AlterConfigsResponse.AlterConfigsResourceResponse;
import java.util.HashMap;
import java.util.Map;

/** Replaces all of a resource's settings. */
record AlterConfigs(AlterConfigsRequest request) implements AdminRequest {
    @Override
    public Extent extent() {
        return Extent.of(request.resources.size());
    }

    @Override
    public Response decide(Draft cluster) {
        Draft draft = request.validateOnly ? cluster.scratch() : cluster;
        return new AlterConfigsResponse()
                .responses(Items.decideEach(
                        request.resources,
                        AlterConfigs::subject,
                        resource -> replace(draft, resource),
                        AlterConfigs::result));
    }

    @Override
    public Response refuse(ApiException reason) {
        return new AlterConfigsResponse()
                .responses(request.resources.stream()
                        .map(resource -> result(resource, Outcome.of(reason)))
                        .toList());
    }

    private static void replace(Draft draft, AlterConfigsResource resource) {
        Map<String, String> settings = new HashMap<>();
        for (AlterableConfig config : resource.configs) {
            if (config.value == null || settings.put(config.name, config.value) != null) {
                throw new ApiException(ErrorCode.INVALID_REQUEST, "Each setting must be given once, and with a value");
            }
        }
        subject(resource).alter(draft, (rules, _) -> rules.validate(settings));
    }

    private static ConfigResource subject(AlterConfigsResource resource) {
        return new ConfigResource(resource.resourceType, resource.resourceName);
    }

    private static AlterConfigsResourceResponse result(AlterConfigsResource resource, Outcome outcome) {
        return new AlterConfigsResourceResponse()
                .resourceType(resource.resourceType)
                .resourceName(resource.resourceName)
                .errorCode(outcome.error())
                .errorMessage(outcome.message());
    }
}
