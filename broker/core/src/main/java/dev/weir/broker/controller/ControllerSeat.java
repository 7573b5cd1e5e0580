package dev.weir.broker.controller;

import dev.weir.broker.controller.decision.Membership.Verdict;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.runtime.Loop;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The controller's Lease. It is never renewed: it counts for as long as the run that holds it is alive, and whoever
 * finds that run dead races for it. It belongs to the control loop.
 */
final class ControllerSeat {
    static final String LEASE = "controller";
    static final int NOBODY = -1;

    private static final Pattern HOLDER = Pattern.compile("([0-9]{1,10})/([0-9]{1,18})");

    private final Loop loop;
    private final MetadataStore store;
    private final BrokerInfo self;
    private final Liveness liveness;
    private final IntConsumer onChange;
    private @Nullable String version;
    private int holderId = NOBODY;
    private long holderIncarnation;
    private int controllerId = NOBODY;
    private boolean known;
    private boolean standing;
    private boolean claiming;

    /** Set from our own claim until the watch has caught up with it. */
    private @Nullable Replaced replaced;

    private record Replaced(@Nullable String version) {}

    /** @param onChange told each new controller's id */
    ControllerSeat(Loop loop, MetadataStore store, BrokerInfo self, Liveness liveness, IntConsumer onChange) {
        this.loop = loop;
        this.store = store;
        this.self = self;
        this.liveness = liveness;
        this.onChange = onChange;
    }

    int controllerId() {
        return controllerId;
    }

    /** From now on this broker claims the seat whenever it is free. */
    void stand() {
        standing = true;
        reconsider();
    }

    /** Takes the Lease from the watch; null if there is none. */
    void observe(@Nullable Lease lease) {
        if (replaced == null || !Objects.equals(replaced.version(), lease == null ? null : lease.version())) {
            replaced = null;
            take(lease);
        }
    }

    /**
     * Returns what takes the Lease from a read that begins now. If the watch moves on meanwhile, the read may be the
     * older of the two, and nothing would come to undo it.
     */
    Consumer<@Nullable Lease> corrector() {
        String versionBefore = version;
        return lease -> {
            if (Objects.equals(version, versionBefore)) {
                replaced = null;
                take(lease);
            }
        };
    }

    void onOutage() {
        known = false;
    }

    void reconsider() {
        int now = holderId == NOBODY || liveness.of(holderId, holderIncarnation) == Verdict.DEAD ? NOBODY : holderId;
        if (now != controllerId) {
            controllerId = now;
            onChange.accept(now);
        }
        if (controllerId == NOBODY) {
            claim();
        }
    }

    /** Takes the seat, from a live holder too. If it fails, the watch tells who won. */
    void claim() {
        if (!standing || !known || claiming || liveness.of(self) == Verdict.DEAD) {
            return;
        }
        claiming = true;
        String expected = version;
        loop.receive(store.writeLease(LEASE, BrokerLease.holder(self), Map.of(), expected))
                .onComplete(outcome -> {
                    claiming = false;
                    if (!Objects.equals(version, expected)) {
                        reconsider();
                    } else if (outcome.succeeded()) {
                        replaced = new Replaced(expected);
                        take(outcome.result());
                    }
                });
    }

    private void take(@Nullable Lease lease) {
        Matcher holder = HOLDER.matcher(lease == null ? "" : lease.holder());
        boolean held = holder.matches();
        known = true;
        version = lease == null ? null : lease.version();
        holderId = held ? (int) Long.parseLong(holder.group(1)) : NOBODY;
        holderIncarnation = held ? Long.parseLong(holder.group(2)) : 0;
        reconsider();
    }
}
