package dev.weir.broker.controller;

import dev.weir.broker.controller.message.PlainQuestion;
import dev.weir.broker.runtime.Clock;
import java.util.List;
import org.jboss.logging.Logger;

/**
 * Deals with a network that parts brokers which all still reach the store, so that their Leases prove nothing. If the
 * controller is the one cut off, it is replaced. If this broker is, it lets its Lease lapse, and others take over what
 * it leads. It belongs to the control loop.
 */
final class ControllerProbe {
    private static final Logger LOG = Logger.getLogger(ControllerProbe.class);

    private final Clock clock;
    private final Peers peers;
    private final ControllerSeat seat;
    private final Liveness liveness;
    private final long leaseMs;
    private int probedId = ControllerSeat.NOBODY;
    private long heardMs;
    private boolean probing;
    private boolean outnumbered;

    ControllerProbe(Clock clock, Peers peers, ControllerSeat seat, Liveness liveness, long leaseMs) {
        this.clock = clock;
        this.peers = peers;
        this.seat = seat;
        this.liveness = liveness;
        this.leaseMs = leaseMs;
    }

    /** Only while the controller is seen to renew: a broker that outlives the rest must go on, to replace them. */
    boolean isCutOff() {
        return outnumbered && liveness.hasJustRenewed(probedId);
    }

    void probe() {
        int controllerId = seat.controllerId();
        if (controllerId != probedId) {
            probedId = controllerId;
            startAfresh();
        }
        if (probing || controllerId == ControllerSeat.NOBODY) {
            return;
        }
        // A controller that is merely dead has lost its Lease well before this.
        boolean overdue = clock.monotonicMillis() - heardMs > leaseMs * 3 / 2;
        List<Integer> asked = overdue ? peers.everyone() : List.of(controllerId);
        probing = true;
        peers.askEach(asked, Call.POSITIONS, _ -> new PlainQuestion(), leaseMs).onSuccess(answers -> {
            probing = false;
            if (answers.containsKey(controllerId)) {
                startAfresh();
            } else if (overdue && seat.controllerId() == controllerId) {
                onControllerSilent(2 * answers.size() > asked.size());
            }
        });
    }

    private void onControllerSilent(boolean mostAnswer) {
        if (mostAnswer) {
            LOG.warnf("Most brokers answer but the controller, broker %d, does not; taking its place", probedId);
            seat.claim();
        } else if (!outnumbered) {
            LOG.warn("Neither the controller nor most brokers answer, so this broker stands aside until they do");
        }
        outnumbered = !mostAnswer;
    }

    private void startAfresh() {
        heardMs = clock.monotonicMillis();
        outnumbered = false;
    }
}
