package dev.weir.broker.controller;

import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Elections;
import dev.weir.broker.controller.decision.LogReports;
import dev.weir.broker.controller.message.LogEndList;
import dev.weir.broker.controller.message.LogEndsWanted;
import dev.weir.broker.metadata.PlacedReplica;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** Asks the replicas of leaderless partitions where their logs end. Runs on the control loop. */
final class LogSurvey {
    private final Controller controller;
    private final Peers peers;
    private final long timeoutMs;

    private record Partition(UUID topicId, int index) {}

    private record Subjects(Map<Partition, Integer> versions, Map<Integer, List<PlacedReplica>> byBroker) {}

    LogSurvey(Controller controller, Peers peers, long timeoutMs) {
        this.controller = controller;
        this.peers = peers;
        this.timeoutMs = timeoutMs;
    }

    /** @param all whether to include the partitions that would otherwise wait for a dead replica */
    Future<LogReports> run(boolean all) {
        return controller.submit(draft -> subjects(draft, all)).compose(committed -> {
            Map<Integer, List<PlacedReplica>> byBroker = committed.result().byBroker();
            return peers.askEach(
                            byBroker.keySet(),
                            Call.LOG_ENDS,
                            brokerId -> new LogEndsWanted()
                                    .revisions(committed.revisions())
                                    .replicas(PlacedReplica.pack(byBroker.getOrDefault(brokerId, List.of()))),
                            timeoutMs)
                    .map(answers -> reports(committed.result(), answers));
        });
    }

    private static Subjects subjects(Draft draft, boolean all) {
        Subjects subjects = new Subjects(new HashMap<>(), new TreeMap<>());
        draft.forEachPartition((topic, index, partition) -> {
            if (!partition.hasLeader() && (all || Elections.needsLogReports(draft, topic, partition))) {
                subjects.versions().put(new Partition(topic.id(), index), partition.version());
                for (int brokerId : partition.replicas()) {
                    subjects.byBroker()
                            .computeIfAbsent(brokerId, _ -> new ArrayList<>())
                            .add(PlacedReplica.of(topic, index, brokerId));
                }
            }
        });
        return subjects;
    }

    private static LogReports reports(Subjects subjects, Map<Integer, LogEndList> answers) {
        LogReports reports = new LogReports();
        answers.forEach((brokerId, answer) -> {
            for (LogEndList.LogEnd end : answer.ends) {
                int version = subjects.versions().getOrDefault(new Partition(end.topicId, end.partition), -1);
                LogReports.Report report =
                        new LogReports.Report(brokerId, answer.incarnation, end.epoch, end.endOffset, end.damaged);
                reports.add(end.topicId, end.partition, version, report);
            }
        });
        return reports;
    }
}
