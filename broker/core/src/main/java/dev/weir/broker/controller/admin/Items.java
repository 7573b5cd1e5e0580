package dev.weir.broker.controller.admin;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads the items that requests have in common. */
final class Items {
    private Items() {}

    /** The items that name the same thing, together, in the order of the request. */
    static <T> Collection<List<T>> grouped(List<T> items, Function<T, Object> subject) {
        Map<Object, List<T>> groups = new LinkedHashMap<>();
        for (T item : items) {
            groups.computeIfAbsent(subject.apply(item), _ -> new ArrayList<>(1)).add(item);
        }
        return groups.values();
    }

    /** A result for every item. Those that name the same thing are all refused. */
    static <T, R> List<R> decideEach(
            List<T> items, Function<T, Object> subject, Consumer<T> decision, BiFunction<T, Outcome, R> result) {
        List<R> results = new ArrayList<>();
        for (List<T> namesakes : grouped(items, subject)) {
            Outcome outcome = Outcome.of(() -> decision.accept(only(namesakes)));
            namesakes.forEach(item -> results.add(result.apply(item, outcome)));
        }
        return results;
    }

    static <T> T only(List<T> namesakes) {
        if (namesakes.size() > 1) {
            throw new ApiException(ErrorCode.INVALID_REQUEST, "It is named more than once in the request");
        }
        return namesakes.getFirst();
    }

    static TopicState topic(Draft draft, String name) {
        TopicState topic = draft.topic(name);
        if (topic == null) {
            throw new ApiException(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, "There is no such topic");
        }
        return topic;
    }

    static TopicState topicWithPartition(Draft draft, String name, int partition) {
        TopicState topic = topic(draft, name);
        if (topic.partition(partition) == null) {
            throw new ApiException(
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                    name + " has partitions 0 to " + (topic.partitions().size() - 1) + ", not " + partition);
        }
        return topic;
    }

    static List<Integer> list(int[] brokerIds) {
        return Arrays.stream(brokerIds).boxed().toList();
    }

    static int[] array(List<Integer> brokerIds) {
        return brokerIds.stream().mapToInt(Integer::intValue).toArray();
    }
}
