package dev.weir.broker.log;

import dev.weir.broker.config.TopicConfig;

/** The decisions on when a segment begins and when it goes. They change nothing. */
final class Retention {
    private Retention() {}

    /** Age goes by the broker's clock, so that stray timestamps cannot make a segment of every batch. */
    static boolean needsNewSegment(LogState log, TopicConfig config, long lastOffset, int bytes, long wallMs) {
        if (log.segments.isEmpty()) {
            return true;
        }
        Segment last = log.segments.getLast();
        long ageMs = wallMs - last.createdMs;
        return (long) last.sizeBytes + bytes > config.segmentBytes()
                || lastOffset - last.baseOffset > Integer.MAX_VALUE
                || (ageMs > config.segmentMs() - config.segmentJitterMs()
                        && ageMs > config.segmentMs() - jitterMs(log, last, config));
    }

    /** The start offset that the topic's limits ask for. Only whole segments of committed records go. */
    static long startOffset(LogState log, TopicConfig config, long wallMs) {
        long startOffset = log.startOffset;
        long bytesLeft = log.sizeBytes();
        for (Segment segment : log.segments) {
            bytesLeft -= segment.sizeBytes;
            long newestMs = segment.maxTimestamp >= 0 ? segment.maxTimestamp : segment.lastAppendMs;
            boolean expired = config.retentionMs() >= 0 && wallMs - newestMs > config.retentionMs();
            boolean surplus = config.retentionBytes() >= 0 && bytesLeft >= config.retentionBytes();
            boolean hidden = segment.endOffset <= startOffset;
            if (!hidden && !(config.deletes() && (expired || surplus) && segment.endOffset <= log.committedOffset)) {
                break;
            }
            startOffset = Math.max(startOffset, segment.endOffset);
        }
        return startOffset;
    }

    /** Random, yet the same each time for one segment, because the log's id is random. */
    private static long jitterMs(LogState log, Segment segment, TopicConfig config) {
        long boundMs = Math.min(config.segmentJitterMs(), config.segmentMs());
        return boundMs <= 0 ? 0 : Math.floorMod(log.logId * (2 * segment.baseOffset + 1), boundMs);
    }
}
