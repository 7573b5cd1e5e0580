package dev.weir.broker.peer;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.runtime.Loop;
import io.vertx.core.Future;
import java.util.function.Function;

/** Opens and accepts links, on which each end has proved that it knows the cluster's secret. */
public interface PeerTransport {
    /** As the remote loop of a link: the other broker's control loop. */
    int CONTROL_LOOP = -1;

    enum Service {
        CONTROL,
        REPLICATION
    }

    /**
     * Opens a link from one of our loops to one of the other broker's, and completes on ours, within a bounded time.
     * Fails with {@link RefusedException} if that run of the broker is provably not at its address.
     *
     * @param listener makes the link's listener, before the result completes
     */
    Future<PeerLink> connect(
            BrokerInfo broker,
            Service service,
            Loop loop,
            int remoteLoop,
            Function<PeerLink, PeerLink.Listener> listener);

    /** Accepts links for a service. The acceptor is called on the loop that the other end asked for. */
    void serve(Service service, Function<PeerLink, PeerLink.Listener> acceptor);

    /** Nothing listens at the address, or another broker or run does. Silence is not a refusal. */
    final class RefusedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        public RefusedException(String message) {
            super(message, null, false, false);
        }
    }
}
