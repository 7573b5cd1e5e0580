package dev.weir.broker.controller;

import dev.weir.broker.controller.message.Decision;
import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Message;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Puts a question to whoever is the controller, until one decides it or time runs out, and gives the decision once this
 * broker's view shows it. It belongs to the control loop.
 */
final class ControllerRoute {
    /** Long enough to outlast a silent controller. */
    static final long USUAL_TIMEOUT_MS = 10_000;

    private static final long MAX_RETRY_MS = 250;
    private static final int MAX_QUESTIONS = 10_000;

    private final Loop loop;
    private final Clock clock;
    private final Peers peers;
    private final ControllerSeat seat;
    private final ViewPublisher publisher;
    private final Set<Errand<?>> resting = new LinkedHashSet<>();
    private int open;
    private boolean closed;

    ControllerRoute(Loop loop, Clock clock, Peers peers, ControllerSeat seat, ViewPublisher publisher) {
        this.loop = loop;
        this.clock = clock;
        this.peers = peers;
        this.seat = seat;
        this.publisher = publisher;
    }

    /** For a question that may be asked again when it is not known whether it was acted on. */
    <Q extends Message> Future<Decision> ask(Call<Q, Decision> call, Q question, long timeoutMs) {
        return start(new Errand<>(call, question, timeoutMs, true));
    }

    /** Fails instead when that is not known, so that a decision is the only one there ever is on this question. */
    <Q extends Message> Future<Decision> askAtMostOnce(Call<Q, Decision> call, Q question, long timeoutMs) {
        return start(new Errand<>(call, question, timeoutMs, false));
    }

    void onControllerChanged() {
        List.copyOf(resting).forEach(Errand::wake);
    }

    /** Fails the questions that wait, and all later ones. */
    void close() {
        closed = true;
        onControllerChanged();
    }

    private Future<Decision> start(Errand<?> errand) {
        if (open >= MAX_QUESTIONS) {
            return Future.failedFuture(timedOut("Too many requests are waiting for the controller"));
        }
        open++;
        errand.attempt();
        return errand.outcome.future().onComplete(_ -> open--);
    }

    private static ApiException timedOut(String reason) {
        return new ApiException(ErrorCode.REQUEST_TIMED_OUT, reason);
    }

    private final class Errand<Q extends Message> {
        final Promise<Decision> outcome = Promise.promise();
        private final Call<Q, Decision> call;
        private final Q question;
        private final long deadlineMs;
        private final boolean repeatable;
        private final Backoff backoff = new Backoff(MAX_RETRY_MS);
        private Loop.Timer timer = () -> {};

        Errand(Call<Q, Decision> call, Q question, long timeoutMs, boolean repeatable) {
            this.call = call;
            this.question = question;
            this.deadlineMs = clock.monotonicMillis() + timeoutMs;
            this.repeatable = repeatable;
        }

        void attempt() {
            if (closed) {
                outcome.fail(timedOut("The broker is stopping"));
            } else if (seat.controllerId() == ControllerSeat.NOBODY) {
                rest("There is no controller");
            } else {
                peers.ask(seat.controllerId(), call, question, leftMs())
                        .onSuccess(decision -> publisher
                                .reaches(decision.revisions, leftMs())
                                .map(decision)
                                .onComplete(outcome))
                        .onFailure(this::onFailed);
            }
        }

        void wake() {
            if (resting.remove(this)) {
                timer.cancel();
                attempt();
            }
        }

        private void onFailed(Throwable failure) {
            ErrorCode error =
                    failure instanceof ApiException refusal ? refusal.errorCode() : ErrorCode.UNKNOWN_SERVER_ERROR;
            boolean notTried = error == ErrorCode.NOT_CONTROLLER || error == ErrorCode.BROKER_NOT_AVAILABLE;
            boolean inDoubt = error == ErrorCode.REQUEST_TIMED_OUT || error == ErrorCode.NETWORK_EXCEPTION;
            if (notTried || (inDoubt && repeatable)) {
                rest(String.valueOf(failure.getMessage()));
            } else {
                outcome.fail(failure);
            }
        }

        private void rest(String reason) {
            long delayMs = backoff.nextMs();
            if (delayMs >= leftMs()) {
                outcome.fail(timedOut(reason));
            } else {
                resting.add(this);
                timer = loop.schedule(delayMs, this::wake);
            }
        }

        private long leftMs() {
            return Math.max(1, deadlineMs - clock.monotonicMillis());
        }
    }
}
