package dev.weir.client.internal;

import dev.weir.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Arranges partitions the way that messages list them: under their topics. */
public final class ByTopic {
    private ByTopic() {}

    /** Topics keep the order of their first partitions. */
    public static <P, T> List<T> nest(
            Collection<TopicPartition> partitions,
            Function<TopicPartition, P> partition,
            BiFunction<String, List<P>, T> topic) {
        Map<String, List<P>> grouped = new LinkedHashMap<>();
        for (TopicPartition one : partitions) {
            grouped.computeIfAbsent(one.topic(), name -> new ArrayList<>()).add(partition.apply(one));
        }
        List<T> topics = new ArrayList<>(grouped.size());
        grouped.forEach((name, entries) -> topics.add(topic.apply(name, entries)));
        return topics;
    }

    public static <T> List<T> indexes(Collection<TopicPartition> partitions, BiFunction<String, int[], T> topic) {
        return nest(partitions, TopicPartition::partition, (name, indexes) -> topic.apply(name, ints(indexes)));
    }

    public static List<TopicPartition> partitions(String topic, int[] indexes) {
        return Arrays.stream(indexes)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
    }

    public static Set<String> topics(Collection<TopicPartition> partitions) {
        return partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet());
    }

    public static int[] ints(List<Integer> list) {
        return list.stream().mapToInt(Integer::intValue).toArray();
    }

    public static List<Integer> list(int[] ints) {
        return Arrays.stream(ints).boxed().toList();
    }
}
