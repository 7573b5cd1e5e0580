package dev.weir.client.admin;

import dev.weir.client.RefusedException;
import dev.weir.client.internal.Loop;
import dev.weir.placement.Plan;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Takes surveys of the cluster and acts on them. Its work is done on the client's loop. */
final class ReassignmentDriver implements Reassigner {
    private static final long POLL_MS = 500;

    /** With Apache Kafka a broker's view can trail the controller's, so a move is judged stopped only after several looks. */
    private static final int LOOKS_BEFORE_GIVING_UP = 4;

    /** Each further plan only takes what was placed before the cordon held. */
    private static final int MAX_DRAIN_PLANS = 5;

    private final Loop loop;
    private final ClusterCalls cluster;
    private final MoveCalls moves;
    private final Cordons cordons;
    private final Throttles throttles;

    ReassignmentDriver(Loop loop, ClusterCalls cluster, MoveCalls moves, Cordons cordons, Throttles throttles) {
        this.loop = loop;
        this.cluster = cluster;
        this.moves = moves;
        this.cordons = cordons;
        this.throttles = throttles;
    }

    @Override
    public Future<Plan> plan(Map<TopicPartition, List<Integer>> targets) {
        return loop.call(() -> survey().map(survey -> survey.explicit(targets)));
    }

    @Override
    public Future<Plan> planDrain(Set<Integer> brokerIds) {
        return loop.call(() -> survey().map(survey -> survey.drain(brokerIds)));
    }

    @Override
    public Future<Plan> planRebalance() {
        return loop.call(() -> survey().map(Survey::rebalance));
    }

    @Override
    public Future<Plan> planReplicationFactor(Map<String, Integer> factorByTopic) {
        return loop.call(() -> survey().map(survey -> survey.replicationFactor(factorByTopic)));
    }

    @Override
    public Future<Void> start(Plan plan, long bytesPerSecond) {
        return loop.call(() -> begin(plan, bytesPerSecond));
    }

    @Override
    public Future<Progress> progress(Plan plan) {
        return loop.call(() -> glance().map(survey -> survey.progress(plan)));
    }

    @Override
    public Future<Void> finish(Plan plan) {
        return loop.call(() -> end(plan));
    }

    @Override
    public Future<Void> run(Plan plan, long bytesPerSecond, Handler<Progress> progress) {
        Handler<Progress> report = loop.onCallersContext(progress);
        return loop.call(() -> carryOut(plan, bytesPerSecond, report));
    }

    @Override
    public Future<Void> drain(Set<Integer> brokerIds, long bytesPerSecond, Handler<Progress> progress) {
        Handler<Progress> report = loop.onCallersContext(progress);
        // A drain that cannot work must not leave a cordon behind, so it is planned once beforehand.
        return loop.call(() -> survey().map(survey -> survey.drain(brokerIds))
                .compose(possible -> Future.all(
                        brokerIds.stream().map(id -> cordons.set(id, true)).toList()))
                .compose(cordoned -> empty(brokerIds, bytesPerSecond, report, MAX_DRAIN_PLANS)));
    }

    @Override
    public Future<Set<TopicPartition>> cancel(Plan plan) {
        return loop.call(() -> takeBack(plan));
    }

    @Override
    public Future<Set<TopicPartition>> cancelAll() {
        return loop.call(() -> moves.list().compose(moving -> stop(moving.keySet(), moving.keySet())));
    }

    @Override
    public Future<Void> cordon(int brokerId) {
        return loop.call(() -> cordons.set(brokerId, true));
    }

    @Override
    public Future<Void> uncordon(int brokerId) {
        return loop.call(() -> cordons.set(brokerId, false));
    }

    @Override
    public Future<Set<Integer>> cordoned() {
        return loop.call(cordons::list);
    }

    private Future<Void> begin(Plan plan, long bytesPerSecond) {
        if (bytesPerSecond < 0) {
            throw new IllegalArgumentException("A throttle cannot be " + bytesPerSecond + " bytes a second");
        }
        return survey().map(survey -> survey.explicit(Survey.targets(plan))).compose(rest -> {
            Map<TopicPartition, List<Integer>> targets = Survey.targets(rest);
            return (bytesPerSecond == UNTHROTTLED
                            ? throttles.lift(targets.keySet())
                            : throttles.set(rest, bytesPerSecond))
                    .compose(throttled -> moves.start(targets))
                    .recover(failure -> failure instanceof RefusedException
                            ? takeBack(rest).transform(undone -> Future.failedFuture(failure))
                            : Future.failedFuture(failure));
        });
    }

    private Future<Void> carryOut(Plan plan, long bytesPerSecond, Handler<Progress> report) {
        Promise<Progress> still = Promise.promise();
        begin(plan, bytesPerSecond)
                .onSuccess(begun -> follow(plan, report, 0, still))
                .onFailure(still::fail);
        return still.future()
                .compose(last -> end(plan)
                        .compose(ended -> last.isComplete()
                                ? Future.succeededFuture()
                                : Future.failedFuture(new PlanException((last.moves() - last.done()) + " of "
                                        + last.moves() + " moves were cancelled or overruled"))));
    }

    private void follow(Plan plan, Handler<Progress> report, int idleLooks, Promise<Progress> still) {
        glance().map(survey -> survey.progress(plan)).onFailure(still::fail).onSuccess(progress -> {
            report.handle(progress);
            int idle = progress.moving() == 0 ? idleLooks + 1 : 0;
            if (progress.isComplete() || idle == LOOKS_BEFORE_GIVING_UP) {
                still.complete(progress);
            } else {
                loop.delay(POLL_MS).onSuccess(elapsed -> follow(plan, report, idle, still));
            }
        });
    }

    private Future<Void> end(Plan plan) {
        Set<TopicPartition> partitions = Survey.targets(plan).keySet();
        return throttles
                .lift(partitions)
                .compose(lifted -> glance())
                .map(survey -> survey.ledByAnother(partitions))
                .compose(misled -> misled.isEmpty()
                        ? Future.<Void>succeededFuture()
                        : moves.electPreferred(misled).<Void>mapEmpty())
                // The replicas are where they should be, and the cluster moves leaders by itself when it can.
                .recover(failure -> RefusedException.hasCode(failure, ErrorCode.PREFERRED_LEADER_NOT_AVAILABLE)
                        ? Future.succeededFuture()
                        : Future.failedFuture(failure));
    }

    private Future<Void> empty(Set<Integer> brokerIds, long bytesPerSecond, Handler<Progress> report, int plansLeft) {
        return survey().compose(survey -> {
            Set<Integer> holding = survey.holding(brokerIds);
            if (holding.isEmpty()) {
                return Future.succeededFuture();
            }
            if (plansLeft == 0) {
                throw new PlanException("Brokers " + holding + " keep receiving replicas, although they are cordoned");
            }
            return carryOut(survey.drain(holding), bytesPerSecond, report)
                    .compose(done -> empty(brokerIds, bytesPerSecond, report, plansLeft - 1));
        });
    }

    private Future<Set<TopicPartition>> takeBack(Plan plan) {
        return moves.list().compose(moving -> {
            Set<TopicPartition> ours = new TreeSet<>();
            Set<TopicPartition> throttled = new TreeSet<>();
            Survey.targets(plan).forEach((partition, target) -> {
                Reassignment ongoing = moving.get(partition);
                if (ongoing == null) {
                    throttled.add(partition);
                } else if (Survey.sameBrokers(ongoing.target(), target)) {
                    throttled.add(partition);
                    ours.add(partition);
                }
            });
            return stop(ours, throttled);
        });
    }

    private Future<Set<TopicPartition>> stop(Set<TopicPartition> moving, Set<TopicPartition> throttled) {
        return moves.cancel(moving)
                .compose(cancelled -> throttles.lift(throttled))
                .map(moving);
    }

    private Future<Survey> survey() {
        return cordons.list().compose(this::survey);
    }

    /** A survey without the cordons, which only planning needs. */
    private Future<Survey> glance() {
        return survey(Set.of());
    }

    /** The moves are read first: one that ends meanwhile then looks as if it still moved, and not as if it had stopped. */
    private Future<Survey> survey(Set<Integer> cordoned) {
        return moves.list()
                .compose(moving -> cluster.controllersView().compose(view -> {
                    ClusterInfo info = ClusterInfo.of(view);
                    return cluster.logDirs(info.brokerIds())
                            .map(folders -> new Survey(info, TopicInfo.allOf(view), moving, folders, cordoned));
                }));
    }
}
