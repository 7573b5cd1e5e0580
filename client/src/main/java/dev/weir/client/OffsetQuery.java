package dev.weir.client;

import java.time.Instant;

/** A place in a partition that its leader can turn into an offset. */
public record OffsetQuery(long timestamp) {
    /** The oldest record that is still kept. */
    public static final OffsetQuery EARLIEST = new OffsetQuery(-2);

    /** Just past the newest record that can be read. */
    public static final OffsetQuery LATEST = new OffsetQuery(-1);

    /** The first record of that time or later, or {@link #LATEST} if there is none. */
    public static OffsetQuery since(Instant time) {
        return new OffsetQuery(Math.max(0, time.toEpochMilli()));
    }
}
