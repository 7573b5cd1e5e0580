package dev.weir.client.admin;

/** A group's committed offset in a partition, and that partition's end. */
public record Lag(long committedOffset, long endOffset) {
    public long records() {
        return Math.max(0, endOffset - committedOffset);
    }
}
