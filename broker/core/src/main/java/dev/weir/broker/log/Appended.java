package dev.weir.broker.log;

/**
 * Where a batch is in the log. For a repeated batch, where the original is.
 *
 * @param endOffset the offset after its last record
 * @param timestamp its largest timestamp, as stored
 */
public record Appended(long baseOffset, long endOffset, long timestamp) {}
