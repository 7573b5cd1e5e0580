package dev.weir.broker.controller;

import dev.weir.broker.controller.decision.Membership.Verdict;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.runtime.Clock;
import java.util.Map;
import java.util.TreeMap;
import org.jboss.logging.Logger;

/**
 * This broker's opinion of who is alive. Every broker has one, for any may have to replace the controller. A wrong
 * verdict costs time, never data. It belongs to the control loop.
 *
 * <p>Silence counts only while this broker sees its own renewals come back through the watch. So an outage of the
 * store, a stalled watch or a pause of this process condemns nobody.
 */
final class Liveness {
    private static final Logger LOG = Logger.getLogger(Liveness.class);

    private static final long NEVER = Long.MIN_VALUE / 2;
    private static final long PROBATION_MS = 5_000;
    private static final int MAX_PROBATION_DOUBLINGS = 6;

    /** One renewal may have been on its way when the process died. */
    private static final int RENEWALS_TO_DISPROVE_REFUSAL = 2;

    private final BrokerInfo self;
    private final Clock clock;
    private final long leaseMs;
    private final Runnable onChange;
    private final Map<Integer, Run> runs = new TreeMap<>();
    private final long startedMs;
    private String ownVersion = "";
    private long ownRenewalSeenMs = NEVER;
    private long watchingSinceMs;
    private boolean left;

    private static final class Run {
        final BrokerInfo broker;
        String version = "";
        long renewedMs;
        long trustedFromMs;
        Verdict verdict = Verdict.UNKNOWN;
        int renewalsToRevive;
        int wrongVerdicts;
        boolean refusalCounts = true;
        boolean gaveUp;

        Run(BrokerInfo broker, long nowMs) {
            this.broker = broker;
            this.trustedFromMs = nowMs + PROBATION_MS;
        }
    }

    Liveness(BrokerInfo self, Clock clock, long leaseMs, Runnable onChange) {
        this.self = self;
        this.clock = clock;
        this.leaseMs = leaseMs;
        this.onChange = onChange;
        this.startedMs = clock.monotonicMillis();
    }

    Verdict of(int brokerId, long incarnation) {
        if (brokerId == self.id() && incarnation <= self.incarnation()) {
            return incarnation == self.incarnation() && !left ? Verdict.ALIVE : Verdict.DEAD;
        }
        Run run = runs.get(brokerId);
        if (run == null || run.broker.incarnation() < incarnation) {
            return hasBeenSilentSince(NEVER) ? Verdict.DEAD : Verdict.UNKNOWN;
        }
        return run.broker.incarnation() == incarnation ? run.verdict : Verdict.DEAD;
    }

    Verdict of(BrokerInfo broker) {
        return of(broker.id(), broker.incarnation());
    }

    /** The other brokers that are not known to be dead, by id. */
    Map<Integer, BrokerInfo> others() {
        Map<Integer, BrokerInfo> others = new TreeMap<>();
        runs.forEach((id, run) -> {
            if (run.verdict != Verdict.DEAD) {
                others.put(id, run.broker);
            }
        });
        return others;
    }

    /** Whether it has been alive long enough to be handed leaderships. The wait doubles with each wrong verdict. */
    boolean isSteady(int brokerId) {
        long nowMs = clock.monotonicMillis();
        if (brokerId == self.id()) {
            return nowMs >= startedMs + PROBATION_MS;
        }
        Run run = runs.get(brokerId);
        return run != null && run.verdict == Verdict.ALIVE && nowMs >= run.trustedFromMs;
    }

    boolean hasJustRenewed(int brokerId) {
        Run run = runs.get(brokerId);
        return run != null && run.verdict == Verdict.ALIVE && clock.monotonicMillis() - run.renewedMs <= leaseMs / 2;
    }

    /** Takes a Lease from the watch. */
    void observe(BrokerLease lease) {
        BrokerInfo broker = lease.broker();
        if (broker.id() == self.id()) {
            observeOwn(lease);
            return;
        }
        Run run = runs.get(broker.id());
        boolean isNew = run == null || run.broker.incarnation() < broker.incarnation();
        if (run == null || isNew) {
            run = new Run(broker, clock.monotonicMillis());
            runs.put(broker.id(), run);
        } else if (run.broker.incarnation() > broker.incarnation()
                || run.gaveUp
                || run.version.equals(lease.version())) {
            return;
        }
        Verdict before = run.verdict;
        run.version = lease.version();
        run.renewedMs = clock.monotonicMillis();
        if (!lease.held()) {
            run.gaveUp = true;
            run.verdict = Verdict.DEAD;
        } else if (!isNew) {
            onRenewed(run);
        }
        if (isNew || run.verdict != before) {
            onChange.run();
        }
    }

    /** Its address, which answered before, has refused a connection. */
    void onRefused(BrokerInfo broker) {
        Run run = runs.get(broker.id());
        if (run != null && run.broker.equals(broker) && run.verdict != Verdict.DEAD && run.refusalCounts) {
            run.refusalCounts = false;
            condemn(run, RENEWALS_TO_DISPROVE_REFUSAL, "its address refuses connections");
        }
    }

    void onOutage() {
        ownRenewalSeenMs = NEVER;
    }

    void expireLeases() {
        for (Run run : runs.values()) {
            if (run.verdict != Verdict.DEAD && hasBeenSilentSince(run.renewedMs)) {
                condemn(run, 1, "its Lease has not been renewed for " + leaseMs + " ms");
            }
        }
    }

    /** From now on this broker counts itself dead. */
    void leave() {
        left = true;
        onChange.run();
    }

    private void observeOwn(BrokerLease lease) {
        if (lease.broker().incarnation() == self.incarnation()
                && !lease.version().equals(ownVersion)) {
            long nowMs = clock.monotonicMillis();
            if (!isWatching(nowMs)) {
                watchingSinceMs = nowMs;
            }
            ownVersion = lease.version();
            ownRenewalSeenMs = nowMs;
        }
    }

    private void onRenewed(Run run) {
        if (run.verdict == Verdict.DEAD) {
            if (--run.renewalsToRevive > 0) {
                return;
            }
            run.wrongVerdicts++;
            run.trustedFromMs = run.renewedMs + (PROBATION_MS << Math.min(run.wrongVerdicts, MAX_PROBATION_DOUBLINGS));
            LOG.infof("Broker %d is renewing its Lease again", run.broker.id());
        }
        run.verdict = Verdict.ALIVE;
    }

    private void condemn(Run run, int renewalsToRevive, String reason) {
        LOG.infof("Broker %d is taken for dead: %s", run.broker.id(), reason);
        run.verdict = Verdict.DEAD;
        run.renewalsToRevive = renewalsToRevive;
        onChange.run();
    }

    private boolean hasBeenSilentSince(long sinceMs) {
        long nowMs = clock.monotonicMillis();
        return isWatching(nowMs) && nowMs - Math.max(sinceMs, watchingSinceMs) > leaseMs;
    }

    private boolean isWatching(long nowMs) {
        return nowMs - ownRenewalSeenMs <= leaseMs / 2;
    }
}
