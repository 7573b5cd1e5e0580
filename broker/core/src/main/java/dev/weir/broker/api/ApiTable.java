package dev.weir.broker.api;

import dev.weir.broker.network.Caller;
import dev.weir.broker.network.Route;
import dev.weir.broker.network.Router;
import dev.weir.broker.runtime.Backpressure;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.SaslHandshakeRequest;
import dev.weir.protocol.message.SaslHandshakeResponse;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Every API that this broker serves, and the one place that each request passes. It is filled before serving. */
public final class ApiTable implements ApiRegistry, Router {
    private static final int KEYS = 128;

    private final @Nullable Route[] routes = new Route[KEYS];
    private final Backpressure serving;

    /** @param serving holds requests back until the broker has joined its cluster */
    public ApiTable(Backpressure serving, String clusterId, int brokerId) {
        this.serving = serving;
        add(new ApiVersionsRoute(this::served, serving, clusterId, brokerId));
        // Kafka's answer on a listener without SASL, from which a client can tell its user what is wrong.
        register(
                ApiKey.SASL_HANDSHAKE,
                SaslHandshakeRequest.class,
                (_, _) -> Future.succeededFuture(
                        new SaslHandshakeResponse().errorCode(ErrorCode.ILLEGAL_SASL_STATE.code())));
    }

    @Override
    public <Q extends Request> void register(ApiKey key, Class<Q> type, ApiHandler<Q> handler) {
        add(new HandlerRoute<>(key, false, handler.admission(serving), type, handler));
    }

    @Override
    public <Q extends Request> void registerPipelined(ApiKey key, Class<Q> type, ApiHandler<Q> handler) {
        add(new HandlerRoute<>(key, true, handler.admission(serving), type, handler));
    }

    @Override
    public @Nullable Route route(short apiKey) {
        return apiKey >= 0 && apiKey < KEYS ? routes[apiKey] : null;
    }

    private List<ApiKey> served() {
        return Arrays.stream(routes).filter(Objects::nonNull).map(Route::key).toList();
    }

    private void add(Route route) {
        if (routes[route.key().id()] != null) {
            throw new IllegalStateException(route.key() + " has two handlers");
        }
        routes[route.key().id()] = route;
    }

    private record HandlerRoute<Q extends Request>(
            ApiKey key, boolean pipelined, Backpressure admission, Class<Q> type, ApiHandler<Q> handler)
            implements Route {
        @Override
        public Future<? extends Response> start(ByteBuf body, Caller caller) {
            return handler.handle(type.cast(key.readRequest(body, caller.version())), caller);
        }
    }
}
