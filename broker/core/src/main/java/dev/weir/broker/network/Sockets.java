package dev.weir.broker.network;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.metrics.LatencyHistogram;
import dev.weir.broker.metrics.Metric;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.MemoryBudget;
import dev.weir.broker.runtime.VertxPlatform;
import dev.weir.protocol.ApiKey;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelConfig;
import io.netty.channel.epoll.EpollMode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.IntStream;

/** Sets up the broker's sockets, incoming and outgoing, and holds the memory budgets that they share. */
public final class Sockets implements MetricSource, AutoCloseable {
    private static final Metric REQUESTS = Metric.histogram(
            "weir_request_seconds", "Time from reading a request to writing its answer, waits included.", "api");
    private static final Metric RECEIVED =
            Metric.counter("weir_network_received_bytes_total", "Bytes read from clients and other brokers.");
    private static final Metric SENT =
            Metric.counter("weir_network_sent_bytes_total", "Bytes written to clients and other brokers.");
    private static final Metric LOOPS =
            Metric.gauge("weir_event_loops", "Threads that serve connections and partitions.", "transport");
    private static final Metric MEMORY = Metric.gauge(
            "weir_network_buffer_bytes", "Memory held by unfinished requests and unsent answers.", "direction");

    private final VertxPlatform platform;
    private final BrokerConfig config;
    private final MemoryBudget requests;
    private final MemoryBudget answers;
    /** The control loop's first, then the others by index. */
    private final List<LoopSockets> homes;

    public Sockets(VertxPlatform platform, BrokerConfig config) {
        this.platform = platform;
        this.config = config;
        this.requests = new MemoryBudget(config.get(BrokerSettings.QUEUED_MAX_REQUEST_BYTES));
        this.answers = new MemoryBudget(config.get(BrokerSettings.QUEUED_MAX_REQUEST_BYTES));
        this.homes = IntStream.range(-1, platform.loops().size())
                .mapToObj(index -> new LoopSockets(platform.loop(index), platform.clock(), platform.allocator()))
                .toList();
    }

    /** The memory of answers that clients have not read yet. */
    public MemoryBudget answers() {
        return answers;
    }

    /** Connects from a loop, and completes there. The channel reads once it has a protocol and is resumed. */
    public Future<FramedChannel> connect(String host, int port, Loop loop, int timeoutMs) {
        LoopSockets home = home(loop);
        ChannelFactory<Channel> newChannel = () -> levelTriggered(
                platform.vertx().transport().channelFactory(false).newChannel());
        ChannelFuture connected = new Bootstrap()
                .group(home.loop().eventLoop())
                .channelFactory(newChannel)
                .resolver(platform.vertx().nettyAddressResolverGroup())
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, timeoutMs)
                .option(ChannelOption.AUTO_READ, false)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(InetSocketAddress.createUnresolved(host, port));
        Promise<FramedChannel> result = Promise.promise();
        connected.addListener(_ -> {
            if (connected.isSuccess()) {
                result.complete(frame(connected.channel(), home));
            } else {
                result.fail(connected.cause());
            }
        });
        return loop.receive(result.future());
    }

    /** Moves a channel to another loop while nothing is in flight either way, and then runs the task there. */
    public void move(FramedChannel channel, Loop loop, Runnable then) {
        channel.moveTo(home(loop), then);
    }

    @Override
    public Future<?> collect(MetricSink sink) {
        for (ApiKey key : ApiKey.values()) {
            LatencyHistogram total = new LatencyHistogram();
            homes.forEach(home -> total.addAll(home.latency(key)));
            if (total.count() > 0) {
                sink.histogram(REQUESTS, total, key.title());
            }
        }
        sink.value(LOOPS, platform.loops().size(), platform.vertx().isNativeTransportEnabled() ? "native" : "nio");
        sink.value(RECEIVED, (double)
                homes.stream().mapToLong(LoopSockets::receivedBytes).sum());
        sink.value(
                SENT, (double) homes.stream().mapToLong(LoopSockets::sentBytes).sum());
        sink.value(MEMORY, (double) requests.usedBytes(), "in");
        sink.value(MEMORY, (double) answers.usedBytes(), "out");
        return Future.succeededFuture();
    }

    /** Call it once the loops have ended. */
    @Override
    public void close() {
        homes.forEach(home -> home.readBuffer().close());
    }

    LoopSockets home(Loop loop) {
        return homes.get(loop.index() + 1);
    }

    FramedChannel frame(Channel channel, LoopSockets home) {
        ChannelConfig options = channel.config();
        options.setAllocator(platform.allocator());
        options.setOption(ChannelOption.TCP_NODELAY, true);
        options.setOption(ChannelOption.SO_KEEPALIVE, true);
        sizeKernelBuffer(options, ChannelOption.SO_SNDBUF, config.get(BrokerSettings.SOCKET_SEND_BUFFER_BYTES));
        sizeKernelBuffer(options, ChannelOption.SO_RCVBUF, config.get(BrokerSettings.SOCKET_RECEIVE_BUFFER_BYTES));
        FramedChannel framed = new FramedChannel(
                channel, home, requests, answers, config.get(BrokerSettings.SOCKET_REQUEST_MAX_BYTES));
        channel.pipeline().addLast(framed);
        return framed;
    }

    /** Edge-triggered epoll, Netty's default, costs one more read call in every round. Call it before registering. */
    static Channel levelTriggered(Channel channel) {
        if (channel.config() instanceof EpollChannelConfig epoll) {
            epoll.setEpollMode(EpollMode.LEVEL_TRIGGERED);
        }
        return channel;
    }

    private static void sizeKernelBuffer(ChannelConfig options, ChannelOption<Integer> buffer, int bytes) {
        if (bytes > 0) {
            options.setOption(buffer, bytes);
        }
    }
}
