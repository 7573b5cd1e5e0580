package dev.weir.broker.controller.decision;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Judges a leader's proposal of a new ISR. */
public final class IsrChanges {
    private IsrChanges() {}

    /**
     * Whatever the result, the partition has then left the version that the proposal names. That is what proves a
     * refusal: no copy of the proposal that is still on its way can be committed later.
     *
     * @param incarnations for each broker being added, the run of it that the leader saw catch up
     */
    public static ErrorCode apply(
            Draft draft,
            UUID topicId,
            int index,
            int leaderEpoch,
            int basedOnVersion,
            List<Integer> isr,
            Map<Integer, Long> incarnations) {
        TopicState topic = draft.topic(topicId);
        if (topic == null) {
            return ErrorCode.UNKNOWN_TOPIC_ID;
        }
        PartitionState partition = topic.partition(index);
        if (partition == null) {
            return ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;
        }
        ErrorCode verdict = partition.leaderEpoch() != leaderEpoch
                ? ErrorCode.FENCED_LEADER_EPOCH
                : partition.version() != basedOnVersion
                        ? ErrorCode.INVALID_UPDATE_VERSION
                        : checkMembers(
                                new PartitionChange(
                                        partition, draft.shardOf(topic.name()).brokers()),
                                isr,
                                incarnations);
        if (partition.version() == basedOnVersion) {
            draft.change(topic, index, change -> {
                change.forceNewVersion();
                if (verdict == ErrorCode.NONE) {
                    change.setIsr(isr);
                }
            });
        }
        return verdict;
    }

    private static ErrorCode checkMembers(PartitionChange now, List<Integer> isr, Map<Integer, Long> incarnations) {
        if (!isr.contains(now.leader())
                || !now.replicas().containsAll(isr)
                || Set.copyOf(isr).size() < isr.size()) {
            return ErrorCode.INVALID_REQUEST;
        }
        for (int added : PartitionChange.without(isr, now.isr())) {
            // A run that has ended may have caught up on a disk that its successor does not have (KIP-903).
            if (!now.isAlive(added, incarnations.getOrDefault(added, -1L))) {
                return ErrorCode.INELIGIBLE_REPLICA;
            }
        }
        return ErrorCode.NONE;
    }
}
