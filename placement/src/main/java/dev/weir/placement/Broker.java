package dev.weir.placement;

import org.jspecify.annotations.Nullable;

/**
 * A broker, as far as placement cares.
 *
 * @param rack null if it shares its fate with no other broker
 * @param freeBytes how much more it may be given, after any reserve that the caller wants kept
 */
public record Broker(int id, @Nullable String rack, State state, long freeBytes) {
    /** The {@link #freeBytes} of a broker whose disk sets no limit, or is not known. */
    public static final long UNLIMITED = Long.MAX_VALUE;

    public enum State {
        /** Takes replicas and leaderships. */
        OPEN,
        /** Keeps what it has. It takes a new partition's replica only when too few brokers are open. */
        DOWN,
        /** Keeps what it has, and takes nothing. */
        CORDONED,
        /** Takes nothing, and every plan moves its replicas away. */
        DRAINING
    }

    public Broker(int id, @Nullable String rack, State state) {
        this(id, rack, state, UNLIMITED);
    }
}
