package dev.weir.broker.log.journal;

import org.jspecify.annotations.Nullable;

/** What a journal entry says about its replica. */
public enum EntryType {
    /** The log has exactly this state, and nothing beyond it. Creation and truncation are both written so. */
    STATE(1),

    /** One record batch. */
    APPEND(2),

    /** One record batch that begins a segment. */
    APPEND_TO_NEW_SEGMENT(3),

    /** The start offset has moved, and the segments below some offset are gone. */
    START(4),

    DELETE(5);

    private static final EntryType[] ALL = values();

    /** As stored. */
    final int code;

    EntryType(int code) {
        this.code = code;
    }

    static @Nullable EntryType forCode(int code) {
        for (EntryType type : ALL) {
            if (type.code == code) {
                return type;
            }
        }
        return null;
    }

    public boolean carriesBatch() {
        return this == APPEND || this == APPEND_TO_NEW_SEGMENT;
    }
}
