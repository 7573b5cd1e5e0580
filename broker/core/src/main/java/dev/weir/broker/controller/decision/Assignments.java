package dev.weir.broker.controller.decision;

import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardRoom;
import dev.weir.placement.Broker;
import dev.weir.placement.PlacementException;
import dev.weir.placement.Planner;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Chooses and checks replicas. It judges brokers by the topic's own shard, which is what the write compares. */
final class Assignments {
    private Assignments() {}

    /**
     * The replicas of a topic's new partitions, once there is room for them.
     *
     * @param otherBytes what else is being added to the shard
     */
    static List<List<Integer>> assign(
            Draft draft, String topic, List<PartitionState> existing, Placement placement, long otherBytes) {
        ShardDraft shard = draft.shardOf(topic);
        switch (placement) {
            case Placement.Manual manual ->
                manual.assignments().forEach(replicas -> checkNew(shard, replicas, manual.copies()));
            case Placement.Planned planned -> checkEnoughBrokers(shard, planned.copies());
        }
        // Before planning, whose cost grows with the number asked for.
        shard.reserve(otherBytes
                + ShardRoom.forPartitions(
                        placement.partitions(),
                        placement.copies(),
                        shard.brokers().lastKey()));
        List<List<Integer>> assignments = placement instanceof Placement.Manual manual
                ? manual.assignments()
                : plan(draft, topic, existing, placement);
        assignments.forEach(draft.loads()::add);
        return assignments;
    }

    static void checkReplicas(ShardDraft shard, List<Integer> replicas) {
        if (replicas.isEmpty()) {
            throw invalid("A partition needs at least one replica");
        }
        Set<Integer> seen = new HashSet<>();
        for (int brokerId : replicas) {
            if (!shard.brokers().containsKey(brokerId)) {
                throw invalid("Broker " + brokerId + " is not registered; the brokers are "
                        + shard.brokers().keySet());
            }
            if (!seen.add(brokerId)) {
                throw invalid("Broker " + brokerId + " is named twice for one partition");
            }
        }
    }

    static void checkNotCordoned(ShardDraft shard, List<Integer> newReplicas) {
        for (int brokerId : newReplicas) {
            if (record(shard, brokerId).cordoned()) {
                throw invalid("Broker " + brokerId + " is cordoned, and takes no new replicas");
            }
        }
    }

    static List<Integer> alive(ShardDraft shard, List<Integer> replicas) {
        return replicas.stream()
                .filter(brokerId -> record(shard, brokerId).alive())
                .toList();
    }

    static Planner planner(ShardDraft shard) {
        return new Planner(shard.brokers().values().stream()
                .map(broker -> new Broker(broker.info().id(), broker.info().rack(), stateOf(broker)))
                .toList());
    }

    private static void checkNew(ShardDraft shard, List<Integer> replicas, int copies) {
        checkReplicas(shard, replicas);
        if (replicas.size() != copies) {
            throw invalid("One partition has " + replicas.size() + " replicas, but the topic's others have " + copies);
        }
        checkNotCordoned(shard, replicas);
        if (alive(shard, replicas).isEmpty()) {
            throw invalid("None of the brokers " + replicas + " is alive");
        }
    }

    private static void checkEnoughBrokers(ShardDraft shard, int copies) {
        long available = shard.brokers().values().stream()
                .filter(broker -> !broker.cordoned())
                .count();
        if (copies > available) {
            throw new ApiException(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    "The replication factor is " + copies + ", but only " + available
                            + " broker(s) are registered and not cordoned");
        }
    }

    private static List<List<Integer>> plan(
            Draft draft, String topic, List<PartitionState> existing, Placement placement) {
        List<List<Integer>> assigned =
                existing.stream().map(PartitionState::replicas).toList();
        try {
            return planner(draft.shardOf(topic))
                    .place(topic, assigned, placement.partitions(), placement.copies(), draft.loads());
        } catch (PlacementException e) {
            throw new ApiException(ErrorCode.INVALID_REPLICATION_FACTOR, String.valueOf(e.getMessage()));
        }
    }

    private static Broker.State stateOf(BrokerRecord broker) {
        if (broker.cordoned()) {
            return Broker.State.CORDONED;
        }
        return broker.alive() ? Broker.State.OPEN : Broker.State.DOWN;
    }

    private static BrokerRecord record(ShardDraft shard, int brokerId) {
        return Objects.requireNonNull(shard.brokers().get(brokerId));
    }

    private static ApiException invalid(String reason) {
        return new ApiException(ErrorCode.INVALID_REPLICA_ASSIGNMENT, reason);
    }
}
