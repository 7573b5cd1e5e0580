package dev.weir.broker.controller;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.History;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.ShardCodec;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.StartupException;
import dev.weir.protocol.Uuids;
import io.vertx.core.Future;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Settles which cluster a starting broker belongs to and which run it is, or refuses. Runs on the control loop. */
final class Identification {
    private static final int ATTEMPTS = 8;

    private final Platform platform;
    private final Loop loop;
    private final DataFolder folder;
    private final MetadataStore store;
    private final BrokerConfig config;
    private final List<Endpoint> endpoints;
    private final List<ShardCopy> saved;
    private final int brokerId;
    private final long leaseMs;
    private final Backoff backoff = new Backoff(500);
    private int failures;
    private @Nullable BrokerLease rival;
    private long rivalSeenMs;

    /** Who this run is, and the view that it begins with. */
    @SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
    record Result(Identity identity, List<ShardCopy> shards, byte[] peerSecret) {}

    Identification(
            Platform platform,
            DataFolder folder,
            MetadataStore store,
            BrokerConfig config,
            List<Endpoint> endpoints,
            List<ShardCopy> saved) {
        this.platform = platform;
        this.loop = platform.controlLoop();
        this.folder = folder;
        this.store = store;
        this.config = config;
        this.endpoints = endpoints;
        this.saved = saved;
        this.brokerId = config.get(BrokerSettings.BROKER_ID);
        this.leaseMs = config.get(BrokerSettings.BROKER_SESSION_TIMEOUT_MS);
    }

    /** Fails with a {@link StartupException}. */
    Future<Result> run() {
        if (!config.get(BrokerSettings.CORDONED_LOG_DIRS).isEmpty()) {
            return Future.failedFuture(new StartupException(
                    BrokerSettings.CORDONED_LOG_DIRS + " cannot be set at start; alter it on the running broker"));
        }
        return loop.receive(store.read())
                .compose(contents -> examine(new StoreSnapshot(contents, saved)))
                .recover(failure -> {
                    if (failure instanceof StartupException) {
                        return Future.failedFuture(failure);
                    }
                    return ++failures < ATTEMPTS
                            ? loop.after(backoff.nextMs()).compose(_ -> run())
                            : Future.failedFuture(
                                    new StartupException("The metadata store cannot be used: " + failure, failure));
                });
    }

    static StartupException duplicate(BrokerInfo other) {
        Endpoint address = other.peerEndpoint();
        return new StartupException("Broker " + other.id() + " is already running, at " + address.host() + ":"
                + address.port() + "; give each broker its own broker.id");
    }

    private Future<Result> examine(StoreSnapshot found) {
        RestoreRequest restore = found.restoreRequest();
        String clusterId = clusterId(found);
        if (clusterId == null && found.versions().isEmpty()) {
            return foundCluster(found);
        }
        if (restore != null && !restore.clusterId().equals(clusterId)) {
            throw refusal("is being restored for cluster " + restore.clusterId()
                    + ", but this broker's data belongs to cluster " + clusterId);
        }
        String settledId = Objects.requireNonNullElse(clusterId, "");
        String flaw = restore != null ? found.whyForeign(settledId) : found.whyNotFollowed(settledId, saved);
        if (flaw != null) {
            throw refusal(flaw);
        }
        if (mustWaitForRival(found)) {
            return loop.after(leaseMs / 8).compose(_ -> run());
        }
        Identity identity =
                new Identity(settledId, describeSelf(found), found.leaseVersion(BrokerLease.nameOf(brokerId)));
        List<ShardCopy> shards = restore != null ? saved : List.copyOf(found.shards());
        return loop.receive(store.peerSecret()).map(secret -> new Result(identity, shards, secret));
    }

    /** The disk's word comes first. A new disk takes the store's. */
    private @Nullable String clusterId(StoreSnapshot found) {
        String own = folder.clusterId() != null ? folder.clusterId() : StoreSnapshot.clusterIdOf(saved);
        if (own != null) {
            return own;
        }
        RestoreRequest restore = found.restoreRequest();
        return restore != null ? restore.clusterId() : StoreSnapshot.clusterIdOf(found.shards());
    }

    /** Whoever writes the root shard first names the cluster. */
    private Future<Result> foundCluster(StoreSnapshot found) {
        for (BrokerLease lease : found.brokerLeases()) {
            if (lease.held()) {
                throw refusal("is empty, but broker " + lease.broker().id() + " of cluster " + lease.clusterId()
                        + " holds a Lease in it; " + RestoreRequest.ADVICE
                        + ", or delete the Leases to begin a new cluster");
            }
        }
        String clusterId = Uuids.toString(Uuids.random(platform.random()));
        ShardState root = ShardState.empty(
                clusterId, History.NONE.next(0, platform.random().nextLong()));
        return loop.receive(store.writeShard(ShardState.ROOT, ShardCodec.encode(root), null))
                .compose(_ -> run());
    }

    /** The lock on the data folder proves that the last run on this disk has ended. Any other must be seen to. */
    private boolean mustWaitForRival(StoreSnapshot found) {
        BrokerLease lease = found.brokerLease(brokerId);
        if (lease == null || !lease.held()) {
            return false;
        }
        BrokerInfo holder = lease.broker();
        if (holder.diskId().equals(folder.diskId()) && holder.incarnation() <= folder.lastIncarnation()) {
            return false;
        }
        long nowMs = platform.clock().monotonicMillis();
        if (rival == null) {
            rival = lease;
            rivalSeenMs = nowMs;
        } else if (!rival.version().equals(lease.version())) {
            throw duplicate(holder);
        }
        BrokerRecord record =
                found.shards().get(ShardState.ROOT).state().brokers().get(brokerId);
        boolean fenced = record != null && record.info().equals(holder) && !record.alive();
        return !fenced && nowMs - rivalSeenMs <= leaseMs;
    }

    private BrokerInfo describeSelf(StoreSnapshot found) {
        String peerListener = config.get(BrokerSettings.INTER_BROKER_LISTENER_NAME);
        Endpoint peerEndpoint = endpoints.stream()
                .filter(endpoint -> endpoint.listener().equals(peerListener))
                .findFirst()
                .orElseThrow(() -> new StartupException(
                        "advertised.listeners has no " + peerListener + " for other brokers to use"));
        String rack = config.get(BrokerSettings.BROKER_RACK).orElse(null);
        return new BrokerInfo(
                brokerId,
                nextIncarnation(found),
                folder.diskId(),
                rack,
                List.copyOf(endpoints),
                peerEndpoint,
                platform.loops().size());
    }

    /** The time keeps it rising even when both the disk and the store have forgotten the runs before. */
    private long nextIncarnation(StoreSnapshot found) {
        BrokerLease lease = found.brokerLease(brokerId);
        long last = Math.max(
                folder.lastIncarnation(), lease == null ? 0 : lease.broker().incarnation());
        for (ShardCopy shard : found.shards()) {
            BrokerRecord record = shard.state().brokers().get(brokerId);
            last = Math.max(last, record == null ? 0 : record.info().incarnation());
        }
        return Math.max(last + 1, platform.clock().wallMillis());
    }

    private static StartupException refusal(String reason) {
        return new StartupException("The metadata store " + reason);
    }
}
