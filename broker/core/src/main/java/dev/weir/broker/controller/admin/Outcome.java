package dev.weir.broker.controller.admin;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** How one item of a request ended. The items of a request succeed and fail apart. */
record Outcome(ErrorCode error, @Nullable String message) {
    static final Outcome DONE = new Outcome(ErrorCode.NONE, null);

    static Outcome of(Runnable decision) {
        try {
            decision.run();
            return DONE;
        } catch (ApiException refusal) {
            return of(refusal);
        }
    }

    static Outcome of(ApiException refusal) {
        return new Outcome(refusal.errorCode(), refusal.getMessage());
    }
}
