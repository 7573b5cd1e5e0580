package dev.weir.broker.api;

import dev.weir.protocol.ApiKey;
import dev.weir.protocol.Request;

/** Where handlers are registered. What is registered is advertised, in every version. */
public interface ApiRegistry {
    /** The request starts once all before it on its connection are answered, and holds back those after it. */
    <Q extends Request> void register(ApiKey key, Class<Q> type, ApiHandler<Q> handler);

    /** The request may start while earlier ones of the same API are in progress; the handler keeps their order. */
    <Q extends Request> void registerPipelined(ApiKey key, Class<Q> type, ApiHandler<Q> handler);
}
