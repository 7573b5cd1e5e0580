package dev.weir.broker.api;

import dev.weir.broker.network.Caller;
import dev.weir.broker.runtime.Backpressure;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import io.vertx.core.Future;

/** Answers one kind of request. */
public interface ApiHandler<Q extends Request> {
    /**
     * Called on the connection's loop; the answer may complete on any thread, and must complete in bounded time. Errors
     * belong in the answer: a failure closes the connection.
     */
    Future<? extends Response> handle(Q request, Caller caller);

    /** What must have room before a request starts, beyond what every API waits for. */
    default Backpressure admission(Backpressure common) {
        return common;
    }
}
