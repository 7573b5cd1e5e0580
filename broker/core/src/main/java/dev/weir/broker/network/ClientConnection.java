package dev.weir.broker.network;

import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.MalformedMessageException;
import dev.weir.protocol.MessageWriter;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.RequestHeader;
import io.netty.buffer.ByteBuf;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka client's connection, owned by one loop. Requests start in the order sent and are answered in that order.
 * Those of a pipelined API overlap; any other runs alone, so that it sees the effects of all before it, as in Kafka.
 */
final class ClientConnection implements FramedChannel.Protocol {
    private static final int MAX_IN_PROGRESS = 512;
    private static final int MAX_UNSENT_BYTES = 1 << 20;
    private static final long MAX_FRAME_STALL_MS = 30_000;
    private static final long OVER_LIMIT_GRACE_MS = 1_000;

    private final FramedChannel channel;
    private final LoopSockets home;
    private final Listeners owner;
    private final String listener;
    private final String address;
    private final boolean overLimit;
    private final ArrayDeque<Exchange> inProgress = new ArrayDeque<>();

    private Loop.@Nullable Timer idleCheck;
    private boolean sawRequest;
    private boolean awaitingAdmission;
    private boolean closed;
    /** Why the connection closes, once the answers that it still owes are written. */
    private @Nullable Throwable fault;
    /** Set when a request fails: later answers would be taken for that request's. */
    private boolean muted;

    private long answeredNanos;
    /** How many idle checks in a row have found the same request past the memory budget. */
    private int overdrawnChecks;

    ClientConnection(FramedChannel channel, LoopSockets home, Listeners owner, String listener, boolean overLimit) {
        this.channel = channel;
        this.home = home;
        this.owner = owner;
        this.listener = listener;
        this.overLimit = overLimit;
        this.address = channel.remoteAddress();
        this.answeredNanos = channel.progressNanos();
        scheduleIdleCheck();
    }

    String address() {
        return address;
    }

    String listener() {
        return listener;
    }

    Loop loop() {
        return home.loop();
    }

    @Override
    public boolean onFrame(ByteBuf frame) {
        if (frame.readableBytes() < 2 * Short.BYTES) {
            throw new BadRequestException("it sent a request of " + frame.readableBytes() + " bytes");
        }
        short apiKey = frame.getShort(0);
        if (!sawRequest && apiKey == owner.takeover().marker()) {
            onClosed();
            owner.takeover().adopt(channel, frame.skipBytes(Short.BYTES));
            return true;
        }
        if (overLimit) {
            throw owner.tooManyConnections();
        }
        sawRequest = true;
        overdrawnChecks = 0;
        Route route = owner.router().route(apiKey);
        if (route == null) {
            throw new BadRequestException("it asked for API " + apiKey + ", which Weir does not have");
        }
        if (!mayStart(route)) {
            return false;
        }
        start(route, frame);
        return true;
    }

    void onCompleted(Exchange exchange) {
        if (exchange.equals(inProgress.peekFirst())) {
            channel.flushSoon();
        }
    }

    @Override
    public void beforeFlush() {
        answeredNanos = home.clock().monotonicNanos();
        for (Exchange first = inProgress.peekFirst(); first != null; first = inProgress.peekFirst()) {
            AsyncResult<? extends Response> outcome = first.outcome();
            if (outcome == null) {
                return;
            }
            inProgress.removeFirst();
            home.latency(first.key()).record(answeredNanos - first.receivedNanos());
            answer(first, outcome);
        }
        if (fault != null) {
            channel.closeWhenSent();
        }
    }

    @Override
    public void onError(Throwable cause) {
        if (fault == null) {
            fault = cause;
            owner.reportClosing(address, cause);
            inProgress.forEach(Exchange::hangUp);
        }
        channel.flushSoon();
    }

    @Override
    public void onClosed() {
        closed = true;
        if (idleCheck != null) {
            idleCheck.cancel();
            idleCheck = null;
            owner.onClientGone();
        }
        inProgress.forEach(Exchange::hangUp);
    }

    private boolean mayStart(Route route) {
        Exchange last = inProgress.peekLast();
        if (last != null && !(route.pipelined() && last.key() == route.key() && inProgress.size() < MAX_IN_PROGRESS)) {
            return false;
        }
        if (fault != null || awaitingAdmission || channel.unsentBytes() > MAX_UNSENT_BYTES) {
            return false;
        }
        if (!route.admission().hasRoom()) {
            awaitingAdmission = true;
            route.admission().whenRoom(() -> loop().execute(this::admit));
        }
        return !awaitingAdmission;
    }

    private void admit() {
        awaitingAdmission = false;
        channel.resume();
    }

    private void start(Route route, ByteBuf frame) {
        ApiKey key = route.key();
        short version = frame.getShort(Short.BYTES);
        if (!key.supports(version) && key != ApiKey.API_VERSIONS) {
            throw new BadRequestException("it sent " + key + " version " + version + ", and Weir has versions "
                    + key.lowestVersion() + " to " + key.highestVersion());
        }
        RequestHeader header = RequestHeader.read(frame, key.requestHeaderVersion(key.supports(version) ? version : 0));
        Exchange exchange = new Exchange(this, key, header, channel.readNanos());
        Future<? extends Response> answer;
        try {
            answer = route.start(frame, exchange);
        } catch (MalformedMessageException e) {
            throw new BadRequestException("its " + key + " request was malformed: " + e.getMessage());
        }
        inProgress.addLast(exchange);
        answer.onComplete(exchange::complete);
        if (closed) {
            exchange.hangUp();
        }
    }

    private void answer(Exchange exchange, AsyncResult<? extends Response> outcome) {
        if (outcome.failed()) {
            mute(outcome.cause());
        } else if (outcome.result() != null && !muted) {
            MessageWriter out = channel.out();
            try {
                exchange.write(outcome.result(), out);
            } catch (RuntimeException e) {
                out.abortFrame();
                mute(e);
            }
        }
    }

    private void mute(Throwable cause) {
        onError(cause);
        channel.closeWhenSent();
        muted = true;
    }

    private void scheduleIdleCheck() {
        idleCheck = overLimit
                ? loop().schedule(OVER_LIMIT_GRACE_MS, () -> drop(owner.tooManyConnections()))
                : loop().schedule(maxStallMs() / 2 + 1, this::closeIfIdle);
    }

    private void drop(BadRequestException reason) {
        owner.reportClosing(address, reason);
        channel.close();
    }

    private long maxStallMs() {
        return Math.min(owner.maxIdleMs(), MAX_FRAME_STALL_MS);
    }

    private void closeIfIdle() {
        long now = home.clock().monotonicNanos();
        long quietMs = Math.min(now - channel.progressNanos(), now - answeredNanos) / 1_000_000;
        boolean waitsForUs = !inProgress.isEmpty() || awaitingAdmission;
        overdrawnChecks = channel.awaitsRestOfFrame() && channel.overdraws() ? overdrawnChecks + 1 : 0;
        if (overdrawnChecks > 2) {
            drop(new BadRequestException("it sent a large request too slowly, while others waited for its memory"));
        } else if (!waitsForUs && channel.awaitsRestOfFrame() && quietMs >= MAX_FRAME_STALL_MS) {
            drop(new BadRequestException("it sent part of a request and then nothing"));
        } else if (!waitsForUs && quietMs >= owner.maxIdleMs()) {
            channel.close();
        } else {
            if (channel.holdsInput() && quietMs >= maxStallMs()) {
                // A long poll may ask to wait for weeks, and what was sent behind it holds memory that others need.
                inProgress.forEach(Exchange::hangUp);
            }
            scheduleIdleCheck();
        }
    }
}
