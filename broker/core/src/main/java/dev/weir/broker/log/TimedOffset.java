package dev.weir.broker.log;

/** A record found by its timestamp. */
public record TimedOffset(long offset, long timestamp, int leaderEpoch) {
    public static final TimedOffset NONE = new TimedOffset(-1, -1, -1);
}
