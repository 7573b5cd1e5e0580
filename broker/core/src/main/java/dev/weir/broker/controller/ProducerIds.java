package dev.weir.broker.controller;

import dev.weir.broker.controller.message.PlainQuestion;
import io.vertx.core.Future;

/**
 * Hands out producer ids from a block that was committed for this run. The block lives only in memory, so a restart
 * never resumes it. It belongs to the control loop.
 */
final class ProducerIds {
    static final int BLOCK = 100_000;

    private final ControllerRoute route;
    private Future<?> reservation = Future.succeededFuture();
    private long next;
    private int left;

    ProducerIds(ControllerRoute route) {
        this.route = route;
    }

    Future<Long> take() {
        if (left == 0) {
            return reserve().compose(_ -> take());
        }
        left--;
        return Future.succeededFuture(next++);
    }

    /** Keeps ids in hand, so that producers can start while the store is away. */
    void keepStocked() {
        if (left < BLOCK / 2) {
            reserve();
        }
    }

    private Future<?> reserve() {
        if (reservation.isComplete()) {
            reservation = route.ask(Call.PRODUCER_IDS, new PlainQuestion(), ControllerRoute.USUAL_TIMEOUT_MS)
                    .map(decision -> {
                        next = decision.firstProducerId;
                        left = BLOCK;
                        return decision;
                    });
        }
        return reservation;
    }
}
