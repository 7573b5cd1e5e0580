package dev.weir.placement;

import java.util.Arrays;
import java.util.List;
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
        /** Takes nothing, and gives up its replicas of the partitions that a plan covers. */
        DRAINING
    }

    public Broker(int id, @Nullable String rack, State state) {
        this(id, rack, state, UNLIMITED);
    }

    /** The ids of the brokers at these places in the list. */
    static List<Integer> ids(List<Broker> brokers, int[] places) {
        return Arrays.stream(places).mapToObj(place -> brokers.get(place).id()).toList();
    }
}
