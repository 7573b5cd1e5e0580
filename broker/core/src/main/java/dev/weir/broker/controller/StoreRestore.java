package dev.weir.broker.controller;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.controller.decision.Restoration;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.SavedViews;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.StartupException;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Has a wiped or rolled-back store rebuilt from the views on the brokers' disks. It only files the request: the
 * controller, now or once the brokers are started, takes the newest of all their views. So it does not matter which
 * broker's disk this reads, nor whether that broker is running. It works on the control loop.
 */
public final class StoreRestore {
    private static final long POLL_MS = 200;
    private static final long PATIENCE_MS = 60_000;

    private final Platform platform;
    private final Loop loop;
    private final Disk disk;
    private final MetadataStore store;
    private final BrokerConfig config;

    /**
     * How far a restore has come.
     *
     * @param restored false if it stays on file, to be carried out when the brokers run
     * @param awaited the brokers that are needed and not running, as far as this disk's view knows
     */
    public record Outcome(boolean restored, List<Integer> awaited) {
        /** One line for the operator. */
        public String message() {
            if (restored) {
                return "The metadata store is restored.";
            }
            return awaited.isEmpty()
                    ? "The restore is requested, but not yet done. The controller's log says what it waits for."
                    : "The restore is requested. It completes by itself once brokers " + awaited
                            + " are running; none becomes ready before all are started. If one is lost for good, run this again with --without ID.";
        }
    }

    /** @param config any one broker's */
    public StoreRestore(Platform platform, Disk disk, MetadataStore store, BrokerConfig config) {
        this.platform = platform;
        this.loop = platform.controlLoop();
        this.disk = disk;
        this.store = store;
        this.config = config;
    }

    /**
     * Files the request, and waits while running brokers carry it out. Fails with a {@link StartupException}.
     *
     * @param without brokers that are lost for good, and not to be waited for
     */
    public Future<Outcome> run(Set<Integer> without) {
        Path folder = config.get(BrokerSettings.LOG_DIRS).toAbsolutePath().normalize();
        return loop.offload(platform.workers("restore", 1), () -> new SavedViews(disk, folder).shards())
                .compose(saved -> read(saved).compose(found -> request(folder, saved, found, without)))
                .recover(failure -> Future.failedFuture(
                        failure instanceof StartupException
                                ? failure
                                : new StartupException(
                                        "The restore failed, and can be run again: " + failure, failure)));
    }

    private Future<Outcome> request(Path folder, List<ShardCopy> saved, StoreSnapshot found, Set<Integer> without) {
        String clusterId = StoreSnapshot.clusterIdOf(saved);
        if (clusterId == null) {
            throw new StartupException(
                    folder + " holds no saved view of a cluster; use the file of a broker that has its data");
        }
        String foreign = found.whyForeign(clusterId);
        if (foreign != null) {
            throw new StartupException("The metadata store " + foreign + "; it is left as it is");
        }
        Set<Integer> needed = new TreeSet<>();
        saved.forEach(shard -> needed.addAll(Restoration.witnesses(shard.state())));
        needed.removeAll(without);
        long startMs = platform.clock().monotonicMillis();
        return loop.receive(RestoreRequest.file(store, clusterId, without, found.leaseVersion(RestoreRequest.LEASE)))
                .compose(_ -> follow(found, needed, startMs));
    }

    private Future<Outcome> follow(StoreSnapshot atStart, Set<Integer> needed, long startMs) {
        return loop.after(POLL_MS).compose(_ -> read(atStart.shards())).compose(now -> {
            if (now.restoreRequest() == null) {
                return Future.succeededFuture(new Outcome(true, List.of()));
            }
            List<Integer> silent = needed.stream()
                    .filter(brokerId -> !hasRenewed(brokerId, atStart, now))
                    .toList();
            long patienceMs = silent.isEmpty() ? PATIENCE_MS : config.get(BrokerSettings.BROKER_SESSION_TIMEOUT_MS) / 2;
            return platform.clock().monotonicMillis() - startMs > patienceMs
                    ? Future.succeededFuture(new Outcome(false, silent))
                    : follow(atStart, needed, startMs);
        });
    }

    private static boolean hasRenewed(int brokerId, StoreSnapshot before, StoreSnapshot now) {
        BrokerLease lease = now.brokerLease(brokerId);
        return lease != null && lease.held() && !lease.equals(before.brokerLease(brokerId));
    }

    private Future<StoreSnapshot> read(List<ShardCopy> known) {
        return loop.receive(store.read()).map(contents -> new StoreSnapshot(contents, known));
    }
}
