package dev.weir.broker.disk;

import dev.weir.protocol.Records;

/**
 * Record batches that lie in a file and in the page cache. Until it is released, the file stays open and the bytes
 * stay as they are. Any thread may use it.
 */
public interface FileRange extends Records {
    DiskFile file();

    long position();

    /**
     * Names what ends the send that holds this range. The log runs it, on any thread, when it must change these bytes,
     * and then waits for the release. If the log has asked already, it runs at once.
     */
    void onRevoked(Runnable endSend);
}
