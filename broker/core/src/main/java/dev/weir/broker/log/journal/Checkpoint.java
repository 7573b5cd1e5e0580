package dev.weir.broker.log.journal;

/**
 * A moment up to which the segments and the snapshot hold everything. Each loop chooses its own moment, a little after
 * {@code replayFrom}, and tells its later frames apart by giving them this checkpoint's number.
 *
 * @param last whether the run ended with it, so that there is nothing to replay
 */
public record Checkpoint(long number, JournalMark replayFrom, boolean last) {}
