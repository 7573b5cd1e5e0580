package dev.weir.broker.peer;

import dev.weir.broker.runtime.Loop;
import dev.weir.protocol.Message;
import io.netty.buffer.ByteBuf;

/**
 * An ordered, two-way stream of messages to one run of another broker, owned by one loop. Messages sent during a round
 * of that loop leave together at its end.
 */
public interface PeerLink {
    int brokerId();

    long incarnation();

    /** The version of the peer messages that both ends speak. */
    short version();

    Loop loop();

    /**
     * Sends a message, or drops it if the link is closed. The link queues without limit, so the sender bounds what it
     * has in flight. It takes over any records in the message, and releases them.
     */
    void send(int type, Message message);

    /** Ends the link. The listener still gets {@link Listener#onClosed}, in a later task. */
    void close();

    /** Called on the link's loop. */
    interface Listener {
        /** The body is valid until this returns. Refusing it as malformed or illegal closes the link. */
        void onMessage(int type, ByteBuf body);

        /** The last call. Messages may have been lost in either direction. */
        void onClosed();
    }
}
