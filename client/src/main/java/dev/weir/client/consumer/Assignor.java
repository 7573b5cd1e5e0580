package dev.weir.client.consumer;

import dev.weir.client.internal.MemberCodec;
import dev.weir.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** How a group's partitions are shared out. Each can be mixed with Apache Kafka's assignor of the same name. */
public enum Assignor {
    /** Each topic in consecutive runs, so that a member gets the same numbers of topics of equal size. */
    RANGE("range", "RangeAssignor"),
    /** All partitions in turn. */
    ROUND_ROBIN("roundrobin", "RoundRobinAssignor"),
    /** Evenly, and moving as few as it can. If it is a member's only assignor, the rest are read all the while. */
    COOPERATIVE_STICKY("cooperative-sticky", "CooperativeStickyAssignor");

    private final String protocol;
    private final String kafkaClass;

    Assignor(String protocol, String kafkaClass) {
        this.protocol = protocol;
        this.kafkaClass = "org.apache.kafka.clients.consumer." + kafkaClass;
    }

    /** By its name in the protocol, or that of Kafka's class for it. */
    static Assignor named(String name) {
        return Arrays.stream(values())
                .filter(assignor -> assignor.protocol.equals(name.strip()) || assignor.kafkaClass.equals(name.strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no assignor " + name));
    }

    String protocol() {
        return protocol;
    }

    /** The partitions of each member, in the members' order. A topic that is not counted has none. */
    List<List<TopicPartition>> assign(List<MemberCodec.Subscription> members, Map<String, Integer> partitionCounts) {
        Map<String, List<Integer>> subscribers = new TreeMap<>();
        List<List<TopicPartition>> shares = new ArrayList<>();
        for (int member = 0; member < members.size(); member++) {
            shares.add(new ArrayList<>());
            for (String topic : members.get(member).topics()) {
                subscribers.computeIfAbsent(topic, name -> new ArrayList<>()).add(member);
            }
        }
        switch (this) {
            case RANGE ->
                subscribers.forEach(
                        (topic, takers) -> inRuns(topic, partitionCounts.getOrDefault(topic, 0), takers, shares));
            case ROUND_ROBIN -> inTurn(subscribers, partitionCounts, shares);
            case COOPERATIVE_STICKY -> new StickyShares(members, subscribers, partitionCounts, shares).fill();
        }
        return shares;
    }

    private static void inRuns(String topic, int partitions, List<Integer> takers, List<List<TopicPartition>> shares) {
        int next = 0;
        for (int i = 0; i < takers.size(); i++) {
            int end = next + partitions / takers.size() + (i < partitions % takers.size() ? 1 : 0);
            while (next < end) {
                shares.get(takers.get(i)).add(new TopicPartition(topic, next++));
            }
        }
    }

    private static void inTurn(
            Map<String, List<Integer>> subscribers,
            Map<String, Integer> partitionCounts,
            List<List<TopicPartition>> shares) {
        int last = -1;
        for (Map.Entry<String, List<Integer>> topic : subscribers.entrySet()) {
            List<Integer> takers = topic.getValue();
            int found = Collections.binarySearch(takers, last);
            int first = found >= 0 ? found + 1 : -found - 1;
            for (int index = 0; index < partitionCounts.getOrDefault(topic.getKey(), 0); index++) {
                last = takers.get((first + index) % takers.size());
                shares.get(last).add(new TopicPartition(topic.getKey(), index));
            }
        }
    }
}
