package dev.weir.broker.api.fetch;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * What a consumer has asked for and been told, so that both can leave out what is unchanged (KIP-227). A session may
 * outlive its connection, so any loop may use it.
 */
final class FetchSession {
    private static final long NEVER_TOLD = Long.MIN_VALUE;

    private final int id;
    private final boolean usesTopicIds;
    /** In the order of service. A partition that returns records goes to the back, so that none starves. */
    private final LinkedHashMap<FetchTarget.Key, Entry> entries = new LinkedHashMap<>();

    private int nextEpoch = 1;

    FetchSession(int id, boolean usesTopicIds) {
        this.id = id;
        this.usesTopicIds = usesTopicIds;
    }

    int id() {
        return id;
    }

    boolean usesTopicIds() {
        return usesTopicIds;
    }

    /** Moves on to the next epoch, unless this is not the one expected. */
    synchronized boolean advance(int epoch) {
        if (epoch != nextEpoch) {
            return false;
        }
        nextEpoch = epoch == Integer.MAX_VALUE ? 1 : epoch + 1;
        return true;
    }

    /** Applies a request's changes, and returns every partition to fetch. */
    synchronized List<FetchTarget> update(List<FetchTarget> changed, List<FetchTarget.Key> forgotten) {
        for (FetchTarget target : changed) {
            entries.computeIfAbsent(target.key(), key -> new Entry(target)).target = target;
        }
        forgotten.forEach(entries::remove);
        List<FetchTarget> targets = new ArrayList<>(entries.size());
        entries.values().forEach(entry -> targets.add(entry.target));
        return targets;
    }

    /** The partitions that have news for the consumer, which is now taken to know it. */
    synchronized List<PartitionFetch> news(List<PartitionFetch> fetches) {
        List<PartitionFetch> news = new ArrayList<>();
        for (PartitionFetch fetch : fetches) {
            Entry entry = entries.get(fetch.target.key());
            if (entry == null) {
                fetch.dropRecords(); // forgotten meanwhile, over another connection
                continue;
            }
            boolean hasRecords = fetch.records.sizeInBytes() > 0;
            if (hasRecords
                    || fetch.isUrgent()
                    || entry.highWatermark != fetch.highWatermark
                    || entry.startOffset != fetch.startOffset) {
                news.add(fetch);
            }
            entry.highWatermark = fetch.isUrgent() ? NEVER_TOLD : fetch.highWatermark;
            entry.startOffset = fetch.startOffset;
            if (hasRecords) {
                entries.putLast(fetch.target.key(), entry);
            }
        }
        return news;
    }

    private static final class Entry {
        FetchTarget target;
        long highWatermark = NEVER_TOLD;
        long startOffset = NEVER_TOLD;

        Entry(FetchTarget target) {
            this.target = target;
        }
    }
}
