package dev.weir.broker.controller.decision;

import static dev.weir.broker.controller.decision.PartitionChange.union;
import static dev.weir.broker.controller.decision.PartitionChange.without;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardRoom;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.List;

/**
 * Reassignment. A move adds the new replicas and waits until they are in sync; then one write hands over leadership and
 * drops the old. All that it needs is in the partition's record, so any controller carries it on.
 */
public final class Moves {
    private Moves() {}

    /** Starts a move, or gives one in progress another target. Cancelling still returns to where the first began. */
    public static void start(Draft draft, TopicState topic, int index, List<Integer> target) {
        PartitionState partition = draft.partition(topic, index);
        ShardDraft shard = draft.shardOf(topic.name());
        Assignments.checkReplicas(shard, target);
        List<Integer> newcomers = without(target, partition.replicas());
        Assignments.checkNotCordoned(shard, newcomers);
        shard.reserveForMove(
                topic,
                newcomers.stream()
                        .mapToLong(id -> ShardRoom.forReplica(id, partition.version() + 1))
                        .sum());
        List<Integer> leaving = without(partition.replicas(), target);
        draft.change(
                topic,
                index,
                change -> change.setReplicas(union(target, leaving), union(partition.adding(), newcomers), leaving));
    }

    /** Refuses a move that would change the number of copies, but first one that is wrong anyway. */
    public static void checkKeepsCopies(Draft draft, TopicState topic, int index, List<Integer> target) {
        Assignments.checkReplicas(draft.shardOf(topic.name()), target);
        PartitionState partition = draft.partition(topic, index);
        int copies = partition.replicas().size() - partition.removing().size();
        if (target.size() != copies) {
            throw new ApiException(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    "The replication factor would change from " + copies + " to " + target.size()
                            + ", which the request forbids");
        }
    }

    public static void cancel(Draft draft, TopicState topic, int index) {
        PartitionState partition = draft.partition(topic, index);
        if (!partition.isMoving()) {
            throw new ApiException(ErrorCode.NO_REASSIGNMENT_IN_PROGRESS);
        }
        List<Integer> original = without(partition.replicas(), partition.adding());
        int inSync = without(partition.isr(), partition.adding()).size();
        if (!partition.adding().isEmpty() && inSync < partition.minIsr()) {
            throw new ApiException(
                    ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                    "The move cannot be cancelled now: of the replicas that would stay, " + original + ", " + inSync
                            + " are in sync, and the minimum is " + partition.minIsr());
        }
        draft.change(topic, index, change -> change.setReplicas(original, List.of(), List.of()));
    }

    static void completeIfReady(PartitionChange change, TopicConfig config) {
        if (change.adding().isEmpty() && change.removing().isEmpty()) {
            return;
        }
        List<Integer> target = without(change.replicas(), change.removing());
        List<Integer> inSync = without(change.isr(), change.removing());
        int needed = Math.max(effectiveMinIsr(config, target.size()), Math.min(change.minIsr(), target.size()));
        if (inSync.size() >= needed && inSync.containsAll(without(change.adding(), change.removing()))) {
            change.setReplicas(target, List.of(), List.of());
            Elections.electIfLeaderless(change, false, List.of());
        }
    }

    static int effectiveMinIsr(TopicConfig config, int copies) {
        return Math.min(config.minInsyncReplicas(copies), copies);
    }
}
