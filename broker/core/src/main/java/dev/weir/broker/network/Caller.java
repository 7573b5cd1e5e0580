package dev.weir.broker.network;

import dev.weir.broker.runtime.Loop;

/** Who sent a request, and how. */
public interface Caller {
    short version();

    /** Empty if the client gave none. */
    String clientId();

    /** The client's IP address. */
    String address();

    /** The name of the listener that it came through. */
    String listener();

    /** The connection's loop, on which handlers are called. */
    Loop loop();

    /**
     * Names what runs, on that loop, if the client leaves before its answer is ready, or its later requests have waited
     * too long. The answer is still owed.
     */
    default void onHangUp(Runnable giveUp) {}
}
