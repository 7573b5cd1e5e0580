package dev.weir.broker.log;

import dev.weir.broker.metrics.Metric;

/** What the store reports. */
final class StorageMetrics {
    static final Metric JOURNAL_SYNCS = Metric.histogram("weir_journal_sync_seconds", "Time taken by journal syncs.");
    static final Metric JOURNAL_WRITTEN =
            Metric.counter("weir_journal_written_bytes_total", "Bytes written to the journal, padding included.");
    static final Metric JOURNAL_LIVE =
            Metric.gauge("weir_journal_live_bytes", "Size of the journal files that a restart would need.");
    static final Metric SEGMENTS_WRITTEN =
            Metric.counter("weir_segment_written_bytes_total", "Bytes written to segment files.");
    static final Metric CHECKPOINTS = Metric.histogram("weir_checkpoint_seconds", "Time taken by checkpoints.");
    static final Metric MEMORY =
            Metric.gauge("weir_storage_memory_bytes", "Off-heap memory that holds recent records.");
    static final Metric WAITS = Metric.counter(
            "weir_storage_waits_total", "Times that a source of records was held back for memory or journal space.");
    static final Metric OPEN_FILES = Metric.gauge("weir_storage_open_files", "Segment and index files that are open.");
    static final Metric DIRECT_IO = Metric.gauge("weir_storage_direct_io", "1 if writes bypass the page cache.");
    static final Metric DAMAGED =
            Metric.gauge("weir_storage_damaged_replicas", "Replicas that have lost records and are not yet healed.");
    static final Metric DISK_TOTAL = Metric.gauge("weir_disk_total_bytes", "Size of the data folder's file system.");
    static final Metric DISK_USABLE = Metric.gauge("weir_disk_usable_bytes", "Free space for the data folder.");
    static final Metric DISK_NEARLY_FULL =
            Metric.gauge("weir_disk_nearly_full", "1 while producers are refused for lack of disk space.");

    private StorageMetrics() {}
}
