package dev.weir.broker.controller;

import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import dev.weir.broker.metadata.ShardCodec;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.runtime.Loop;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Watches the store, and accepts the shards that follow from those that this broker has. A store that has lost some of
 * that history is not followed until it is restored. It belongs to the control loop, but for the getters.
 */
final class StoreFollower {
    private static final Logger LOG = Logger.getLogger(StoreFollower.class);

    private static final long CATCH_UP_MS = 10_000;

    private final Loop loop;
    private final MetadataStore store;
    private final String clusterId;
    private final ViewPublisher publisher;
    private final Listener listener;
    private final Map<Integer, Shard> heldBack = new TreeMap<>();
    private volatile byte[] peerSecret;
    private volatile boolean reachable;
    private volatile boolean followed = true;
    private boolean outageLogged;
    private boolean inDoubt;
    private boolean verifying;
    private boolean doubtedAgain;

    interface Listener {
        /** All of them, in place of those before. */
        void onLeases(List<Lease> leases);

        void onLease(Lease lease);

        void onUnreachable();

        void onOffHistory();
    }

    StoreFollower(Loop loop, MetadataStore store, byte[] peerSecret, ViewPublisher publisher, Listener listener) {
        this.loop = loop;
        this.store = store;
        this.clusterId = publisher.view().clusterId();
        this.peerSecret = peerSecret;
        this.publisher = publisher;
        this.listener = listener;
    }

    boolean isReachable() {
        return reachable;
    }

    boolean isFollowed() {
        return followed;
    }

    byte[] peerSecret() {
        return peerSecret.clone();
    }

    void start() {
        store.watch(new MetadataStore.Watcher() {
            @Override
            public void onContents(Contents contents) {
                loop.execute(() -> takeContents(contents));
            }

            @Override
            public void onShard(Shard shard) {
                loop.execute(() -> offer(shard));
            }

            @Override
            public void onLease(Lease lease) {
                loop.execute(() -> listener.onLease(lease));
            }

            @Override
            public void onUnreachable(Throwable cause) {
                loop.execute(() -> takeOutage(cause));
            }
        });
    }

    /** Takes a shard from the watch, or from this broker's own write. Either may be the later to tell of it. */
    void offer(Shard shard) {
        if (shard.index() >= ShardState.COUNT) {
            return;
        }
        if (verifying && followed) {
            heldBack.put(shard.index(), shard);
            return;
        }
        ShardCopy known = publisher.newest().get(shard.index());
        ShardCopy offered = inDoubt ? null : readOrNull(known, shard);
        if (offered != null && known.follows(offered)) {
            return;
        }
        if (offered != null
                && offered.follows(known)
                && offered.state().clusterId().equals(clusterId)) {
            publisher.accept(shard.index(), offered);
        } else {
            verify();
        }
    }

    /** Completes when this broker has acted on all that the store holds now. */
    Future<?> catchUp() {
        return readAndJudge()
                .compose(_ -> publisher.reaches(ViewPublisher.revisionsOf(publisher.newest()), CATCH_UP_MS));
    }

    /** Looks again at a store that is in doubt, in case its watch or a read has failed. */
    void recheck() {
        if (inDoubt && !verifying) {
            verify();
        }
    }

    private void takeContents(Contents contents) {
        if (outageLogged) {
            LOG.info("The metadata store can be reached again");
        }
        outageLogged = false;
        reachable = true;
        List<ShardCopy> known = publisher.newest();
        StoreSnapshot found = new StoreSnapshot(contents, known);
        if (!inDoubt && found.whyNotFollowed(clusterId, known) == null) {
            acceptNewer(found);
        } else {
            verify();
        }
        refreshSecret();
        listener.onLeases(contents.leases());
    }

    private void takeOutage(Throwable cause) {
        if (!outageLogged) {
            LOG.warnf(
                    "The metadata store cannot be reached, so the broker goes on with the last known state: %s", cause);
        }
        outageLogged = true;
        reachable = false;
        listener.onUnreachable();
    }

    /** An event can be older than what this broker has written itself. Only a read that starts after that can judge. */
    private void verify() {
        inDoubt = true;
        doubtedAgain = verifying;
        if (!verifying) {
            verifying = true;
            readAndJudge().onComplete(outcome -> {
                verifying = false;
                if (doubtedAgain) {
                    verify();
                } else {
                    inDoubt = outcome.failed() || !followed;
                    List<Shard> arrived = List.copyOf(heldBack.values());
                    heldBack.clear();
                    arrived.forEach(this::offer);
                }
            });
        }
    }

    private Future<?> readAndJudge() {
        List<ShardCopy> before = publisher.newest();
        return loop.receive(store.read()).onSuccess(contents -> {
            StoreSnapshot found = new StoreSnapshot(contents, before);
            String flaw = found.whyNotFollowed(clusterId, before);
            if (flaw == null) {
                if (!followed) {
                    LOG.info("The metadata store is followed again");
                }
                followed = true;
                acceptNewer(found);
                return;
            }
            refreshSecret();
            inDoubt = true;
            if (followed) {
                if (found.restoreRequest() == null) {
                    LOG.errorf("The metadata store %s. Until then the broker goes on with the last known state", flaw);
                } else {
                    LOG.info("The metadata store is being restored");
                }
                followed = false;
                listener.onOffHistory();
            }
        });
    }

    private void acceptNewer(StoreSnapshot found) {
        List<ShardCopy> known = publisher.newest();
        for (int index = 0; index < ShardState.COUNT; index++) {
            ShardCopy shard = found.shards().get(index);
            if (shard.revision() > known.get(index).revision() && shard.follows(known.get(index))) {
                publisher.accept(index, shard);
            }
        }
    }

    /** After a wipe, a broker that started before the others noticed may have made a new one. */
    private void refreshSecret() {
        store.peerSecret().onSuccess(secret -> peerSecret = secret);
    }

    private static @Nullable ShardCopy readOrNull(ShardCopy known, Shard shard) {
        try {
            return known.read(shard.payload());
        } catch (ShardCodec.UnreadableException _) {
            return null;
        }
    }
}
