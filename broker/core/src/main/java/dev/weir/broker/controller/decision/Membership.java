package dev.weir.broker.controller.decision;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.PlacedReplica;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Brings each shard's record of the brokers up to date, together with what follows for its partitions. */
public final class Membership {
    private Membership() {}

    /** What Leases and links say about one run of a broker. */
    public enum Verdict {
        ALIVE,
        DEAD,
        /** Not watched for long enough to tell, so whatever was decided before stands. */
        UNKNOWN
    }

    /**
     * A run of a broker, and what it found on its disk.
     *
     * @param previousIncarnation the last run that stamped that disk
     * @param intact the replicas that still hold all that that run acknowledged
     */
    public record Registration(BrokerInfo broker, long previousIncarnation, Set<PlacedReplica> intact) {}

    /** Returns whether anything changed. */
    public static boolean reconcile(
            Draft draft, Function<BrokerInfo, Verdict> verdicts, Collection<Registration> registrations) {
        boolean changed = false;
        for (ShardDraft shard : draft.shards()) {
            changed |= reconcile(draft, shard, verdicts, registrations);
        }
        return changed;
    }

    private static boolean reconcile(
            Draft draft,
            ShardDraft shard,
            Function<BrokerInfo, Verdict> verdicts,
            Collection<Registration> registrations) {
        boolean changed = false;
        List<Restart> restarts = new ArrayList<>();
        for (Registration registration : registrations) {
            BrokerInfo run = registration.broker();
            BrokerRecord known = shard.brokers().get(run.id());
            if ((known == null || known.info().incarnation() < run.incarnation())
                    && verdicts.apply(run) != Verdict.DEAD) {
                changed |= shard.putBroker(new BrokerRecord(run, true, false));
                if (known != null) {
                    restarts.add(new Restart(known.info(), registration));
                }
            }
        }
        for (BrokerRecord known : List.copyOf(shard.brokers().values())) {
            Verdict verdict = verdicts.apply(known.info());
            boolean alive = verdict == Verdict.UNKNOWN ? known.alive() : verdict == Verdict.ALIVE;
            changed |= shard.putBroker(new BrokerRecord(
                    known.info(), alive, draft.isCordoned(known.info().id())));
        }
        if (changed) {
            // Every loss is noted before any election, or a replica that has lost its data could win one.
            shard.forEachPartition((topic, index, partition) -> draft.change(topic, index, change -> {
                for (Restart restart : restarts) {
                    int brokerId = restart.before().id();
                    if (partition.replicas().contains(brokerId)
                            && !restart.kept(PlacedReplica.of(topic, index, brokerId))) {
                        change.lose(brokerId);
                    }
                }
            }));
        }
        return changed;
    }

    private record Restart(BrokerInfo before, Registration now) {
        boolean kept(PlacedReplica replica) {
            return before.diskId().equals(now.broker().diskId())
                    && before.incarnation() == now.previousIncarnation()
                    && now.intact().contains(replica);
        }
    }
}
