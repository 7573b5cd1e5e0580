package dev.weir.broker.controller;

import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.StartupException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes, renews and gives up this broker's Lease. It belongs to the control loop, but for {@link #isHeld}. */
final class OwnLease {
    private final Platform platform;
    private final Loop loop;
    private final MetadataStore store;
    private final BrokerInfo self;
    private final String name;
    private final Map<String, String> annotations;
    private final long validNanos;
    private final Supplier<Future<?>> catchUp;
    private final Promise<Void> taken = Promise.promise();
    private final Promise<Void> givenUp = Promise.promise();
    private volatile long heldUntilNanos;
    private @Nullable String version;
    private boolean reading;
    private boolean leaving;

    /** @param catchUp completes when this broker has acted on all that the store holds now */
    OwnLease(Platform platform, MetadataStore store, Identity identity, long leaseMs, Supplier<Future<?>> catchUp) {
        this.platform = platform;
        this.loop = platform.controlLoop();
        this.store = store;
        this.self = identity.broker();
        this.name = BrokerLease.nameOf(self.id());
        this.annotations = BrokerLease.annotations(identity.clusterId(), self);
        // A tenth is kept in hand, for clocks that run at different rates.
        this.validNanos = leaseMs * 900_000;
        this.catchUp = catchUp;
        this.version = identity.leaseVersion();
        this.heldUntilNanos = platform.clock().monotonicNanos();
    }

    boolean isHeld() {
        return heldUntilNanos - platform.clock().monotonicNanos() > 0;
    }

    /** Completes with the first renewal, or fails with a {@link StartupException}. */
    Future<Void> taken() {
        return taken.future();
    }

    Future<Void> giveUp() {
        leaving = true;
        heldUntilNanos = platform.clock().monotonicNanos();
        taken.tryFail(Registrar.stoppedEarly());
        renew();
        return givenUp.future();
    }

    /** Does not wait for an earlier renewal, which may hang for longer than the Lease lasts. */
    void renew() {
        if (givenUp.future().isComplete()) {
            return;
        }
        String expected = version;
        long sentNanos = platform.clock().monotonicNanos();
        loop.receive(store.writeLease(name, leaving ? "" : BrokerLease.holder(self), annotations, expected))
                .onSuccess(lease -> onWritten(lease, expected, sentNanos))
                .onFailure(failure -> {
                    if (failure instanceof MetadataStore.ConflictException && Objects.equals(version, expected)) {
                        findOutWhy();
                    }
                });
    }

    private void onWritten(Lease lease, @Nullable String expected, long sentNanos) {
        if (Objects.equals(version, expected)) {
            version = lease.version();
        }
        if (lease.holder().isEmpty()) {
            givenUp.tryComplete();
        } else if (leaving) {
            renew();
        } else if (isHeld() || !taken.future().isComplete()) {
            extend(sentNanos);
            taken.tryComplete();
        } else {
            // Others may have been elected while it had lapsed, so the Lease counts again only with a fresh view.
            catchUp.get().onSuccess(_ -> extend(sentNanos));
        }
    }

    private void extend(long sentNanos) {
        if (!leaving && sentNanos + validNanos - heldUntilNanos > 0) {
            heldUntilNanos = sentNanos + validNanos;
        }
    }

    private void findOutWhy() {
        if (!reading) {
            reading = true;
            String known = version;
            loop.receive(store.read()).onComplete(_ -> reading = false).onSuccess(contents -> {
                if (Objects.equals(version, known)) {
                    onRead(contents);
                }
            });
        }
    }

    /** The cause is an answer that was lost, a store that was rolled back, or another broker with this id. */
    private void onRead(Contents contents) {
        Lease found = contents.leases().stream()
                .filter(lease -> lease.name().equals(name))
                .findAny()
                .orElse(null);
        BrokerLease lease = found == null ? null : BrokerLease.of(found);
        if (lease == null || !isRival(lease)) {
            version = found == null ? null : found.version();
            renew();
            return;
        }
        givenUp.tryComplete();
        StartupException duplicate = Identification.duplicate(lease.broker());
        if (!taken.tryFail(duplicate) && !leaving) {
            platform.halt("Another broker has taken over the id " + self.id(), duplicate);
        }
    }

    private boolean isRival(BrokerLease lease) {
        BrokerInfo holder = lease.broker();
        if (holder.equals(self)) {
            return false;
        }
        boolean renewedSinceStart =
                !taken.future().succeeded() && lease.held() && !holder.diskId().equals(self.diskId());
        return renewedSinceStart || holder.incarnation() >= self.incarnation();
    }
}
