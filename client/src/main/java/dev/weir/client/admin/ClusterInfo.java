package dev.weir.client.admin;

import dev.weir.client.Address;
import dev.weir.protocol.message.MetadataResponse;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A cluster, and those of its brokers that are up, by id. */
public record ClusterInfo(String id, int controllerId, List<Node> brokers) {
    public record Node(int id, Address address, @Nullable String rack) {}

    static ClusterInfo of(MetadataResponse metadata) {
        return new ClusterInfo(
                Objects.requireNonNullElse(metadata.clusterId, ""),
                metadata.controllerId,
                metadata.brokers.stream()
                        .map(broker -> new Node(broker.nodeId, new Address(broker.host, broker.port), broker.rack))
                        .sorted(Comparator.comparingInt(Node::id))
                        .toList());
    }

    public List<Integer> brokerIds() {
        return brokers.stream().map(Node::id).toList();
    }
}
