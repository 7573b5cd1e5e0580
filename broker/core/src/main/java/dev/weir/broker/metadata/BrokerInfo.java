package dev.weir.broker.metadata;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One run of one broker, as its Lease describes it.
 *
 * @param incarnation rises with every start of this broker id
 * @param peerEndpoint where other brokers reach it
 * @param loops how many loops share its partitions
 */
public record BrokerInfo(
        int id,
        long incarnation,
        UUID diskId,
        @Nullable String rack,
        List<Endpoint> endpoints,
        Endpoint peerEndpoint,
        int loops) {

    public @Nullable Endpoint endpoint(String listener) {
        for (Endpoint endpoint : endpoints) {
            if (endpoint.listener().equals(listener)) {
                return endpoint;
            }
        }
        return null;
    }
}
