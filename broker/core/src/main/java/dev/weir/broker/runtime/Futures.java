package dev.weir.broker.runtime;

import io.vertx.core.Future;
import java.util.concurrent.CompletionException;

/** Waiting, for the threads that start and stop a broker. Loops and workers never wait. */
public final class Futures {
    private Futures() {}

    /** The future's value, or its failure thrown as it is. */
    public static <T> T join(Future<T> future) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
