package dev.weir.client.consumer;

import dev.weir.client.ClientOptions;
import dev.weir.client.ClosedException;
import dev.weir.client.RefusedException;
import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.ByTopic;
import dev.weir.client.internal.Coordinator;
import dev.weir.client.internal.Loop;
import dev.weir.client.internal.MemberCodec;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import dev.weir.protocol.message.HeartbeatRequest;
import dev.weir.protocol.message.HeartbeatResponse;
import dev.weir.protocol.message.JoinGroupRequest;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.LeaveGroupRequest;
import dev.weir.protocol.message.LeaveGroupResponse;
import dev.weir.protocol.message.SyncGroupRequest;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The consumer's place in its group, by the classic protocol. A round gives partitions up, joins, syncs, and takes the
 * new ones on; one runs at a time. Heartbeats go by a timer, whatever the handlers do. On the consumer's loop.
 */
final class Member {
    private static final int NO_GENERATION = -1;

    private final ConsumerOptions options;
    private final Coordinator coordinator;
    private final Retries retries;
    private final Assignment assignment;
    private final Leadership leadership;
    private final Failures failures;
    private final @Nullable String instanceId;
    private final boolean cooperative;
    private final Alarm nextRound;
    private final Alarm nextHeartbeat;

    private Set<String> topics = Set.of();
    private String memberId = "";
    private int generation = NO_GENERATION;
    private boolean mustJoin;
    private boolean closed;
    private int failedRounds;
    private @Nullable Throwable lastFailure;
    private Future<Void> round = Future.succeededFuture();
    /** The part of a round in which the generation is in doubt. */
    private Future<?> joining = Future.succeededFuture();

    Member(
            Loop loop,
            ConsumerOptions options,
            Coordinator coordinator,
            Retries retries,
            Assignment assignment,
            Leadership leadership,
            Failures failures) {
        this.options = options;
        this.coordinator = coordinator;
        this.retries = retries;
        this.assignment = assignment;
        this.leadership = leadership;
        this.failures = failures;
        String instance = options.get(ConsumerOptions.GROUP_INSTANCE_ID);
        instanceId = instance.isEmpty() ? null : instance;
        cooperative = options.get(ConsumerOptions.ASSIGNORS).equals(List.of(Assignor.COOPERATIVE_STICKY));
        nextRound = new Alarm(loop, this::startRound);
        nextHeartbeat = new Alarm(loop, this::heartbeat);
    }

    static boolean callsForRejoin(Throwable failure) {
        return Stream.of(
                        ErrorCode.REBALANCE_IN_PROGRESS,
                        ErrorCode.ILLEGAL_GENERATION,
                        ErrorCode.UNKNOWN_MEMBER_ID,
                        ErrorCode.MEMBER_ID_REQUIRED)
                .anyMatch(code -> RefusedException.hasCode(failure, code));
    }

    void subscribe(Set<String> wanted) {
        topics = wanted;
        lastFailure = null;
        rejoin();
    }

    Set<String> topics() {
        return topics;
    }

    void rejoin() {
        mustJoin = true;
        nextRound.ringSoon();
    }

    boolean isSettled() {
        return generation != NO_GENERATION && !mustJoin && round.isComplete();
    }

    /** Why the last round failed, if it did. */
    @Nullable
    Throwable lastFailure() {
        return lastFailure;
    }

    /** Waits out a join, during which a commit would be refused. */
    Future<Coordinator.Committer> committer() {
        return joining.transform(joined -> asMember());
    }

    private Future<Coordinator.Committer> asMember() {
        return generation == NO_GENERATION
                ? Future.failedFuture(new RefusedException(
                        ErrorCode.ILLEGAL_GENERATION,
                        "Group " + coordinator.group(),
                        "This consumer is not a member now"))
                : Future.succeededFuture(new Coordinator.Committer(memberId, instanceId, generation));
    }

    /** A static member does not say that it leaves: its partitions wait for it until its session ends. */
    Future<Void> leave() {
        closed = true;
        nextRound.stop();
        // A first join has no id yet to leave by, and is answered at once.
        if (!joining.isComplete() && (!memberId.isEmpty() || instanceId != null)) {
            coordinator.hangUp();
        }
        return round.transform(over -> generation == NO_GENERATION
                        ? assignment.lose()
                        : assignment.revoke(assignment.partitions(), true))
                .compose(released -> {
                    nextHeartbeat.stop();
                    if (memberId.isEmpty() || instanceId != null) {
                        return Future.succeededFuture();
                    }
                    var request = new LeaveGroupRequest()
                            .groupId(coordinator.group())
                            .memberId(memberId)
                            .members(List.of(new LeaveGroupRequest.MemberIdentity().memberId(memberId)));
                    return coordinator
                            .ask(request, LeaveGroupResponse.class)
                            .<Void>mapEmpty()
                            .otherwiseEmpty();
                });
    }

    void stop() {
        closed = true;
        nextRound.stop();
        nextHeartbeat.stop();
    }

    private void startRound() {
        if (!mustJoin || !round.isComplete()) {
            return;
        }
        round = release().compose(released -> join()).compose(this::take);
        round.onComplete(outcome -> {
            lastFailure = outcome.cause();
            if (outcome.succeeded()) {
                failedRounds = 0;
                options.getMetrics().rebalanced(options.get(ConsumerOptions.GROUP_ID));
                nextRound.ringSoon();
            } else if (!closed) {
                onFailure(outcome.cause());
            }
            assignment.announce();
        });
    }

    private Future<Void> release() {
        if (generation == NO_GENERATION) {
            return assignment.lose();
        }
        return assignment
                .revoke(assignment.except(partition -> cooperative && topics.contains(partition.topic())), true)
                // The group may have dropped us meanwhile.
                .compose(revoked -> generation == NO_GENERATION ? assignment.lose() : Future.succeededFuture());
    }

    private Future<Set<TopicPartition>> join() {
        if (closed) {
            return Future.failedFuture(new ClosedException());
        }
        mustJoin = false;
        byte[] subscription = MemberCodec.writeSubscription(
                new MemberCodec.Subscription(topics, assignment.partitions(), generation));
        var request = new JoinGroupRequest()
                .groupId(coordinator.group())
                .memberId(memberId)
                .groupInstanceId(instanceId)
                .sessionTimeoutMs(options.get(ConsumerOptions.SESSION_TIMEOUT_MS))
                .rebalanceTimeoutMs(options.get(ConsumerOptions.REBALANCE_TIMEOUT_MS))
                .protocolType(MemberCodec.PROTOCOL_TYPE)
                .protocols(options.get(ConsumerOptions.ASSIGNORS).stream()
                        .map(assignor -> new JoinGroupRequest.JoinGroupRequestProtocol()
                                .name(assignor.protocol())
                                .metadata(subscription))
                        .toList());
        Future<Set<TopicPartition>> synced = coordinator
                .ask(request, JoinGroupResponse.class, joinTimeoutMs())
                .compose(this::sync)
                // Before waiting commits go on, so that none is sent by a member that has been dropped.
                .onFailure(this::forgetIfDropped);
        joining = synced;
        return synced;
    }

    private Future<Set<TopicPartition>> sync(JoinGroupResponse joined) {
        if (joined.errorCode == 0 || joined.errorCode == ErrorCode.MEMBER_ID_REQUIRED.code()) {
            memberId = joined.memberId;
        }
        coordinator.check(joined.errorCode);
        generation = joined.generationId;
        return leadership
                .shareOut(joined)
                .compose(shares -> coordinator.ask(
                        new SyncGroupRequest()
                                .groupId(coordinator.group())
                                .generationId(generation)
                                .memberId(memberId)
                                .groupInstanceId(instanceId)
                                .protocolType(MemberCodec.PROTOCOL_TYPE)
                                .protocolName(joined.protocolName)
                                .assignments(shares),
                        SyncGroupResponse.class,
                        joinTimeoutMs()))
                .map(answer -> {
                    coordinator.check(answer.errorCode);
                    return MemberCodec.readAssignment(answer.assignment);
                });
    }

    private Future<Void> take(Set<TopicPartition> share) {
        nextHeartbeat.ringWithin(options.get(ConsumerOptions.HEARTBEAT_INTERVAL_MS));
        Set<TopicPartition> revoked = assignment.except(share::contains);
        // Only another round can give what we let go to its new owner. A static member may get back an old share.
        mustJoin |= !revoked.isEmpty() || !topics.containsAll(ByTopic.topics(share));
        share.removeIf(partition -> !topics.contains(partition.topic()));
        return assignment
                .revoke(revoked, true)
                .compose(released -> closed ? Future.succeededFuture() : assignment.grant(share));
    }

    private void heartbeat() {
        if (generation == NO_GENERATION || !joining.isComplete()) {
            return;
        }
        var request = new HeartbeatRequest()
                .groupId(coordinator.group())
                .generationId(generation)
                .memberId(memberId)
                .groupInstanceId(instanceId);
        Future<?> lastJoin = joining;
        int intervalMs = options.get(ConsumerOptions.HEARTBEAT_INTERVAL_MS);
        coordinator
                .ask(
                        request,
                        HeartbeatResponse.class,
                        Math.min(
                                options.get(ConsumerOptions.SESSION_TIMEOUT_MS),
                                options.get(ClientOptions.REQUEST_TIMEOUT_MS)))
                .map(answer -> {
                    coordinator.check(answer.errorCode);
                    return answer;
                })
                .onComplete(outcome -> {
                    if (!lastJoin.equals(joining)) {
                        return;
                    }
                    boolean unreached = Retries.canHelp(outcome.cause());
                    nextHeartbeat.ringWithin(unreached ? Math.min(intervalMs, retries.backoffMs(2)) : intervalMs);
                    if (outcome.failed() && !unreached && !closed) {
                        onFailure(outcome.cause());
                    }
                });
    }

    private void onFailure(Throwable failure) {
        forgetIfDropped(failure);
        if (callsForRejoin(failure)) {
            rejoin();
        } else if (isPassing(failure)) {
            mustJoin = true;
            nextRound.ringWithin(retries.backoffMs(++failedRounds));
        } else {
            // Out for good, or until the user subscribes again.
            lastFailure = failure;
            mustJoin = false;
            generation = NO_GENERATION;
            failures.report(failure);
            round = round.transform(over -> assignment.lose());
            round.onComplete(lost -> nextRound.ringSoon());
        }
    }

    /** Whether the member goes on trying after this. */
    static boolean isPassing(Throwable failure) {
        return callsForRejoin(failure)
                || Retries.canHelp(failure)
                || RefusedException.hasCode(failure, ErrorCode.UNKNOWN_SERVER_ERROR);
    }

    private void forgetIfDropped(Throwable failure) {
        boolean unknown = RefusedException.hasCode(failure, ErrorCode.UNKNOWN_MEMBER_ID);
        if (unknown || RefusedException.hasCode(failure, ErrorCode.ILLEGAL_GENERATION)) {
            generation = NO_GENERATION;
            memberId = unknown ? "" : memberId;
        }
    }

    private long joinTimeoutMs() {
        return (long) options.get(ConsumerOptions.REBALANCE_TIMEOUT_MS) + options.get(ClientOptions.REQUEST_TIMEOUT_MS);
    }
}
