package dev.weir.broker.simulation;

/** What can go wrong in a simulation. */
enum Fault {
    CRASH,
    CRASH_WHILE_STARTING,
    CLEAN_STOP,
    POWER_LOSS,
    POWER_LOSS_EVERYWHERE,
    LOST_DISK,
    LOST_SEGMENT,
    FREEZE,
    SLOW_DISK,
    SLOW_NETWORK,
    ONE_WAY_CUT,
    ISOLATION,
    BROKEN_LINKS,
    REFUSING_PORT,
    STORE_OUTAGE,
    STORE_CUT_OFF,
    STALLED_WATCH,
    SLOW_STORE,
    LOST_STORE_ANSWERS,
    LATE_STORE_WRITES,
    CLOCK_JUMP
}
