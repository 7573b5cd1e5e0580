package dev.weir.client.admin;

import dev.weir.client.RefusedException;
import dev.weir.client.internal.ByTopic;
import dev.weir.placement.Plan;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Limits the copying that moves cause, through the settings that Kafka's own tool uses: a rate on each broker, and on
 * each topic the replicas that it applies to. It belongs to the client's loop.
 */
final class Throttles {
    private static final List<String> RATES =
            List.of("leader.replication.throttled.rate", "follower.replication.throttled.rate");
    private static final String SENDERS = "leader.replication.throttled.replicas";
    private static final String RECEIVERS = "follower.replication.throttled.replicas";

    private final ClusterCalls cluster;
    private final ConfigCalls configs;
    private final MoveCalls moves;

    Throttles(ClusterCalls cluster, ConfigCalls configs, MoveCalls moves) {
        this.cluster = cluster;
        this.configs = configs;
        this.moves = moves;
    }

    Future<Void> set(Plan plan, long bytesPerSecond) {
        Map<TopicPartition, Plan.Move> copying = new HashMap<>();
        plan.moves().stream()
                .filter(move -> !move.adding().isEmpty())
                .forEach(move -> copying.put(Survey.id(move), move));
        if (copying.isEmpty()) {
            return Future.succeededFuture();
        }
        String rate = Long.toString(bytesPerSecond);
        return alterBrokers(Map.of(RATES.get(0), rate, RATES.get(1), rate), List.of())
                .compose(rated -> relist(copying.keySet(), copying));
    }

    /** The rates stay while anything else moves, since that may depend on them. */
    Future<Void> lift(Set<TopicPartition> partitions) {
        if (partitions.isEmpty()) {
            return Future.succeededFuture();
        }
        return relist(partitions, Map.of())
                .compose(unlisted -> moves.list())
                .compose(moving -> moving.isEmpty() ? alterBrokers(Map.of(), RATES) : Future.succeededFuture());
    }

    private Future<Void> alterBrokers(Map<String, String> set, List<String> reset) {
        return cluster.describe()
                .compose(info -> Future.all(info.brokerIds().stream()
                        .map(id -> configs.alter(ConfigTarget.broker(id), set, reset))
                        .toList()))
                .mapEmpty();
    }

    /** Replaces the entries of some partitions with those that their moves need, and keeps all others. */
    private Future<Void> relist(Set<TopicPartition> partitions, Map<TopicPartition, Plan.Move> throttled) {
        return Future.all(
                        ByTopic.nest(partitions, partition -> partition, (topic, own) -> relist(topic, own, throttled)))
                .mapEmpty();
    }

    private Future<Void> relist(
            String name, List<TopicPartition> partitions, Map<TopicPartition, Plan.Move> throttled) {
        ConfigTarget topic = ConfigTarget.topic(name);
        return configs.describe(topic)
                .compose(values -> {
                    Map<String, String> set = new HashMap<>();
                    List<String> reset = new ArrayList<>();
                    for (String setting : List.of(SENDERS, RECEIVERS)) {
                        String before = ConfigCalls.text(values, setting);
                        String after =
                                edit(before, partitions, partition -> brokers(setting, throttled.get(partition)));
                        if (after.isEmpty() && !before.isEmpty()) {
                            reset.add(setting);
                        } else if (!after.equals(before)) {
                            set.put(setting, after);
                        }
                    }
                    return set.isEmpty() && reset.isEmpty()
                            ? Future.<Void>succeededFuture()
                            : configs.alter(topic, set, reset);
                })
                .recover(failure -> RefusedException.hasCode(failure, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
                        ? Future.succeededFuture()
                        : Future.failedFuture(failure));
    }

    private static List<Integer> brokers(String setting, Plan.@Nullable Move move) {
        if (move == null) {
            return List.of();
        }
        return setting.equals(SENDERS) ? move.partition().replicas() : move.adding();
    }

    /** Edits a list of {@code partition:broker}. A {@code *} is someone's standing choice, and stays. */
    static String edit(String list, List<TopicPartition> partitions, Function<TopicPartition, List<Integer>> brokers) {
        if (list.strip().equals("*")) {
            return list;
        }
        Set<String> replaced = partitions.stream()
                .map(partition -> partition.partition() + ":")
                .collect(Collectors.toSet());
        Stream<String> kept = Arrays.stream(list.split(","))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty() && !replaced.contains(entry.substring(0, entry.indexOf(':') + 1)));
        Stream<String> added = partitions.stream()
                .sorted()
                .flatMap(partition ->
                        brokers.apply(partition).stream().map(broker -> partition.partition() + ":" + broker));
        return Stream.concat(kept, added).collect(Collectors.joining(","));
    }
}
