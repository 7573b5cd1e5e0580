package dev.weir.broker.config;

import java.util.HashSet;
import java.util.Set;

/** The copies of a topic's partitions whose catching up is held to a rate. */
public record ThrottledReplicas(boolean all, Set<Replica> listed) {
    static final Format<ThrottledReplicas> FORMAT =
            new Format<>(SettingType.LIST, "* or a list of partition:broker", ThrottledReplicas::parse);

    public boolean contains(int partition, int brokerId) {
        return all || (!listed.isEmpty() && listed.contains(new Replica(partition, brokerId)));
    }

    private static ThrottledReplicas parse(String text) {
        if (text.equals("*")) {
            return new ThrottledReplicas(true, Set.of());
        }
        Set<Replica> listed = new HashSet<>();
        for (String item : Format.split(text)) {
            String[] parts = item.split(":", -1);
            Format.require(parts.length == 2);
            Replica replica = new Replica(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
            Format.require(replica.partition() >= 0 && replica.brokerId() >= 0);
            listed.add(replica);
        }
        return new ThrottledReplicas(false, Set.copyOf(listed));
    }

    public record Replica(int partition, int brokerId) {}
}
