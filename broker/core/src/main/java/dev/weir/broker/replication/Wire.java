package dev.weir.broker.replication;

import dev.weir.broker.peer.PeerLink;

/** The numbers of the replication stream. Its messages are described in their schemas. */
final class Wire {
    static final int SUBSCRIBE = 0;
    static final int PROGRESS = 1;
    static final int DELIVERY = 2;
    static final int HEARTBEAT = 3;
    static final int ALLOWANCE = 4;
    static final int WATERMARKS = 5;

    /** Why a subscription ends: nothing more will come under it. */
    static final byte OVER = 0;

    /** Why a subscription ends: the follower holds records that the leader does not. */
    static final byte DIVERGED = 1;

    /** Why a subscription ends: nothing that the follower holds is of use. */
    static final byte RESTART = 2;

    /** The records that may be on their way over one link. One batch may go beyond it. */
    static final int WINDOW_BYTES = 4 << 20;

    /** With more partitions than this, a message is split. */
    static final int MAX_ENTRIES = 4096;

    static final int HEARTBEAT_MS = 500;

    /** A link is given up after this many silent heartbeat periods. They are counted, so a pause of ours is none. */
    static final int MAX_SILENT_PERIODS = 10;

    private Wire() {}

    static IllegalArgumentException unexpected(int type, PeerLink link) {
        return new IllegalArgumentException(
                "Broker " + link.brokerId() + " sent a replication message of the unexpected type " + type);
    }
}
