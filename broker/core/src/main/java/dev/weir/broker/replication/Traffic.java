package dev.weir.broker.replication;

/** What producers have appended to one topic, and consumers have read, on one loop, which owns it. */
final class Traffic {
    long bytes;
    long records;
    long fetchedBytes;

    void count(int moreBytes, long moreRecords) {
        bytes += moreBytes;
        records += moreRecords;
    }
}
