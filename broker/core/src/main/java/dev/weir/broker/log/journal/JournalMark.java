package dev.weir.broker.log.journal;

/** A place in the journal, and the frame that belongs there. */
public record JournalMark(long runId, long sequence, int file, long position) {}
