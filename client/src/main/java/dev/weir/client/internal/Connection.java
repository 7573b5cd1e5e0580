package dev.weir.client.internal;

import static java.util.Objects.requireNonNull;

import dev.weir.client.Address;
import dev.weir.client.ClientMetrics;
import dev.weir.client.ClientOptions;
import dev.weir.client.RefusedException;
import dev.weir.client.UnreachableException;
import dev.weir.client.WeirException;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.MalformedMessageException;
import dev.weir.protocol.MessageWriter;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.ApiVersionsRequest;
import dev.weir.protocol.message.ApiVersionsResponse;
import dev.weir.protocol.message.RequestHeader;
import dev.weir.protocol.message.ResponseHeader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A pipelined connection to one broker. Requests wait until it is open, leave in the order given, and share one write
 * call for each round of the loop. It never reopens: any failure fails all that is on it. It belongs to its loop.
 */
public final class Connection {
    private static final class Exchange {
        final Request request;
        final long timeoutMs;
        final boolean answered;
        final Promise<Response> result = Promise.promise();
        int correlationId;
        short version;
        long sentNanos;

        Exchange(Request request, long timeoutMs, boolean answered) {
            this.request = request;
            this.timeoutMs = timeoutMs;
            this.answered = answered;
        }
    }

    private final Loop loop;
    private final Address address;
    private final String clientId;
    private final ClientMetrics metrics;
    private final MessageWriter writer = new MessageWriter(Memory.POOL);
    private final Queue<Exchange> unsent = new ArrayDeque<>();
    private final Queue<Exchange> inFlight = new ArrayDeque<>();
    private final Promise<Connection> opened = Promise.promise();
    private final Alarm flusher;
    private final Alarm watchdog;
    private @Nullable Channel channel;
    private @Nullable Versions versions;
    private @Nullable WeirException failure;
    private int nextCorrelationId;
    /** When the oldest request in flight became the oldest. A broker works on one at a time. */
    private long waitingSinceMs;

    Connection(Loop loop, NetClient network, Address address, ClientOptions<?> options) {
        this.loop = loop;
        this.address = address;
        this.clientId = options.get(ClientOptions.CLIENT_ID);
        this.metrics = options.getMetrics();
        this.flusher = new Alarm(loop, this::flush);
        this.watchdog = new Alarm(loop, this::checkSilence);
        int timeoutMs = options.get(ClientOptions.CONNECT_TIMEOUT_MS);
        // Later, so that even an immediate failure finds the first request waiting.
        loop.later(() -> Loop.attempt(() -> network.connect(address.port(), address.host()))
                .onSuccess(socket -> shakeHands(socket, timeoutMs))
                .onFailure(this::lose));
    }

    /**
     * Records in the request must last until the future completes. Records in the answer last only while the future's
     * handlers run, unless they retain them.
     */
    public <R extends Response> Future<R> send(Request request, Class<R> answer, long timeoutMs) {
        return submit(new Exchange(request, timeoutMs, true)).map(answer::cast);
    }

    /** For a request that gets no answer, on a connection that carries no others. Succeeds once the socket has it. */
    public Future<Void> sendOneWay(Request request, long timeoutMs) {
        return submit(new Exchange(request, timeoutMs, false)).mapEmpty();
    }

    Future<Connection> opened() {
        return opened.future();
    }

    boolean isClosed() {
        return failure != null;
    }

    public void close(WeirException reason) {
        if (failure != null) {
            return;
        }
        failure = reason;
        flusher.stop();
        watchdog.stop();
        writer.discard();
        if (channel != null) {
            channel.close().addListener(closed -> metrics.connectionClosed());
        }
        opened.tryFail(reason);
        for (Queue<Exchange> queue : List.of(inFlight, unsent)) {
            while (!queue.isEmpty()) {
                queue.remove().result.fail(reason);
            }
        }
    }

    private void shakeHands(NetSocket socket, int timeoutMs) {
        if (failure != null) {
            socket.close();
            return;
        }
        ChannelHandlerContext vertxHandler = VertxInternals.channelContext(socket);
        channel = vertxHandler.channel();
        metrics.connectionOpened();
        // Netty calls the decoder on our thread, but outside our context.
        var decoder =
                new FrameDecoder(frame -> loop.later(() -> onFrame(frame)), cause -> loop.later(() -> lose(cause)));
        channel.pipeline().addBefore(vertxHandler.name(), "weir", decoder);

        var request = new ApiVersionsRequest().clientSoftwareName("weir").clientSoftwareVersion("0.1");
        Exchange handshake = new Exchange(request, timeoutMs, true);
        handshake.result.future().onSuccess(answer -> onVersions((ApiVersionsResponse) answer));
        write(handshake);
    }

    private void onVersions(ApiVersionsResponse answer) {
        if (answer.errorCode != 0) {
            close(new RefusedException(ErrorCode.forCode(answer.errorCode), "The broker at " + address));
            return;
        }
        versions = new Versions(answer);
        while (!unsent.isEmpty()) {
            write(unsent.remove());
        }
        opened.tryComplete(this);
    }

    private Future<Response> submit(Exchange exchange) {
        if (failure != null) {
            return Future.failedFuture(failure);
        }
        if (versions == null || !unsent.isEmpty()) {
            unsent.add(exchange);
        } else {
            write(exchange);
        }
        return exchange.result.future();
    }

    private void write(Exchange exchange) {
        ApiKey api = exchange.request.apiKey();
        writer.beginFrame();
        try {
            exchange.version = versions == null ? Versions.HANDSHAKE : versions.of(api);
            exchange.correlationId = nextCorrelationId++;
            new RequestHeader()
                    .requestApiKey(api.id())
                    .requestApiVersion(exchange.version)
                    .correlationId(exchange.correlationId)
                    .clientId(clientId)
                    .write(writer, api.requestHeaderVersion(exchange.version));
            exchange.request.write(writer, exchange.version);
        } catch (RuntimeException e) {
            writer.abortFrame();
            loop.later(() -> exchange.result.fail(e));
            return;
        }
        writer.endFrame();
        exchange.sentNanos = System.nanoTime();
        inFlight.add(exchange);
        if (inFlight.size() == 1) {
            watchOldest();
        }
        flusher.ringSoon();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A void promise passes a failed write on to the decoder.
    private void flush() {
        Channel socket = requireNonNull(channel);
        writer.drainTo(part -> socket.write(part, socket.voidPromise()), records -> {
            throw new IllegalArgumentException("A client sends only records that are in memory");
        });
        if (inFlight.isEmpty() || inFlight.element().answered) {
            socket.flush();
            return;
        }
        int nextId = nextCorrelationId;
        socket.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> {
            if (written.isSuccess()) {
                loop.later(() -> onWrittenBefore(nextId));
            }
        });
    }

    private void onWrittenBefore(int correlationId) {
        while (!inFlight.isEmpty() && inFlight.element().correlationId - correlationId < 0) {
            takeOldest().result.complete();
        }
    }

    private void onFrame(ByteBuf frame) {
        try {
            Response answer = failure == null ? read(frame) : null;
            if (answer != null) {
                Exchange exchange = takeOldest();
                metrics.requestAnswered(exchange.request.apiKey(), System.nanoTime() - exchange.sentNanos);
                exchange.result.complete(answer);
            }
        } finally {
            frame.release();
        }
    }

    private @Nullable Response read(ByteBuf frame) {
        try {
            Exchange oldest = inFlight.peek();
            if (oldest == null || frame.getInt(frame.readerIndex()) != oldest.correlationId) {
                throw new MalformedMessageException("it answered a request that was not next");
            }
            ApiKey api = oldest.request.apiKey();
            ResponseHeader.read(frame, api.responseHeaderVersion(oldest.version));
            return api.readResponse(frame, oldest.version);
        } catch (MalformedMessageException e) {
            lose(e);
            return null;
        }
    }

    private Exchange takeOldest() {
        Exchange oldest = inFlight.remove();
        if (!inFlight.isEmpty()) {
            watchOldest();
        }
        return oldest;
    }

    private void watchOldest() {
        waitingSinceMs = Loop.nowMs();
        watchdog.ringBy(waitingSinceMs + inFlight.element().timeoutMs);
    }

    private void checkSilence() {
        Exchange oldest = inFlight.peek();
        if (oldest == null) {
            return;
        }
        if (Loop.nowMs() - waitingSinceMs < oldest.timeoutMs) {
            watchdog.ringBy(waitingSinceMs + oldest.timeoutMs);
        } else {
            lose(new IOException(
                    "no answer to " + oldest.request.apiKey().title() + " in " + oldest.timeoutMs + " ms"));
        }
    }

    private void lose(Throwable cause) {
        // Netty adds the address to the system's message, and keeps the original as the cause.
        Throwable reason = Objects.requireNonNullElse(cause.getCause(), cause);
        String why = Objects.requireNonNullElse(reason.getMessage(), reason.toString());
        close(new UnreachableException("Cannot reach " + address + ": " + why, cause));
    }
}
