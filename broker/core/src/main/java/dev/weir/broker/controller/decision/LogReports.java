package dev.weir.broker.controller.decision;

import dev.weir.broker.metadata.PartitionState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Where the replicas of leaderless partitions say that their logs end. A report holds for one partition version. */
public final class LogReports {
    private final Map<Subject, List<Report>> reports = new HashMap<>();

    /** One replica's word. A damaged log is known to have lost records before its end. */
    public record Report(int brokerId, long incarnation, int epoch, long endOffset, boolean damaged) {}

    private record Subject(UUID topicId, int partition, int version) {}

    public void add(UUID topicId, int partition, int version, Report report) {
        reports.computeIfAbsent(new Subject(topicId, partition, version), _ -> new ArrayList<>())
                .add(report);
    }

    public boolean isEmpty() {
        return reports.isEmpty();
    }

    List<Report> about(UUID topicId, int partition, PartitionState state) {
        return reports.getOrDefault(new Subject(topicId, partition, state.version()), List.of());
    }
}
