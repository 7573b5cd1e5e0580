package dev.weir.broker.api;

import dev.weir.broker.network.Caller;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.Message;
import dev.weir.protocol.Messages;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;

/** Calls registered handlers as a connection would, with each request and answer passing through its encoding. */
public final class InProcessClient implements ApiRegistry {
    private record TestCaller(short version, String clientId, String address, String listener, Loop loop)
            implements Caller {}

    private final Map<ApiKey, BiFunction<Request, Caller, Future<? extends Response>>> handlers = new HashMap<>();
    private final SimulatedPlatform platform;
    private String listener = "PLAINTEXT";

    public InProcessClient(SimulatedPlatform platform) {
        this.platform = platform;
    }

    @Override
    public <Q extends Request> void register(ApiKey key, Class<Q> type, ApiHandler<Q> handler) {
        handlers.put(key, (request, caller) -> handler.handle(type.cast(request), caller));
    }

    @Override
    public <Q extends Request> void registerPipelined(ApiKey key, Class<Q> type, ApiHandler<Q> handler) {
        register(key, type, handler);
    }

    public void useListener(String name) {
        listener = name;
    }

    @SuppressWarnings("unchecked") // the message classes do not link a request to its answer's type
    public <R extends Response> Future<R> send(Request request, int version) {
        ApiKey key = request.apiKey();
        Caller caller = new TestCaller(
                (short) version,
                "test-client",
                "127.0.0.1",
                listener,
                platform.loops().getFirst());
        Request received = key.readRequest(encode(request, caller), caller.version());
        return platform.on(
                        caller.loop(),
                        () -> caller.loop().receive(handlers.get(key).apply(received, caller)))
                .map(answer -> (R) key.readResponse(encode(answer, caller), caller.version()));
    }

    private static ByteBuf encode(Message message, Caller caller) {
        return Unpooled.wrappedBuffer(Messages.toBytes(message, caller.version()));
    }
}
