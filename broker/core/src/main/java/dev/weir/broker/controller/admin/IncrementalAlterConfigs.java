package dev.weir.broker.controller.admin;

import dev.weir.broker.config.ConfigEdits.Edit;
import dev.weir.broker.config.ConfigEdits.Operation;
import dev.weir.broker.controller.decision.Draft;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest;
import dev.weir.protocol.message.IncrementalAlterConfigsRequest.AlterConfigsResource;
import dev.weir.protocol.message.IncrementalAlterConfigsResponse;
import dev.weir.protocol.message.IncrementalAlterConfigsResponse.AlterConfigsResourceResponse;
import java.util.List;

/** Edits some of a resource's settings, and leaves the rest. */
record IncrementalAlterConfigs(IncrementalAlterConfigsRequest request) implements AdminRequest {
    @Override
    public Extent extent() {
        return Extent.of(request.resources.size());
    }

    @Override
    public Response decide(Draft cluster) {
        Draft draft = request.validateOnly ? cluster.scratch() : cluster;
        return new IncrementalAlterConfigsResponse()
                .responses(Items.decideEach(
                        request.resources,
                        IncrementalAlterConfigs::subject,
                        resource -> edit(draft, resource),
                        IncrementalAlterConfigs::result));
    }

    @Override
    public Response refuse(ApiException reason) {
        return new IncrementalAlterConfigsResponse()
                .responses(request.resources.stream()
                        .map(resource -> result(resource, Outcome.of(reason)))
                        .toList());
    }

    private static void edit(Draft draft, AlterConfigsResource resource) {
        List<Edit> edits = resource.configs.stream()
                .map(config -> new Edit(config.name, Operation.of(config.configOperation), config.value))
                .toList();
        subject(resource).alter(draft, (rules, current) -> rules.apply(current, edits));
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
