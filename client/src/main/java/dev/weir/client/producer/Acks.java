package dev.weir.client.producer;

/** Who must have a record before it is acknowledged. */
public enum Acks {
    /** Nobody: it counts as sent once the socket has it. */
    NONE(0),
    LEADER(1),
    /** Every replica that is in sync. */
    ALL(-1);

    private final short code;

    Acks(int code) {
        this.code = (short) code;
    }

    short code() {
        return code;
    }
}
