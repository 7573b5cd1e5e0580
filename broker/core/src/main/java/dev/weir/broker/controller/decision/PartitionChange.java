package dev.weir.broker.controller.decision;

import static dev.weir.broker.metadata.PartitionState.NO_LEADER;

import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.PartitionState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * One partition on its way from one state to the next. Decisions say who is in sync and who leads; who is eligible, the
 * version and the leader epoch follow from that, here and nowhere else.
 */
final class PartitionChange {
    private final PartitionState before;
    private final Map<Integer, BrokerRecord> brokers;

    /** Those known to hold every committed record: the ISR, and all who left it since the watermark last could move. */
    private List<Integer> whole;

    private List<Integer> replicas;
    private List<Integer> isr;
    private List<Integer> lastKnown;
    private List<Integer> adding;
    private List<Integer> removing;
    private int leader;
    private int minIsr;
    private boolean newEpoch;
    private boolean newVersion;
    private boolean mayLoseRecords;

    PartitionChange(PartitionState before, Map<Integer, BrokerRecord> brokers) {
        this.before = before;
        this.brokers = brokers;
        whole = union(before.isr(), before.eligible());
        replicas = before.replicas();
        isr = before.isr();
        lastKnown = before.lastKnown();
        adding = before.adding();
        removing = before.removing();
        leader = before.leader();
        minIsr = before.minIsr();
    }

    List<Integer> replicas() {
        return replicas;
    }

    List<Integer> isr() {
        return isr;
    }

    List<Integer> whole() {
        return whole;
    }

    List<Integer> lastKnown() {
        return lastKnown;
    }

    List<Integer> adding() {
        return adding;
    }

    List<Integer> removing() {
        return removing;
    }

    int leader() {
        return leader;
    }

    int minIsr() {
        return minIsr;
    }

    boolean mayLoseRecords() {
        return mayLoseRecords;
    }

    boolean isAlive(int brokerId) {
        BrokerRecord broker = brokers.get(brokerId);
        return broker != null && broker.alive();
    }

    /** Whether the broker is alive, and this is its registered run. */
    boolean isAlive(int brokerId, long incarnation) {
        BrokerRecord broker = brokers.get(brokerId);
        return broker != null && broker.alive() && broker.info().incarnation() == incarnation;
    }

    /** The replicas that pass a test, the most preferred first. */
    List<Integer> replicasThat(Predicate<Integer> test) {
        return filter(replicas, test);
    }

    void setIsr(List<Integer> members) {
        isr = members;
        whole = union(whole, members);
        if (!isr.contains(leader)) {
            leader = NO_LEADER;
        }
    }

    void setMinIsr(int minimum) {
        minIsr = minimum;
    }

    /** Takes note that a replica may no longer hold what it did. */
    void lose(int brokerId) {
        if (whole.contains(brokerId)) {
            List<Integer> lost = List.of(brokerId);
            lastKnown = union(lastKnown, lost);
            whole = without(whole, lost);
            setIsr(without(isr, lost));
        }
    }

    /** @throws IllegalStateException unless the replica holds every committed record */
    void elect(int brokerId) {
        if (!whole.contains(brokerId)) {
            throw new IllegalStateException("Broker " + brokerId + " may lack committed records of " + before);
        }
        isr = union(isr, List.of(brokerId));
        leader = brokerId;
    }

    /** Makes one replica's log the truth, whatever the others hold. */
    void electAtRisk(int brokerId) {
        whole = List.of(brokerId);
        isr = whole;
        lastKnown = List.of();
        leader = brokerId;
        newEpoch = true;
        mayLoseRecords = true;
    }

    void setReplicas(List<Integer> all, List<Integer> beingAdded, List<Integer> beingRemoved) {
        // A new epoch ends all that the leader knew of a dropped replica, which may come back empty.
        newEpoch |= !all.containsAll(replicas);
        replicas = List.copyOf(all);
        adding = beingAdded;
        removing = beingRemoved;
        whole = replicasThat(whole::contains);
        setIsr(replicasThat(isr::contains));
    }

    /** Voids every proposal that was made against the state before. */
    void forceNewVersion() {
        newVersion = true;
    }

    /** The next state, or the same object if nothing has changed. */
    PartitionState build() {
        BrokerRecord leading = brokers.get(leader);
        long incarnation = leading == null ? -1 : leading.info().incarnation();
        boolean nextEpoch = newEpoch || leader != before.leader() || incarnation != before.leaderIncarnation();
        int leaderEpoch = before.leaderEpoch() + (nextEpoch ? 1 : 0);
        boolean unchanged =
                !newVersion && state(incarnation, leaderEpoch, before.version()).equals(before);
        return unchanged ? before : state(incarnation, leaderEpoch, before.version() + 1);
    }

    private PartitionState state(long leaderIncarnation, int leaderEpoch, int version) {
        // With enough replicas in sync the watermark moves on, and leaves all the others behind.
        boolean stalled = isr.size() < minIsr;
        return new PartitionState(
                replicas,
                generations(version),
                replicasThat(isr::contains),
                stalled ? replicasThat(id -> whole.contains(id) && !isr.contains(id)) : List.of(),
                leader,
                leaderIncarnation,
                leaderEpoch,
                version,
                minIsr,
                replicasThat(adding::contains),
                replicasThat(removing::contains),
                stalled ? replicasThat(id -> lastKnown.contains(id) && !whole.contains(id)) : List.of());
    }

    /** A new replica's generation is the version that adds it, which no earlier replica can have had. */
    private List<Integer> generations(int version) {
        if (replicas.equals(before.replicas())) {
            return before.generations();
        }
        return replicas.stream()
                .map(before.replicas()::indexOf)
                .map(place -> place < 0
                        ? Integer.valueOf(version)
                        : before.generations().get(place))
                .toList();
    }

    static List<Integer> without(List<Integer> brokerIds, Collection<Integer> others) {
        return filter(brokerIds, id -> !others.contains(id));
    }

    static List<Integer> union(List<Integer> first, List<Integer> second) {
        if (first.containsAll(second)) {
            return first;
        }
        List<Integer> all = new ArrayList<>(first);
        all.addAll(without(second, first));
        return all;
    }

    private static List<Integer> filter(List<Integer> brokerIds, Predicate<Integer> test) {
        List<Integer> kept = new ArrayList<>(brokerIds.size());
        for (Integer id : brokerIds) {
            if (test.test(id)) {
                kept.add(id);
            }
        }
        return kept.size() == brokerIds.size() ? brokerIds : List.copyOf(kept);
    }
}
