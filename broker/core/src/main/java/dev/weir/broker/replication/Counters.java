package dev.weir.broker.replication;

import java.util.List;

/** One loop's running totals, which that loop owns. */
final class Counters {
    long bytesIn;
    long bytesOut;
    long isrShrinks;
    long isrExpands;

    void countIsrChange(List<Integer> before, List<Integer> after) {
        if (!after.containsAll(before)) {
            isrShrinks++;
        }
        if (!before.containsAll(after)) {
            isrExpands++;
        }
    }
}
