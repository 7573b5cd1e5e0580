package dev.weir.broker.replication;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** One link's share of a throttled rate, and the feeds that wait for more of it. It belongs to the link's loop. */
final class ThrottleGate {
    private final Consumer<ThrottleGate> askForMore;
    private final Set<Feed> held = new LinkedHashSet<>();
    private long allowedBytes;
    private boolean asked;

    /** @param askForMore leads to one later call of {@link #grant} */
    ThrottleGate(Consumer<ThrottleGate> askForMore) {
        this.askForMore = askForMore;
    }

    /** How much the feed may send now. If nothing, it is woken when that may have changed. */
    long admit(Feed feed) {
        if (allowedBytes > 0) {
            return allowedBytes;
        }
        held.add(feed);
        if (!asked) {
            asked = true;
            askForMore.accept(this);
        }
        return 0;
    }

    /** A batch is never split, so this may leave a debt. */
    void spend(long bytes) {
        allowedBytes -= bytes;
    }

    void grant(int bytes) {
        asked = false;
        allowedBytes += bytes;
        held.forEach(Feed::wake);
        held.clear();
    }
}
