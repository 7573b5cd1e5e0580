package dev.weir.broker.controller;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.Membership;
import dev.weir.broker.controller.decision.Membership.Registration;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The only writer of shards, while this broker has the seat. It works in rounds: what has been asked since the last
 * is decided on one draft, which is committed with one write for each shard that changed. It belongs to the control
 * loop.
 *
 * <p>A step that fails with NOT_CONTROLLER was not tried. After REQUEST_TIMED_OUT it may have been committed.
 */
final class Controller {
    private static final Logger LOG = Logger.getLogger(Controller.class);

    private static final int PARTITIONS_LOGGED = 50;

    private final Platform platform;
    private final Loop loop;
    private final MetadataStore store;
    private final BrokerConfig config;
    private final Succession succession;
    private final Liveness liveness;
    private final ViewPublisher publisher;
    private final StoreFollower follower;
    private final Agenda<Step<?>> waiting;
    private final ControllerCounts counts = new ControllerCounts();
    private final Map<Integer, Registration> registrations = new TreeMap<>();
    private final Backoff backoff = new Backoff(1_000);
    private Runnable afterMembershipChange = () -> {};
    private @Nullable Term term;

    /** Stands for the preparation, commit or pause in progress. What completes under another is out of date. */
    private @Nullable Object activity;

    private @Nullable String lastObstacle;
    private boolean seated;
    private boolean roundDue;

    /** A step's result, and the revisions at which the shards show it. */
    @SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
    record Committed<T>(T result, long[] revisions) {}

    private record Step<T>(Function<Draft, T> decision, Promise<Committed<T>> outcome) {
        /** Returns what to do once the draft is committed. */
        Runnable decide(Draft draft, Term term) {
            try {
                T result = decision.apply(draft);
                return () -> outcome.complete(new Committed<>(result, term.revisions()));
            } catch (ApiException refusal) {
                return () -> outcome.fail(refusal);
            }
        }
    }

    Controller(
            Platform platform,
            MetadataStore store,
            BrokerConfig config,
            Succession succession,
            Liveness liveness,
            ViewPublisher publisher,
            StoreFollower follower) {
        this.platform = platform;
        this.loop = platform.controlLoop();
        this.store = store;
        this.config = config;
        this.succession = succession;
        this.liveness = liveness;
        this.publisher = publisher;
        this.follower = follower;
        this.waiting = new Agenda<>(platform.clock()::monotonicMillis);
    }

    boolean isActive() {
        return term != null && term.isStamped();
    }

    ControllerCounts counts() {
        return counts;
    }

    void afterMembershipChange(Runnable task) {
        afterMembershipChange = task;
    }

    /** The decision runs once, on a draft of a term that has stamped every shard. */
    <T> Future<Committed<T>> submit(Function<Draft, T> decision) {
        if (!seated || !follower.isReachable() || waiting.isFull()) {
            return Future.failedFuture(
                    notTried(seated ? "The controller is busy, or cannot reach the metadata store" : null));
        }
        Promise<Committed<T>> outcome = Promise.promise();
        waiting.add(new Step<>(decision, outcome));
        wake();
        return outcome.future();
    }

    /** Keeps a broker's inventory until every shard has it, which may be a term's very first write. */
    void offer(Registration registration) {
        if (seated) {
            registrations.merge(
                    registration.broker().id(),
                    registration,
                    (one, other) -> one.broker().incarnation() > other.broker().incarnation() ? one : other);
        }
    }

    void setSeated(boolean nowSeated) {
        if (seated != nowSeated) {
            seated = nowSeated;
            registrations.clear();
            backoff.reset();
            endTerm();
        }
    }

    void onRestoreRequested(RestoreRequest request) {
        if (term == null || !term.fulfils(request)) {
            endTerm();
        }
    }

    /** Stops writing. While it has the seat, it goes on to check the store and begin another term. */
    void endTerm() {
        term = null;
        activity = null;
        roundDue = false;
        fail(waiting.takeAll(), notTried(null));
        wake();
    }

    /** Has a round run soon, which also acts on any change in who is alive. */
    void wake() {
        if (seated && !roundDue) {
            roundDue = true;
            loop.execute(this::proceed);
        }
    }

    private void proceed() {
        if (activity != null || !roundDue) {
            return;
        }
        roundDue = false;
        if (!seated || !follower.isReachable()) {
            return;
        }
        if (term == null) {
            beginTerm();
        } else if (term.isSupersededIn(publisher.newest())) {
            endTerm();
        } else {
            runRound(term);
        }
    }

    private void beginTerm() {
        Object preparation = begin();
        succession.prepare().onComplete(start -> {
            if (!preparation.equals(activity)) {
                return;
            }
            if (start.failed()) {
                pauseAfter(start.cause());
                return;
            }
            term = new Term(platform, store, publisher.view().clusterId(), start.result());
            runRound(term);
        });
    }

    private void runRound(Term current) {
        Object round = begin();
        boolean first = !current.isStamped();
        List<Step<?>> steps = new ArrayList<>();
        Draft draft = current.draft(config);
        List<Runnable> answers = new ArrayList<>();
        boolean membershipChanged;
        boolean outOfTime;
        Future<?> commit;
        long startNanos = platform.clock().monotonicNanos();
        try {
            membershipChanged = Membership.reconcile(draft, liveness::of, registrations.values());
            if (first) {
                draft.settleAll();
            } else {
                waiting.workThrough(step -> {
                    steps.add(step);
                    answers.add(step.decide(draft, current));
                });
            }
            outOfTime = !first && !waiting.isEmpty();
            commit = current.commit(draft, follower::offer);
        } catch (RuntimeException bug) {
            LOG.error("The controller failed to decide, and has dropped its draft", bug);
            fail(
                    steps,
                    new ApiException(
                            ErrorCode.UNKNOWN_SERVER_ERROR,
                            "The controller failed: " + bug.getClass().getName()));
            pauseAfter(bug);
            return;
        }
        commit.onComplete(outcome -> {
            if (outcome.succeeded()) {
                report(draft, current, first, platform.clock().monotonicNanos() - startNanos);
                answers.forEach(Runnable::run);
            } else {
                fail(
                        steps,
                        new ApiException(ErrorCode.REQUEST_TIMED_OUT, "The metadata store did not confirm the change"));
            }
            if (round.equals(activity)) {
                if (outcome.succeeded()) {
                    finishRound(current, first || membershipChanged, outOfTime);
                } else {
                    pauseAfter(outcome.cause());
                }
            }
        });
    }

    private void finishRound(Term current, boolean membershipChanged, boolean outOfTime) {
        activity = null;
        lastObstacle = null;
        backoff.reset();
        registrations.values().removeIf(registration -> current.hasRegistered(registration.broker()));
        if (membershipChanged) {
            afterMembershipChange.run();
        }
        roundDue |= !waiting.isEmpty();
        if (outOfTime) {
            // As a timer, so that the renewals and messages that are due come first.
            loop.schedule(1, this::proceed);
        } else {
            loop.execute(this::proceed);
        }
    }

    private void pauseAfter(Throwable cause) {
        String obstacle = cause instanceof Succession.BlockedException ? cause.getMessage() : null;
        if (obstacle != null && !obstacle.equals(lastObstacle)) {
            LOG.error(obstacle);
        } else if (term != null) {
            LOG.infof("Controller term %d has ended: %s", term.number(), cause);
        }
        lastObstacle = obstacle;
        term = null;
        Object pause = begin();
        fail(waiting.takeAll(), notTried(obstacle));
        loop.schedule(backoff.nextMs(), () -> {
            if (pause.equals(activity)) {
                activity = null;
                roundDue = true;
                proceed();
            }
        });
    }

    private void report(Draft draft, Term current, boolean first, long nanos) {
        counts.add(draft, first, nanos);
        if (first) {
            LOG.infof("This broker is the controller, in term %d", current.number());
        }
        List<TopicPartition> atRisk = draft.electedAtRisk();
        if (!atRisk.isEmpty()) {
            LOG.warnf(
                    "Records may have been lost: no live replica of %d partition(s) was known to hold them all, so the longest log leads. Among them: %s",
                    atRisk.size(), atRisk.subList(0, Math.min(atRisk.size(), PARTITIONS_LOGGED)));
        }
    }

    private Object begin() {
        Object begun = new Object();
        activity = begun;
        return begun;
    }

    private static void fail(List<Step<?>> steps, ApiException reason) {
        steps.forEach(step -> step.outcome().fail(reason));
    }

    private static ApiException notTried(@Nullable String reason) {
        return new ApiException(
                ErrorCode.NOT_CONTROLLER, Objects.requireNonNullElse(reason, "The controller is changing"));
    }
}
