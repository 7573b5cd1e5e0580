package dev.weir.broker.config;

/** What an acknowledgement promises. */
public enum Durability {
    /** The record is synced to disk. */
    FSYNC,

    /** The record is with the operating system: it survives the broker's death, though not the machine's. */
    REPLICATED
}
