package dev.weir.broker.network;

import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.MessageWriter;
import dev.weir.protocol.Response;
import dev.weir.protocol.message.RequestHeader;
import dev.weir.protocol.message.ResponseHeader;
import io.vertx.core.AsyncResult;
import org.jspecify.annotations.Nullable;

/** One request, from its start until its answer is written. It belongs to the connection's loop. */
final class Exchange implements Caller {
    private final ClientConnection connection;
    private final ApiKey key;
    private final RequestHeader header;
    private final long receivedNanos;
    private @Nullable AsyncResult<? extends Response> outcome;
    private @Nullable Runnable onHangUp;

    Exchange(ClientConnection connection, ApiKey key, RequestHeader header, long receivedNanos) {
        this.connection = connection;
        this.key = key;
        this.header = header;
        this.receivedNanos = receivedNanos;
    }

    ApiKey key() {
        return key;
    }

    long receivedNanos() {
        return receivedNanos;
    }

    @Nullable
    AsyncResult<? extends Response> outcome() {
        return outcome;
    }

    /** From any thread. */
    void complete(AsyncResult<? extends Response> result) {
        if (loop().isCurrent()) {
            outcome = result;
            connection.onCompleted(this);
        } else {
            loop().execute(() -> complete(result));
        }
    }

    void hangUp() {
        if (onHangUp != null && outcome == null) {
            onHangUp.run();
        }
    }

    void write(Response response, MessageWriter out) {
        // Only ApiVersions is answered in a version that we lack, and then in the layout that every client can read.
        short version = key.supports(version()) ? version() : 0;
        out.beginFrame();
        new ResponseHeader().correlationId(header.correlationId).write(out, key.responseHeaderVersion(version));
        response.write(out, version);
        out.endFrame();
    }

    @Override
    public short version() {
        return header.requestApiVersion;
    }

    @Override
    public String clientId() {
        return header.clientId == null ? "" : header.clientId;
    }

    @Override
    public String address() {
        return connection.address();
    }

    @Override
    public String listener() {
        return connection.listener();
    }

    @Override
    public Loop loop() {
        return connection.loop();
    }

    @Override
    public void onHangUp(Runnable giveUp) {
        onHangUp = giveUp;
    }
}
