package dev.weir.client.consumer;

import dev.weir.client.ClosedException;
import dev.weir.client.RefusedException;
import dev.weir.client.internal.Loop;
import dev.weir.protocol.ApiException;
import io.vertx.core.Handler;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Tells the user what went wrong in the background. It belongs to the consumer's loop. */
final class Failures {
    private final Loop loop;
    private @Nullable Handler<Throwable> handler;

    Failures(Loop loop) {
        this.loop = loop;
    }

    void handler(@Nullable Handler<Throwable> next) {
        handler = next;
    }

    /** Leaves the partition where it is, until the user restarts it. */
    void stop(Feed feed, Throwable cause) {
        feed.stopped = true;
        feed.dropFetched();
        Throwable typed = cause instanceof ApiException bad
                ? new RefusedException(bad.errorCode(), "Its data", bad.getMessage())
                : cause;
        report(new PartitionException(feed.id, feed.position(), false, typed));
    }

    /** Later, so that the handler may call the consumer without finding it in the middle of something. */
    void report(Throwable failure) {
        if (!(failure instanceof ClosedException)) {
            loop.later(() -> Objects.<Handler<Throwable>>requireNonNullElse(handler, loop::report)
                    .handle(failure));
        }
    }
}
