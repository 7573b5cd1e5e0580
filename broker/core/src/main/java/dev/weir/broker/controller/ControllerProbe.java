package dev.weir.broker.controller;

import dev.weir.broker.controller.message.PlainQuestion;
import dev.weir.broker.runtime.Clock;
import java.util.List;
import org.jboss.logging.Logger;

/**
 * Replaces a controller that renews its Lease but is cut off from other brokers. Leaders could not reach it to drop it
 * from their ISRs, and would wait for it for ever. It belongs to the control loop.
 */
final class ControllerProbe {
    private static final Logger LOG = Logger.getLogger(ControllerProbe.class);

    private final Clock clock;
    private final Peers peers;
    private final ControllerSeat seat;
    private final long leaseMs;
    private int probedId = ControllerSeat.NOBODY;
    private long heardMs;
    private boolean probing;

    ControllerProbe(Clock clock, Peers peers, ControllerSeat seat, long leaseMs) {
        this.clock = clock;
        this.peers = peers;
        this.seat = seat;
        this.leaseMs = leaseMs;
    }

    void probe() {
        int controllerId = seat.controllerId();
        if (controllerId != probedId) {
            probedId = controllerId;
            heardMs = clock.monotonicMillis();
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
                heardMs = clock.monotonicMillis();
            } else if (overdue && 2 * answers.size() > asked.size() && seat.controllerId() == controllerId) {
                LOG.warnf(
                        "Most brokers answer but the controller, broker %d, does not; taking its place", controllerId);
                seat.claim();
            }
        });
    }
}
