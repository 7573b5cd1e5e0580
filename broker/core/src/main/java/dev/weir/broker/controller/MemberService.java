package dev.weir.broker.controller;

import dev.weir.broker.controller.message.LogEndList;
import dev.weir.broker.controller.message.LogEndsWanted;
import dev.weir.broker.controller.message.SavedShard;
import dev.weir.broker.controller.message.ViewPositions;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.History;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.runtime.Loop;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;

/** Answers what the controller asks of every broker. Runs on the control loop. */
final class MemberService {
    private static final long VIEW_TIMEOUT_MS = 5_000;

    private final Loop loop;
    private final BrokerInfo self;
    private final ViewPublisher publisher;
    private final LogEnds logEnds;
    private final Set<ReplicaId> damaged;

    MemberService(Loop loop, BrokerInfo self, ViewPublisher publisher, LogEnds logEnds, Set<ReplicaId> damaged) {
        this.loop = loop;
        this.self = self;
        this.publisher = publisher;
        this.logEnds = logEnds;
        this.damaged = damaged;
    }

    void serve(Peers peers) {
        peers.answer(Call.POSITIONS, _ -> Future.succeededFuture(positions()));
        peers.answer(
                Call.SAVED_SHARD,
                wanted -> Future.succeededFuture(new SavedShard()
                        .payload(publisher.newest().get(wanted.index).payload())));
        peers.answer(
                Call.LOG_ENDS,
                wanted -> publisher.reaches(wanted.revisions, VIEW_TIMEOUT_MS).compose(_ -> logEnds(wanted)));
    }

    private ViewPositions positions() {
        List<History.Position> positions = publisher.newest().stream()
                .map(shard -> shard.state().history().position())
                .toList();
        return new ViewPositions()
                .diskId(self.diskId())
                .revisions(
                        positions.stream().mapToLong(History.Position::revision).toArray())
                .termIds(positions.stream().mapToLong(History.Position::termId).toArray());
    }

    private Future<LogEndList> logEnds(LogEndsWanted wanted) {
        List<Future<LogEndList.LogEnd>> ends = PlacedReplica.unpack(wanted.replicas).stream()
                .map(PlacedReplica::replica)
                .map(replica -> logEnds.logEnd(replica)
                        .map(end -> new LogEndList.LogEnd()
                                .topicId(replica.topicId())
                                .partition(replica.partition())
                                .epoch(end.epoch())
                                .endOffset(end.endOffset())
                                .damaged(damaged.contains(replica))))
                .toList();
        return loop.receive(Future.all(ends))
                .map(all -> new LogEndList().incarnation(self.incarnation()).ends(all.list()));
    }
}
