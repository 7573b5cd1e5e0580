package dev.weir.broker.controller.decision;

import static dev.weir.broker.metadata.PartitionState.NO_LEADER;

import dev.weir.broker.controller.decision.LogReports.Report;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ErrorCode;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;

/** Who leads a partition. Only a replica that holds every committed record does, unless there is none (KIP-966). */
public final class Elections {
    private static final Comparator<Report> BY_LENGTH = Comparator.comparingInt(Report::epoch)
            .thenComparingLong(Report::endOffset)
            .thenComparing(report -> !report.damaged());

    private Elections() {}

    /** Hands a partition to its preferred replica, if that is in sync. */
    public static ErrorCode electPreferred(Draft draft, TopicState topic, int index) {
        PartitionState partition = draft.partition(topic, index);
        int preferred = partition.replicas().getFirst();
        if (partition.leader() == preferred) {
            return ErrorCode.ELECTION_NOT_NEEDED;
        }
        if (!partition.isr().contains(preferred)) {
            return ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE;
        }
        draft.change(topic, index, change -> change.elect(preferred));
        return ErrorCode.NONE;
    }

    /** Gives a leaderless partition to the longest log among the live replicas, without waiting for the dead. */
    public static ErrorCode electUnclean(Draft draft, TopicState topic, int index, LogReports known) {
        if (draft.partition(topic, index).hasLeader()) {
            return ErrorCode.ELECTION_NOT_NEEDED;
        }
        List<Report> reports = known.about(topic.id(), index, draft.partition(topic, index));
        draft.change(topic, index, change -> electIfLeaderless(change, true, reports));
        return draft.partition(topic, index).hasLeader() ? ErrorCode.NONE : ErrorCode.ELIGIBLE_LEADERS_NOT_AVAILABLE;
    }

    /** Elects wherever these reports settle whose log is longest. */
    public static void recover(Draft draft, LogReports known) {
        draft.forEachPartition((topic, index, partition) -> {
            if (!partition.hasLeader()) {
                boolean unclean = draft.configOf(topic).uncleanLeaderElectionEnable();
                draft.change(
                        topic,
                        index,
                        change -> electIfLeaderless(change, unclean, known.about(topic.id(), index, partition)));
            }
        });
    }

    /** Stops counting on damaged copies. One that is alone in sync stays: it is still the best there is. */
    public static void disqualify(Draft draft, List<PlacedReplica> damaged) {
        for (PlacedReplica copy : damaged) {
            TopicState topic = draft.topic(copy.replica().topicId());
            int index = copy.replica().partition();
            PartitionState partition = topic == null ? null : topic.partition(index);
            if (topic != null
                    && partition != null
                    && partition.replicas().contains(copy.brokerId())
                    && PlacedReplica.of(topic, index, copy.brokerId()).equals(copy)
                    && partition.isr().stream().anyMatch(id -> id != copy.brokerId())) {
                draft.change(topic, index, change -> change.lose(copy.brokerId()));
            }
        }
    }

    /** Returns every partition to its preferred replica, where that is in sync and on a trusted broker. */
    public static void returnToPreferred(Draft draft, IntPredicate trusted) {
        draft.forEachPartition((topic, index, partition) -> {
            int preferred = partition.replicas().getFirst();
            if (partition.leader() != preferred && trusted.test(preferred)) {
                electPreferred(draft, topic, index);
            }
        });
    }

    /** Whether a partition waits only to learn whose log is longest. */
    public static boolean needsLogReports(Draft draft, TopicState topic, PartitionState partition) {
        if (partition.hasLeader()) {
            return false;
        }
        PartitionChange now =
                new PartitionChange(partition, draft.shardOf(topic.name()).brokers());
        return draft.configOf(topic).uncleanLeaderElectionEnable() || allWhoMayHoldRecordsAreBack(now);
    }

    static void electIfLeaderless(PartitionChange change, boolean unclean, List<Report> reports) {
        if (change.leader() != NO_LEADER) {
            return;
        }
        List<Integer> candidates = change.replicasThat(change.isr()::contains);
        if (candidates.isEmpty()) {
            candidates = change.replicasThat(id -> change.whole().contains(id) && change.isAlive(id));
        }
        if (!candidates.isEmpty()) {
            change.elect(candidates.getFirst());
        } else if (unclean || allWhoMayHoldRecordsAreBack(change)) {
            electLongestLog(change, unclean, reports);
        }
    }

    private static boolean allWhoMayHoldRecordsAreBack(PartitionChange change) {
        return change.whole().isEmpty() && change.lastKnown().stream().allMatch(change::isAlive);
    }

    private static void electLongestLog(PartitionChange change, boolean unclean, List<Report> allReports) {
        List<Integer> alive = change.replicasThat(change::isAlive);
        boolean awaitsTheDead =
                !unclean && !change.replicasThat(id -> !change.isAlive(id)).isEmpty();
        if (alive.size() == 1 && !awaitsTheDead) {
            change.electAtRisk(alive.getFirst());
            return;
        }
        List<Report> reports = allReports.stream()
                .filter(report -> change.isAlive(report.brokerId(), report.incarnation()))
                .toList();
        if (!unclean && !reports.stream().map(Report::brokerId).toList().containsAll(change.lastKnown())) {
            return;
        }
        // An empty leader would have a returning copy, however stale, give up all its records.
        if (awaitsTheDead && reports.stream().noneMatch(report -> report.endOffset() > 0)) {
            return;
        }
        // A log that may lack its last records is better than a longer one that is known to have a hole.
        boolean passOverDamaged = reports.stream()
                .anyMatch(report -> !report.damaged()
                        && report.endOffset() > 0
                        && change.lastKnown().contains(report.brokerId()));
        reports.stream()
                .filter(report -> !(passOverDamaged && report.damaged()))
                .max(BY_LENGTH.thenComparingInt(report -> -alive.indexOf(report.brokerId())))
                .ifPresent(longest -> change.electAtRisk(longest.brokerId()));
    }
}
