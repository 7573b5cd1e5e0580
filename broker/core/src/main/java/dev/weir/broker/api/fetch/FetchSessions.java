package dev.weir.broker.api.fetch;

import dev.weir.broker.runtime.Clock;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The broker's fetch sessions, bounded in number and in partitions. A consumer that finds no room simply goes on
 * without one. Safe on any thread.
 */
final class FetchSessions {
    private static final int NO_SESSION = 0;
    private static final int OPENING_EPOCH = 0;
    private static final int CLOSING_EPOCH = -1;
    private static final int MAX_PARTITIONS = 500_000;
    private static final long MIN_IDLE_TO_EVICT_MS = 120_000;

    /** What one request fetches, and the session that it does so in. */
    record Scope(List<FetchTarget> targets, @Nullable FetchSession session) {}

    private record Slot(FetchSession session, int partitions, long usedMs) {}

    private final int maxSessions;
    private final Clock clock;
    private final RandomGenerator random;
    /** The least recently used first. */
    private final LinkedHashMap<Integer, Slot> slots = new LinkedHashMap<>();

    private int partitions;

    FetchSessions(int maxSessions, Clock clock, RandomGenerator random) {
        this.maxSessions = maxSessions;
        this.clock = clock;
        this.random = random;
    }

    /** @throws ApiException if the request does not continue the session that it names */
    Scope resolve(int id, int epoch, boolean usesTopicIds, List<FetchTarget> asked, List<FetchTarget.Key> forgotten) {
        if (epoch == CLOSING_EPOCH || epoch == OPENING_EPOCH) {
            if (id != NO_SESSION) {
                remove(id);
            }
            boolean opens = epoch == OPENING_EPOCH && !asked.isEmpty() && fitsSession(asked);
            FetchSession opened = opens ? open(usesTopicIds, asked.size()) : null;
            return new Scope(opened == null ? asked : opened.update(asked, List.of()), opened);
        }
        FetchSession session = find(id);
        if (session.usesTopicIds() != usesTopicIds) {
            throw new ApiException(ErrorCode.FETCH_SESSION_TOPIC_ID_ERROR, "The session names topics another way");
        }
        if (!session.advance(epoch)) {
            throw new ApiException(ErrorCode.INVALID_FETCH_SESSION_EPOCH, "The session is at another epoch");
        }
        List<FetchTarget> targets = session.update(asked, forgotten);
        if (!fitsSession(asked)) {
            remove(id);
            return new Scope(targets, null);
        }
        return new Scope(targets, keep(session, targets.size()) ? session : null);
    }

    synchronized int size() {
        return slots.size();
    }

    /** A name that no topic can have may be over a hundred times as long, which the bound does not allow for. */
    private static boolean fitsSession(List<FetchTarget> asked) {
        for (FetchTarget target : asked) {
            if (target.key().topic().length() > TopicNames.MAX_LENGTH) {
                return false;
            }
        }
        return true;
    }

    private synchronized FetchSession find(int id) {
        Slot slot = slots.get(id);
        if (slot == null) {
            throw new ApiException(ErrorCode.FETCH_SESSION_ID_NOT_FOUND, "There is no fetch session " + id);
        }
        return slot.session();
    }

    private synchronized @Nullable FetchSession open(boolean usesTopicIds, int size) {
        int id;
        do {
            id = random.nextInt(1, Integer.MAX_VALUE);
        } while (slots.containsKey(id));
        FetchSession session = new FetchSession(id, usesTopicIds);
        return keep(session, size) ? session : null;
    }

    /** Counts a session as just used, evicting idle ones for it. Returns false if it is empty or there is no room. */
    private synchronized boolean keep(FetchSession session, int size) {
        remove(session.id());
        long nowMs = clock.monotonicMillis();
        while (slots.size() >= maxSessions || partitions + size > MAX_PARTITIONS) {
            Map.Entry<Integer, Slot> oldest = slots.firstEntry();
            if (oldest == null || nowMs - oldest.getValue().usedMs() < MIN_IDLE_TO_EVICT_MS) {
                return false;
            }
            remove(oldest.getKey());
        }
        if (size > 0) {
            slots.put(session.id(), new Slot(session, size, nowMs));
            partitions += size;
        }
        return size > 0;
    }

    private synchronized void remove(int id) {
        Slot removed = slots.remove(id);
        if (removed != null) {
            partitions -= removed.partitions();
        }
    }
}
