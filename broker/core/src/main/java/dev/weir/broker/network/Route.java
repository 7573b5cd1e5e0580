package dev.weir.broker.network;

import dev.weir.broker.runtime.Backpressure;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.Response;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;

/** What a connection needs to know to serve one API. */
public interface Route {
    ApiKey key();

    /** Whether a request may start while earlier ones of this API are in progress. */
    boolean pipelined();

    /** No request starts while this has no room. */
    Backpressure admission();

    /**
     * Reads and starts a request, on the connection's loop. The body is valid until this returns. A null result means
     * that the request gets no answer, and a failure closes the connection.
     */
    Future<? extends Response> start(ByteBuf body, Caller caller);
}
