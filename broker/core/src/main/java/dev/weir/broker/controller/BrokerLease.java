package dev.weir.broker.controller;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.MetadataStore.Lease;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A broker's Lease, read.
 *
 * @param held false once that run has given it up
 */
record BrokerLease(String clusterId, BrokerInfo broker, boolean held, String version) {
    static final String CLUSTER_ID = "cluster-id";

    private static final Logger LOG = Logger.getLogger(BrokerLease.class);

    private static final String PREFIX = "broker-";
    private static final String INCARNATION = "incarnation";
    private static final String DISK_ID = "disk-id";
    private static final String RACK = "rack";
    private static final String LISTENERS = "listeners";
    private static final String PEER_LISTENER = "peer-listener";
    private static final String LOOPS = "loops";

    static String nameOf(int brokerId) {
        return PREFIX + brokerId;
    }

    /** How a run of a broker is named as the holder of its own Lease, or of the controller's. */
    static String holder(BrokerInfo broker) {
        return broker.id() + "/" + broker.incarnation();
    }

    static Map<String, String> annotations(String clusterId, BrokerInfo broker) {
        Map<String, String> annotations = new TreeMap<>();
        annotations.put(CLUSTER_ID, clusterId);
        annotations.put(INCARNATION, Long.toString(broker.incarnation()));
        annotations.put(DISK_ID, broker.diskId().toString());
        annotations.put(
                LISTENERS, broker.endpoints().stream().map(BrokerLease::text).collect(Collectors.joining(",")));
        annotations.put(PEER_LISTENER, text(broker.peerEndpoint()));
        annotations.put(LOOPS, Integer.toString(broker.loops()));
        if (broker.rack() != null) {
            annotations.put(RACK, broker.rack());
        }
        return annotations;
    }

    /** Null unless it is a broker's, and well formed. */
    static @Nullable BrokerLease of(Lease lease) {
        if (!lease.name().startsWith(PREFIX)) {
            return null;
        }
        try {
            BrokerInfo broker =
                    describe(Integer.parseInt(lease.name().substring(PREFIX.length())), lease.annotations());
            return new BrokerLease(
                    required(lease.annotations(), CLUSTER_ID),
                    broker,
                    !lease.holder().isEmpty(),
                    lease.version());
        } catch (IllegalArgumentException e) {
            LOG.warnf("The Lease %s is ignored, because no broker wrote it so: %s", lease.name(), e.getMessage());
            return null;
        }
    }

    /** @throws IllegalArgumentException if an annotation is missing or malformed */
    static BrokerInfo describe(int brokerId, Map<String, String> annotations) {
        return new BrokerInfo(
                brokerId,
                Long.parseLong(required(annotations, INCARNATION)),
                UUID.fromString(required(annotations, DISK_ID)),
                annotations.get(RACK),
                Arrays.stream(required(annotations, LISTENERS).split(",", -1))
                        .map(BrokerLease::endpoint)
                        .toList(),
                endpoint(required(annotations, PEER_LISTENER)),
                Integer.parseInt(required(annotations, LOOPS)));
    }

    private static String required(Map<String, String> annotations, String key) {
        String value = annotations.get(key);
        if (value == null) {
            throw new IllegalArgumentException(key + " is missing");
        }
        return value;
    }

    private static String text(Endpoint endpoint) {
        String host = endpoint.host().contains(":") ? "[" + endpoint.host() + "]" : endpoint.host();
        return endpoint.listener() + "://" + host + ":" + endpoint.port();
    }

    private static Endpoint endpoint(String text) {
        int name = text.indexOf("://");
        int port = text.lastIndexOf(':');
        if (name < 0 || port <= name) {
            throw new IllegalArgumentException(text + " is not NAME://host:port");
        }
        String host =
                text.substring(name + "://".length(), port).replace("[", "").replace("]", "");
        return new Endpoint(text.substring(0, name), host, Integer.parseInt(text.substring(port + 1)));
    }
}
