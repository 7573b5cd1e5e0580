package dev.weir.broker.log;

/** A leader epoch, and the offset after its last record. */
public record EpochEnd(int epoch, long endOffset) {
    public static final EpochEnd UNKNOWN = new EpochEnd(-1, -1);
}
