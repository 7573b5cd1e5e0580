package dev.weir.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** A part of one cluster's topics and partitions, as its controller packed them. */
@Group("weir.dev")
@Version("v1alpha1")
public final class MetadataShard extends CustomResource<MetadataShard.Spec, Void> implements Namespaced {
    private static final long serialVersionUID = 1;

    /** One packed field, because the API server takes several times longer over the same state as JSON. */
    public record Spec(
            @Required @JsonPropertyDescription("The packed state, in base64. It carries its own format version.")
            String payload) {}
}
