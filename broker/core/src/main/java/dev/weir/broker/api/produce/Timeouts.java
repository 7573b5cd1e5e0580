package dev.weir.broker.api.produce;

import dev.weir.broker.runtime.Loop;
import java.util.ArrayList;
import java.util.List;

/**
 * Times out one loop's waiting requests with a single coarse timer. Nearly all finish long before it fires, so joining
 * and leaving cost only a few pointer writes.
 */
final class Timeouts {
    private static final int TICK_MS = 100;

    /** A member of a circular list, which is its own neighbour while it is in none. */
    static class Entry {
        private Entry previous = this;
        private Entry next = this;
        private long dueTick;
        private boolean done;

        void onTimeout() {}

        /** Leaves the list, and returns false if this was done already. */
        final boolean markDone() {
            previous.next = next;
            next.previous = previous;
            previous = this;
            next = this;
            boolean first = !done;
            done = true;
            return first;
        }
    }

    private final Loop loop;
    private final Entry head = new Entry();
    private long tick;
    private boolean ticking;

    Timeouts(Loop loop) {
        this.loop = loop;
    }

    void add(Entry entry, int timeoutMs) {
        if (entry.done) {
            return;
        }
        // The tick in progress does not count, and a timeout of 0 still leaves time for a sync.
        entry.dueTick = tick + 1 + Math.max(1, Math.ceilDiv(timeoutMs, TICK_MS));
        entry.previous = head.previous;
        entry.next = head;
        head.previous.next = entry;
        head.previous = entry;
        keepTicking();
    }

    private void keepTicking() {
        if (!ticking && !head.next.equals(head)) {
            ticking = true;
            loop.schedule(TICK_MS, this::onTick);
        }
    }

    private void onTick() {
        tick++;
        ticking = false;
        List<Entry> due = new ArrayList<>();
        for (Entry entry = head.next; !entry.equals(head); entry = entry.next) {
            if (entry.dueTick <= tick) {
                due.add(entry);
            }
        }
        due.forEach(Entry::onTimeout);
        keepTicking();
    }
}
