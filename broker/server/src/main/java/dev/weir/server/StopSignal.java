package dev.weir.server;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Takes over the signals that ask a process to end. A shutdown hook would not do: it races with the hooks that close
 * the log and the HTTP server, and the exit code would be 143 however well the broker stopped.
 */
final class StopSignal {
    /** Set in a process whose standard input is a pipe from its parent, and which must not outlive that parent. */
    static final String WITH_PARENT = "weir.stop.with.parent";

    private StopSignal() {}

    /** Completes at the first signal. Later ones change nothing, so nothing but SIGKILL cuts a clean stop short. */
    static CompletableFuture<Void> listen() {
        CompletableFuture<Void> received = new CompletableFuture<>();
        try {
            // The JDK supports sun.misc.Signal, but naming it draws a compiler warning that cannot be suppressed.
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler = Proxy.newProxyInstance(
                    StopSignal.class.getClassLoader(),
                    new Class<?>[] {handlerType},
                    (_, _, _) -> received.complete(null));
            for (String name : List.of("TERM", "INT", "HUP")) {
                signal.getMethod("handle", signal, handlerType)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JVM does not let the broker handle signals", e);
        }
        if (Boolean.getBoolean(WITH_PARENT)) {
            Thread.ofPlatform().name("weir-parent").daemon().start(() -> awaitParentsEnd(received));
        }
        return received;
    }

    /** A parent that is killed sends no signal, but the system closes its end of the pipe. */
    private static void awaitParentsEnd(CompletableFuture<Void> received) {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException _) {
            // A broken pipe says the same as a closed one.
        }
        received.complete(null);
    }
}
