package dev.weir.broker.network;

import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.NettyLoop;
import dev.weir.protocol.ApiKey;
import io.netty.buffer.ByteBufAllocator;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** What the sockets of one loop share. That loop alone writes to it; a scrape reads the counts. */
final class LoopSockets {
    private final NettyLoop loop;
    private final Clock clock;
    private final ReadBuffer readBuffer;
    private final Map<ApiKey, LatencyHistogram> latencies = new EnumMap<>(ApiKey.class);
    private final AtomicLong receivedBytes = new AtomicLong();
    private final AtomicLong sentBytes = new AtomicLong();

    LoopSockets(NettyLoop loop, Clock clock, ByteBufAllocator allocator) {
        this.loop = loop;
        this.clock = clock;
        this.readBuffer = new ReadBuffer(allocator);
        for (ApiKey key : ApiKey.values()) {
            latencies.put(key, new LatencyHistogram());
        }
    }

    NettyLoop loop() {
        return loop;
    }

    Clock clock() {
        return clock;
    }

    ReadBuffer readBuffer() {
        return readBuffer;
    }

    LatencyHistogram latency(ApiKey key) {
        return Objects.requireNonNull(latencies.get(key));
    }

    void countReceived(long bytes) {
        receivedBytes.setOpaque(receivedBytes.getPlain() + bytes);
    }

    void countSent(long bytes) {
        sentBytes.setOpaque(sentBytes.getPlain() + bytes);
    }

    long receivedBytes() {
        return receivedBytes.get();
    }

    long sentBytes() {
        return sentBytes.get();
    }
}
