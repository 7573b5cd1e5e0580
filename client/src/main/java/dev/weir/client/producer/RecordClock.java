package dev.weir.client.producer;

import dev.weir.client.internal.Alarm;
import dev.weir.client.internal.Loop;

/**
 * The time for records that have none. Reading the system's clock is a tenth of a record's cost, so in a burst that
 * outruns it, several records share a reading. A reading lasts only until the loop has a turn. On the producer's loop.
 */
final class RecordClock {
    private static final int MAX_RECORDS_PER_READING = 32;

    private final Alarm endOfTask;
    private long timeMs;
    private int readingsOfSameTime;
    private int usesLeft;

    RecordClock(Loop loop) {
        endOfTask = new Alarm(loop, () -> {
            readingsOfSameTime = 0;
            usesLeft = 0;
        });
    }

    long nowMs() {
        if (usesLeft > 0) {
            usesLeft--;
            return timeMs;
        }
        long now = System.currentTimeMillis();
        readingsOfSameTime = now == timeMs ? readingsOfSameTime + 1 : 0;
        timeMs = now;
        if (readingsOfSameTime > MAX_RECORDS_PER_READING) {
            usesLeft = MAX_RECORDS_PER_READING - 1;
            endOfTask.ringSoon();
        }
        return now;
    }
}
