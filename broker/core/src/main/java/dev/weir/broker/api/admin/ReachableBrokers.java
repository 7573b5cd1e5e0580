package dev.weir.broker.api.admin;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.Endpoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The live brokers as the clients of one listener see them. A broker without that listener counts as offline. */
final class ReachableBrokers {
    private static final int[] NONE = {};

    record Node(int id, String host, int port, @Nullable String rack) {}

    private final List<Node> nodes = new ArrayList<>();
    private final int[] sortedIds;
    private final int controllerId;

    ReachableBrokers(ClusterView view, BrokerInfo self, String listener) {
        view.brokers().forEach(broker -> add(broker, listener));
        if (nodes.isEmpty()) {
            // Clients discard an answer that names no broker, and this one is evidently up.
            add(self, listener);
        }
        sortedIds = nodes.stream().mapToInt(Node::id).toArray();
        if (contains(view.controllerId())) {
            controllerId = view.controllerId();
        } else {
            controllerId = contains(self.id()) || nodes.isEmpty() ? self.id() : sortedIds[0];
        }
    }

    List<Node> nodes() {
        return nodes;
    }

    /** Where clients send admin requests. Any broker takes them, so between controllers another stands in. */
    int controllerId() {
        return controllerId;
    }

    boolean contains(int brokerId) {
        return Arrays.binarySearch(sortedIds, brokerId) >= 0;
    }

    int[] onlineAmong(int[] brokerIds) {
        return Arrays.stream(brokerIds).filter(this::contains).toArray();
    }

    int[] offlineAmong(int[] brokerIds) {
        for (int brokerId : brokerIds) {
            if (!contains(brokerId)) {
                return Arrays.stream(brokerIds).filter(id -> !contains(id)).toArray();
            }
        }
        return NONE;
    }

    static int[] toArray(List<Integer> brokerIds) {
        int[] array = new int[brokerIds.size()];
        for (int i = 0; i < array.length; i++) {
            array[i] = brokerIds.get(i);
        }
        return array;
    }

    private void add(BrokerInfo broker, String listener) {
        Endpoint endpoint = broker.endpoint(listener);
        if (endpoint != null) {
            nodes.add(new Node(broker.id(), endpoint.host(), endpoint.port(), broker.rack()));
        }
    }
}
