package dev.weir.broker.controller.admin;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * How much one request names. It is decided in one task of the loop that renews the controller's Lease, and each item's
 * answer can be a hundred times its size, so there is a limit.
 *
 * @param subjects topics and brokers
 */
public record Extent(int subjects, long partitions) {
    private static final int MAX_SUBJECTS = 10_000;
    private static final int MAX_PARTITIONS = 100_000;

    static Extent of(int subjects) {
        return new Extent(subjects, 0);
    }

    /** @param topics null if the request means all without naming any */
    static <T> Extent of(@Nullable List<T> topics, ToIntFunction<T> partitions) {
        List<T> named = Objects.requireNonNullElse(topics, List.of());
        return new Extent(
                named.size(), named.stream().mapToInt(partitions).asLongStream().sum());
    }

    /** A topic too wide for any shard is refused by itself before it is planned, so it spoils no other. */
    static int toPlan(int partitions) {
        return partitions > MAX_PARTITIONS ? 0 : Math.max(0, partitions);
    }

    /** Null if it is within the limits. The message is short, because every item repeats it. */
    public @Nullable ApiException refusal() {
        if (subjects > MAX_SUBJECTS) {
            return tooMany(MAX_SUBJECTS + " topics or brokers");
        }
        return partitions > MAX_PARTITIONS ? tooMany(MAX_PARTITIONS + " partitions") : null;
    }

    private static ApiException tooMany(String limit) {
        return new ApiException(ErrorCode.POLICY_VIOLATION, "Name at most " + limit + " at once");
    }
}
