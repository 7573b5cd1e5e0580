package dev.weir.broker.controller;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.peer.PeerTransport;
import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A standing link to one run of another broker. When that process dies the link closes and the next attempt is refused,
 * which tells of its death in milliseconds. It belongs to the control loop.
 */
final class Peer {
    private static final Logger LOG = Logger.getLogger(Peer.class);

    private static final long MAX_REDIAL_MS = 1_000;

    private final BrokerInfo broker;
    private final PeerTransport transport;
    private final Loop loop;
    private final ControlLink.Answerer answerer;
    private final Runnable onRefused;
    private final Backoff backoff = new Backoff(MAX_REDIAL_MS);
    private @Nullable ControlLink link;
    private @Nullable Promise<ControlLink> dialling;
    private Loop.@Nullable Timer redial;
    private boolean answeredBefore;
    private boolean closed;

    Peer(BrokerInfo broker, PeerTransport transport, Loop loop, ControlLink.Answerer answerer, Runnable onRefused) {
        this.broker = broker;
        this.transport = transport;
        this.loop = loop;
        this.answerer = answerer;
        this.onRefused = onRefused;
    }

    long incarnation() {
        return broker.incarnation();
    }

    boolean isLinked() {
        return link != null;
    }

    /** The link, after one attempt to open it if need be. */
    Future<ControlLink> link() {
        if (link != null) {
            return Future.succeededFuture(link);
        }
        if (dialling != null) {
            return dialling.future();
        }
        if (redial != null) {
            redial.cancel();
        }
        Promise<ControlLink> attempt = Promise.promise();
        dialling = attempt;
        transport
                .connect(broker, PeerTransport.Service.CONTROL, loop, PeerTransport.CONTROL_LOOP, opened -> {
                    link = new ControlLink(opened, answerer, _ -> onLinkClosed());
                    return link;
                })
                .onComplete(outcome -> onDialled(attempt, outcome.cause()));
        return attempt.future();
    }

    void close() {
        closed = true;
        if (link != null) {
            link.close();
        }
        if (dialling != null) {
            dialling.tryFail(unreachable(broker.id()));
        }
    }

    /** The failure which says that nothing was sent. */
    static ApiException unreachable(int brokerId) {
        return new ApiException(ErrorCode.BROKER_NOT_AVAILABLE, "Broker " + brokerId + " cannot be reached");
    }

    private void onDialled(Promise<ControlLink> attempt, @Nullable Throwable failure) {
        dialling = null;
        if (link != null) {
            answeredBefore = true;
            backoff.reset();
            if (closed) {
                link.close();
            } else {
                attempt.complete(link);
            }
            return;
        }
        LOG.debugf("No control link to broker %d: %s", broker.id(), failure);
        attempt.tryFail(unreachable(broker.id()));
        // An address that never answered may be wrong, or not yet listened on, so its refusal proves nothing.
        if (failure instanceof PeerTransport.RefusedException && answeredBefore && !closed) {
            onRefused.run();
        }
        dialLater();
    }

    private void onLinkClosed() {
        link = null;
        dialLater();
    }

    private void dialLater() {
        redial = loop.schedule(backoff.nextMs(), () -> {
            if (!closed) {
                link();
            }
        });
    }
}
