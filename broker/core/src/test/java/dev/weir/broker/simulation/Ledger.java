package dev.weir.broker.simulation;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** All that anybody has been told about one partition. Each new claim is checked against those before it. */
final class Ledger {
    /** How long a replaced leader without a Lease may go on accepting writes. */
    private static final long LEASELESS_GRACE_MS = 1500;

    private static final class Term {
        final BrokerRun leader;
        final long startOffset;
        final long sinceMs;
        long highWatermark;

        Term(BrokerRun leader, long startOffset, long sinceMs) {
            this.leader = leader;
            this.startOffset = startOffset;
            this.sinceMs = sinceMs;
        }
    }

    private final String name;
    private final World world;
    private final NavigableMap<Integer, Term> terms = new TreeMap<>();
    private final NavigableMap<Long, Value> committed = new TreeMap<>();
    private final Map<Value, Long> offsets = new HashMap<>();
    private long highWatermark;
    private long deletedBefore;

    Ledger(String name, World world) {
        this.name = name;
        this.world = world;
    }

    long highWatermark() {
        return highWatermark;
    }

    int terms() {
        return terms.size();
    }

    int records() {
        return committed.size();
    }

    boolean isCommitted(Value value) {
        return offsets.containsKey(value);
    }

    void onLeading(BrokerRun leader, int epoch, long endOffset) {
        Term term = terms.get(epoch);
        if (term != null) {
            require(term.leader.equals(leader), () -> "has two leaders in epoch " + epoch);
            return;
        }
        terms.put(epoch, new Term(leader, endOffset, world.simulation.nowMillis()));
        long committedBefore = watermarkBefore(epoch);
        require(
                endOffset >= committedBefore,
                () -> "is led in epoch " + epoch + " by broker " + leader.id + ", which ends at " + endOffset
                        + " although " + committedBefore + " was committed");
    }

    void onLeadersWatermark(int epoch, long offset, boolean shownToClients) {
        Term term = terms.get(epoch);
        require(offset >= term.highWatermark, () -> "saw its watermark fall to " + offset + " in epoch " + epoch);
        require(
                !shownToClients || offset >= watermarkBefore(epoch),
                () -> "shows the watermark " + offset + " in epoch " + epoch + ", after " + watermarkBefore(epoch));
        term.highWatermark = offset;
        highWatermark = Math.max(highWatermark, offset);
        terms.tailMap(epoch, false)
                .forEach((later, successor) -> require(
                        offset <= successor.startOffset,
                        () -> "committed " + offset + " in epoch " + epoch + ", which epoch " + later + " lacks"));
    }

    /** A consumer has read this, or a producer has been told so. */
    void onCommitted(long offset, Value value) {
        Value earlier = committed.putIfAbsent(offset, value);
        if (earlier != null) {
            require(earlier.equals(value), () -> "has both " + earlier + " and " + value + " at offset " + offset);
            return;
        }
        Long twin = offsets.put(value, offset);
        require(twin == null, () -> "has " + value + " at both " + twin + " and " + offset);
        Long predecessor = offsets.get(new Value(value.producer(), value.sequence() - 1));
        Long successor = offsets.get(new Value(value.producer(), value.sequence() + 1));
        require(
                (predecessor == null || predecessor < offset) && (successor == null || successor > offset),
                () -> "has " + value + " out of order, at offset " + offset);
    }

    void onAcceptedWithoutLease(int epoch) {
        Map.Entry<Integer, Term> next = terms.higherEntry(epoch);
        require(
                next == null || world.simulation.nowMillis() - next.getValue().sinceMs <= LEASELESS_GRACE_MS,
                () -> "took a write in epoch " + epoch + " without a Lease, long after it was replaced");
    }

    void onDeletionAsked(long offset) {
        deletedBefore = Math.max(deletedBefore, offset);
    }

    void onStartOffset(int brokerId, long offset) {
        require(
                offset <= deletedBefore,
                () -> "starts at " + offset + " on broker " + brokerId + ", but only " + deletedBefore + " was asked");
    }

    void require(boolean condition, Supplier<String> violation) {
        if (!condition) {
            world.invariants.fail(name + " " + violation.get(), null);
        }
    }

    private long watermarkBefore(int epoch) {
        long offset = 0;
        for (Term term : terms.headMap(epoch).values()) {
            offset = Math.max(offset, term.highWatermark);
        }
        return offset;
    }
}
