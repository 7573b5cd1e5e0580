package dev.weir.broker.replication;

import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The requests to delete records that wait for a leader's followers. It belongs to the partition's loop. */
final class StartOffsetWaits {
    private static final long TIMEOUT_MS = 30_000;

    private record Wait(long offset, Promise<Long> result, Loop.Timer timeout) {}

    private final Loop loop;
    private List<Wait> waits = List.of();

    StartOffsetWaits(Loop loop) {
        this.loop = loop;
    }

    boolean isEmpty() {
        return waits.isEmpty();
    }

    Future<Long> add(long offset) {
        Promise<Long> result = Promise.promise();
        Loop.Timer timeout = loop.schedule(
                TIMEOUT_MS,
                () -> take(wait -> wait.result().equals(result))
                        .forEach(wait -> result.fail(new ApiException(
                                ErrorCode.REQUEST_TIMED_OUT, "A live replica has not yet deleted the records."))));
        if (waits.isEmpty()) {
            waits = new ArrayList<>();
        }
        waits.add(new Wait(offset, result, timeout));
        return result.future();
    }

    void succeedUpTo(long lowestStartOffset) {
        take(wait -> wait.offset() <= lowestStartOffset)
                .forEach(wait -> wait.result().complete(lowestStartOffset));
    }

    void failAll(ErrorCode error) {
        take(wait -> true).forEach(wait -> wait.result().fail(new ApiException(error)));
    }

    private List<Wait> take(Predicate<Wait> settled) {
        List<Wait> taken = waits.stream().filter(settled).toList();
        if (!taken.isEmpty()) {
            waits.removeIf(settled);
            taken.forEach(wait -> wait.timeout().cancel());
        }
        return taken;
    }
}
