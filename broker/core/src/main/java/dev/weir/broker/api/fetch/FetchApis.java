package dev.weir.broker.api.fetch;

import dev.weir.broker.api.ApiRegistry;
import dev.weir.broker.api.PartitionFinder;
import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.message.FetchRequest;
import dev.weir.protocol.message.ListOffsetsRequest;
import dev.weir.protocol.message.OffsetForLeaderEpochRequest;
import io.vertx.core.Future;

/** Registers the APIs that read a log. */
public final class FetchApis {
    private static final Metric SESSIONS = Metric.gauge("weir_fetch_sessions", "Incremental fetch sessions.");

    private FetchApis() {}

    /** Fetches share {@code answerMemory} with the answers that wait for clients to read them. */
    public static MetricSource register(
            ApiRegistry apis,
            Platform platform,
            BrokerConfig config,
            PartitionFinder finder,
            MemoryBudget answerMemory) {
        FetchSessions sessions = new FetchSessions(
                config.get(BrokerSettings.MAX_INCREMENTAL_FETCH_SESSION_CACHE_SLOTS),
                platform.clock(),
                platform.random());
        apis.register(
                ApiKey.FETCH,
                FetchRequest.class,
                new FetchHandler(finder, sessions, answerMemory, config.get(BrokerSettings.FETCH_MAX_BYTES)));
        apis.register(ApiKey.LIST_OFFSETS, ListOffsetsRequest.class, new ListOffsetsHandler(finder));
        apis.register(ApiKey.OFFSET_FOR_LEADER_EPOCH, OffsetForLeaderEpochRequest.class, new EpochEndHandler(finder));
        return sink -> {
            sink.value(SESSIONS, sessions.size());
            return Future.succeededFuture();
        };
    }
}
