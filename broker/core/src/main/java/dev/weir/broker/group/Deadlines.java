package dev.weir.broker.group;

import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.Loop;
import org.jspecify.annotations.Nullable;

/** Makes deadlines that are cheap to put off, as every heartbeat does. They belong to one loop. */
record Deadlines(Loop loop, Clock clock) {
    /** A deadline that is not set yet. */
    Deadline create(Runnable onDue) {
        return new Deadline(this, onDue);
    }

    /** Putting it off only notes the new time: the timer stays, and sets itself again when it finds itself early. */
    static final class Deadline {
        private final Deadlines source;
        private final Runnable onDue;
        private long dueMs;
        private long timerDueMs;
        private Loop.@Nullable Timer timer;

        private Deadline(Deadlines source, Runnable onDue) {
            this.source = source;
            this.onDue = onDue;
        }

        void setIn(long delayMs) {
            dueMs = source.clock.monotonicMillis() + delayMs;
            if (timer == null || dueMs < timerDueMs) {
                cancel();
                startTimer(delayMs);
            }
        }

        boolean isSet() {
            return timer != null;
        }

        void cancel() {
            if (timer != null) {
                timer.cancel();
                timer = null;
            }
        }

        private void startTimer(long delayMs) {
            timerDueMs = dueMs;
            timer = source.loop.schedule(delayMs, this::onTimer);
        }

        private void onTimer() {
            timer = null;
            long leftMs = dueMs - source.clock.monotonicMillis();
            if (leftMs > 0) {
                startTimer(leftMs);
            } else {
                onDue.run();
            }
        }
    }
}
