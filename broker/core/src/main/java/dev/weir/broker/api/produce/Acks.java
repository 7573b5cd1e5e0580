package dev.weir.broker.api.produce;

import org.jspecify.annotations.Nullable;

/** Whom a producer wants to wait for. */
enum Acks {
    NONE,
    LEADER,
    ALL;

    static @Nullable Acks of(short code) {
        return switch (code) {
            case 0 -> NONE;
            case 1 -> LEADER;
            case -1 -> ALL;
            default -> null;
        };
    }
}
