package dev.weir.placement;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Numbers the racks of a list of brokers, which it knows by their place in that list. */
final class Racks {
    private final int[] rackOf;
    private final int count;

    Racks(List<Broker> brokers) {
        rackOf = new int[brokers.size()];
        Map<String, Integer> named = new HashMap<>();
        int next = 0;
        for (int broker = 0; broker < rackOf.length; broker++) {
            String name = brokers.get(broker).rack();
            Integer known = name == null ? null : named.putIfAbsent(name, next);
            rackOf[broker] = known == null ? next++ : known;
        }
        count = next;
    }

    int count() {
        return count;
    }

    int of(int broker) {
        return rackOf[broker];
    }

    /** Whether two of the replicas share a rack while another rack has none. */
    boolean isCrowded(int[] replicas) {
        int used = 0;
        for (int i = 0; i < replicas.length; i++) {
            used += sharing(replicas[i], replicas, i) == 0 ? 1 : 0;
        }
        return used < Math.min(replicas.length, count);
    }

    /** How many of the first {@code length} replicas lie in the broker's rack. */
    int sharing(int broker, int[] replicas, int length) {
        int sharing = 0;
        for (int i = 0; i < length; i++) {
            if (rackOf[replicas[i]] == rackOf[broker]) {
                sharing++;
            }
        }
        return sharing;
    }
}
