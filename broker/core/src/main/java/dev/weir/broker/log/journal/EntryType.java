package dev.weir.broker.log.journal;

/** What a journal entry says about its replica. Ordinals are stored, so new types go at the end. */
public enum EntryType {
    /** The log has exactly this state, and nothing beyond it. Creation and truncation are both written so. */
    STATE,

    /** One record batch. */
    APPEND,

    /** One record batch that begins a segment. */
    APPEND_TO_NEW_SEGMENT,

    /** The start offset has moved, and the segments below some offset are gone. */
    START,

    DELETE;

    public boolean carriesBatch() {
        return this == APPEND || this == APPEND_TO_NEW_SEGMENT;
    }
}
