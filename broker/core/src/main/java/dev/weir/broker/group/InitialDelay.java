package dev.weir.broker.group;

/** An empty group's wait for more members, so that a fleet that starts together is assigned once (KIP-134). */
final class InitialDelay {
    private final long stepMs;
    private long leftMs;
    private boolean sawNewcomer;

    /** The first step is under way, and all of them together stay within the limit. */
    InitialDelay(long stepMs, long limitMs) {
        this.stepMs = stepMs;
        this.leftMs = Math.max(0, limitMs - stepMs);
    }

    void noteNewcomer() {
        sawNewcomer = true;
    }

    /** How much longer to wait at the end of a step: one more if somebody came during it, and otherwise 0. */
    long extensionMs() {
        long extensionMs = sawNewcomer ? Math.min(stepMs, leftMs) : 0;
        sawNewcomer = false;
        leftMs -= extensionMs;
        return extensionMs;
    }
}
