package dev.weir.client.admin;

import static java.util.Objects.requireNonNull;

import dev.weir.placement.Broker;
import dev.weir.placement.Partition;
import dev.weir.placement.PlacementException;
import dev.weir.placement.Plan;
import dev.weir.placement.Planner;
import dev.weir.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** The cluster at one moment, and the plans and verdicts that follow from it. It does no I/O. */
final class Survey {
    /** The part of a disk that a plan leaves free. */
    private static final double RESERVE = 0.1;

    private final ClusterInfo cluster;
    private final Map<TopicPartition, TopicInfo.Partition> partitions = new LinkedHashMap<>();
    private final Map<TopicPartition, Reassignment> moving;
    private final Map<Integer, List<LogDir>> folders;
    private final Set<Integer> cordoned;
    /** Those that are up, and those that are down but hold a replica. */
    private final Set<Integer> knownBrokers = new TreeSet<>();

    Survey(
            ClusterInfo cluster,
            List<TopicInfo> topics,
            Map<TopicPartition, Reassignment> moving,
            Map<Integer, List<LogDir>> folders,
            Set<Integer> cordoned) {
        this.cluster = cluster;
        this.moving = moving;
        this.folders = folders;
        this.cordoned = cordoned;
        topics.forEach(topic -> topic.partitions().forEach(partition -> partitions.put(partition.id(), partition)));
        knownBrokers.addAll(cluster.brokerIds());
        partitions.values().forEach(partition -> knownBrokers.addAll(partition.replicas()));
    }

    static TopicPartition id(Plan.Move move) {
        return new TopicPartition(move.partition().topic(), move.partition().index());
    }

    static Map<TopicPartition, List<Integer>> targets(Plan plan) {
        Map<TopicPartition, List<Integer>> targets = new TreeMap<>();
        plan.moves().forEach(move -> targets.put(id(move), move.target()));
        return targets;
    }

    Plan explicit(Map<TopicPartition, List<Integer>> targets) {
        List<Plan.Move> moves = new ArrayList<>();
        new TreeMap<>(targets).forEach((id, target) -> {
            Partition now = placed(id);
            if (!now.replicas().equals(target) || moving.containsKey(id)) {
                moves.add(check(new Plan.Move(now, target, false)));
            }
        });
        return new Plan(moves);
    }

    Plan drain(Set<Integer> leaving) {
        for (int id : leaving) {
            if (!knownBrokers.contains(id)) {
                throw new PlanException("Broker " + id + " is not up, and holds no replica");
            }
        }
        return plan(leaving, Planner::drain);
    }

    Plan rebalance() {
        return plan(Set.of(), Planner::rebalance);
    }

    Plan replicationFactor(Map<String, Integer> factorByTopic) {
        return plan(Set.of(), (planner, all) -> planner.changeReplicationFactor(all, factorByTopic));
    }

    /** Those of the brokers that hold a replica. */
    Set<Integer> holding(Set<Integer> brokers) {
        return partitions.values().stream()
                .flatMap(partition -> partition.replicas().stream())
                .filter(brokers::contains)
                .collect(Collectors.toSet());
    }

    /** A move of a partition that has been deleted counts as done. */
    Progress progress(Plan plan) {
        int done = 0;
        int inProgress = 0;
        long copied = 0;
        long total = 0;
        for (Plan.Move move : plan.moves()) {
            TopicPartition id = id(move);
            TopicInfo.Partition now = partitions.get(id);
            Reassignment ongoing = moving.get(id);
            boolean isMoving = ongoing != null && sameBrokers(ongoing.target(), move.target());
            boolean isDone = now == null || (!isMoving && now.replicas().equals(move.target()));
            done += isDone ? 1 : 0;
            inProgress += isMoving && !isDone ? 1 : 0;
            long size = size(id);
            for (int broker : move.adding()) {
                total += size;
                copied += isDone ? size : bytesOn(broker, id);
            }
        }
        return new Progress(plan.moves().size(), done, inProgress, copied, total);
    }

    /** Of these partitions, those that their first replica could lead and does not. */
    List<TopicPartition> ledByAnother(Collection<TopicPartition> ids) {
        return ids.stream()
                .map(partitions::get)
                .filter(now -> now != null && !moving.containsKey(now.id()))
                .filter(now -> now.leader() != now.replicas().get(0)
                        && now.inSync().contains(now.replicas().get(0)))
                .map(TopicInfo.Partition::id)
                .toList();
    }

    static boolean sameBrokers(List<Integer> some, List<Integer> others) {
        return Set.copyOf(some).equals(Set.copyOf(others));
    }

    private Plan.Move check(Plan.Move move) {
        String name = "Partition " + id(move);
        List<Integer> target = move.target();
        if (target.isEmpty() || Set.copyOf(target).size() < target.size()) {
            throw new PlanException(name + " needs one or more different brokers, not " + target);
        }
        Reassignment ongoing = moving.get(id(move));
        if (ongoing != null) {
            if (!sameBrokers(ongoing.target(), target)) {
                throw new PlanException(name + " is already moving to " + ongoing.target() + "; wait, or cancel that");
            }
            return move;
        }
        for (int broker : move.adding()) {
            if (!cluster.brokerIds().contains(broker)) {
                throw new PlanException(
                        name + " cannot move to broker " + broker + ", which is down or does not exist");
            }
            if (cordoned.contains(broker)) {
                throw new PlanException(name + " cannot move to broker " + broker + ", which is cordoned");
            }
        }
        return move;
    }

    private Plan plan(Set<Integer> leaving, BiFunction<Planner, List<Partition>, Plan> how) {
        if (!moving.isEmpty()) {
            throw new PlanException("Partition " + moving.keySet().iterator().next() + " is moving (" + moving.size()
                    + " in all); wait, or cancel that");
        }
        Map<Integer, String> racks = new HashMap<>();
        cluster.brokers().stream()
                .filter(node -> node.rack() != null)
                .forEach(node -> racks.put(node.id(), requireNonNull(node.rack())));
        List<Broker> brokers = knownBrokers.stream()
                .map(id -> new Broker(
                        id, racks.get(id), leaving.contains(id) ? Broker.State.DRAINING : state(id), freeBytes(id)))
                .toList();
        try {
            return how.apply(
                    new Planner(brokers),
                    partitions.keySet().stream().map(this::placed).toList());
        } catch (PlacementException e) {
            throw new PlanException(String.valueOf(e.getMessage()));
        }
    }

    private Broker.State state(int broker) {
        if (!cluster.brokerIds().contains(broker)) {
            return Broker.State.DOWN;
        }
        return cordoned.contains(broker) ? Broker.State.CORDONED : Broker.State.OPEN;
    }

    private long freeBytes(int broker) {
        List<LogDir> dirs = folders.getOrDefault(broker, List.of());
        if (dirs.isEmpty() || dirs.stream().anyMatch(dir -> dir.usableBytes() < 0)) {
            return Broker.UNLIMITED;
        }
        // The reserve is of what is left, so that a disk that others have filled can still take what fits.
        return dirs.stream()
                .mapToLong(dir -> (long) (dir.usableBytes() * (1 - RESERVE)))
                .sum();
    }

    /** Where the partition is, or was before the move that is in progress. */
    private Partition placed(TopicPartition id) {
        TopicInfo.Partition now = partitions.get(id);
        if (now == null) {
            throw new PlanException("There is no partition " + id);
        }
        Reassignment ongoing = moving.get(id);
        List<Integer> replicas = now.replicas().stream()
                .filter(broker -> ongoing == null || !ongoing.adding().contains(broker))
                .toList();
        return new Partition(id.topic(), id.partition(), replicas, size(id));
    }

    private long size(TopicPartition id) {
        return folders.keySet().stream()
                .mapToLong(broker -> bytesOn(broker, id))
                .max()
                .orElse(0);
    }

    private long bytesOn(int broker, TopicPartition id) {
        long bytes = 0;
        for (LogDir dir : folders.getOrDefault(broker, List.of())) {
            bytes = Math.max(bytes, dir.bytesByPartition().getOrDefault(id, 0L));
        }
        return bytes;
    }
}
