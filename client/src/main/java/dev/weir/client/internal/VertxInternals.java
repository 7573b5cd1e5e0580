package dev.weir.client.internal;

import static java.util.Objects.requireNonNull;

import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.net.NetSocket;

/**
 * The three things that the client needs from beyond Vert.x's public API. Their interfaces moved between Vert.x 4 and
 * 5, so they are found by name. None is on a hot path.
 */
final class VertxInternals {
    private VertxInternals() {}

    static ChannelHandlerContext channelContext(NetSocket socket) {
        return (ChannelHandlerContext)
                call(socket, "net.impl", "internal.net", "NetSocketInternal", "channelHandlerContext");
    }

    /** The context itself, or the one that it duplicates for the span of a request. */
    static Context unwrap(Context context) {
        return (Context) call(context, "impl", "internal", "ContextInternal", "unwrap");
    }

    static Context newEventLoopContext(Vertx vertx) {
        return (Context) call(vertx, "impl", "internal", "VertxInternal", "createEventLoopContext");
    }

    private static Object call(Object target, String packageIn4, String packageIn5, String type, String method) {
        try {
            Class<?> declaring;
            try {
                declaring = load(packageIn4, type);
            } catch (ClassNotFoundException e) {
                declaring = load(packageIn5, type);
            }
            return requireNonNull(declaring.getMethod(method).invoke(target));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The client needs Vert.x 4.5 or 5: cannot call " + type + "." + method, e);
        }
    }

    private static Class<?> load(String subpackage, String type) throws ClassNotFoundException {
        return Class.forName("io.vertx.core." + subpackage + "." + type, false, Vertx.class.getClassLoader());
    }
}
