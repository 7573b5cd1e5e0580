package dev.weir.broker.controller;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.Endpoint;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.SavedViews;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.peer.PeerTransport;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.StartupException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One broker's part in its cluster, from {@link #identify} through {@link #join} to {@link #leave}. Any thread may call
 * it. Its state belongs to the control loop, where its results complete.
 */
public final class ClusterMember implements Cluster, MetricSource {
    private static final Logger LOG = Logger.getLogger(ClusterMember.class);

    private static final int RENEWALS_PER_LEASE = 5;
    private static final int CHECKS_PER_LEASE = 20;
    private static final long CHORES_MS = 1_000;

    private final Loop loop;
    private final Executor diskThread;
    private final DataFolder folder;
    private final Identity identity;
    private final long leaseMs;
    private final ViewPublisher publisher;
    private final StoreFollower follower;
    private final OwnLease ownLease;
    private final Liveness liveness;
    private final Peers peers;
    private final ControllerSeat seat;
    private final ControllerProbe probe;
    private final Controller controller;
    private final Chores chores;
    private final ControllerRoute route;
    private final ProducerIds producerIds;
    private final ControllerClient client;
    private final Registrar registrar;
    private final Promise<Void> handedOver = Promise.promise();
    private @Nullable Future<Void> departure;
    private boolean joining;
    private boolean stopped;

    private ClusterMember(
            Platform platform,
            Executor diskThread,
            DataFolder folder,
            MetadataStore store,
            BrokerConfig config,
            SavedViews savedViews,
            Identification.Result found) {
        this.loop = platform.controlLoop();
        this.diskThread = diskThread;
        this.folder = folder;
        this.identity = found.identity();
        this.leaseMs = config.get(BrokerSettings.BROKER_SESSION_TIMEOUT_MS);
        BrokerInfo self = identity.broker();
        publisher = new ViewPublisher(platform, diskThread, savedViews, identity.clusterId(), config);
        follower = new StoreFollower(loop, store, found.peerSecret(), publisher, new StoreEvents());
        ownLease = new OwnLease(platform, store, identity, leaseMs, follower::catchUp);
        liveness = new Liveness(self, platform.clock(), leaseMs, this::onLivenessChanged);
        peers = new Peers(self.id(), loop, liveness);
        seat = new ControllerSeat(loop, store, self, liveness, this::onControllerChanged);
        probe = new ControllerProbe(platform.clock(), peers, seat, liveness, leaseMs);
        Succession succession = new Succession(loop, store, identity, peers, seat, publisher, leaseMs);
        controller = new Controller(platform, store, config, succession, liveness, publisher, follower);
        LogSurvey survey = new LogSurvey(controller, peers, leaseMs);
        chores = new Chores(controller, survey, brokerId -> liveness.isSteady(brokerId) && peers.isLinked(brokerId));
        route = new ControllerRoute(loop, platform.clock(), peers, seat, publisher);
        producerIds = new ProducerIds(route);
        client = new RoutedClient(self.id(), loop, route, publisher, producerIds);
        registrar = new Registrar(loop, identity, route);
        controller.afterMembershipChange(chores::run);
        new ControllerService(controller, survey).serve(peers);
    }

    /**
     * Reads the store, founding a cluster in an empty one, and settles the cluster's id, this run's incarnation and the
     * peer secret. No other broker can tell yet. Fails with a {@link StartupException} if this one must not join.
     *
     * @param endpoints the advertised listeners, with the ports that were bound
     */
    public static Future<ClusterMember> identify(
            Platform platform,
            Disk disk,
            DataFolder folder,
            MetadataStore store,
            BrokerConfig config,
            List<Endpoint> endpoints) {
        Loop loop = platform.controlLoop();
        Executor diskThread = platform.workers("cluster-view", 1);
        return loop.offload(diskThread, () -> new SavedViews(disk, folder.path()))
                .compose(saved -> new Identification(platform, folder, store, config, endpoints, saved.shards())
                        .run()
                        .compose(found -> loop.offload(diskThread, () -> {
                            saved.save(found.shards());
                            return found;
                        }))
                        .map(found -> new ClusterMember(platform, diskThread, folder, store, config, saved, found)))
                .recover(failure -> explain(failure, folder));
    }

    /**
     * Takes the Lease, stamps the data folder, starts giving views to subscribers, and registers. Completes when this
     * run is alive in its own view, which may take as long as an outage or a restore lasts. Call it once the logs are
     * recovered and the peers' listener accepts.
     *
     * @param damaged those of {@code recovered} that are known to have lost records
     */
    public Future<Void> join(
            PeerTransport transport, Set<ReplicaId> recovered, Set<ReplicaId> damaged, LogEnds logEnds) {
        return loop.call(() -> {
                    if (departure != null) {
                        throw Registrar.stoppedEarly();
                    }
                    joining = true;
                    publisher.subscribe(registrar::onView);
                    publisher.subscribe(_ -> loop.execute(this::checkHandover));
                    new MemberService(loop, self(), publisher, logEnds, damaged).serve(peers);
                    peers.open(transport);
                    ownLease.renew();
                    follower.start();
                    repeat(leaseMs / RENEWALS_PER_LEASE, this::renewLease);
                    return ownLease.taken();
                })
                .compose(_ -> loop.offload(diskThread, this::stampFolder))
                .compose(_ -> {
                    // Only now: a replica that a subscriber creates empty must never pass for the last run's.
                    publisher.start();
                    seat.stand();
                    repeat(leaseMs / CHECKS_PER_LEASE, this::checkLeases);
                    repeat(CHORES_MS, this::doChores);
                    return registrar.register(folder, recovered, damaged);
                })
                .recover(failure -> explain(failure, folder));
    }

    /**
     * Gives up the Lease, at which others take over this broker's leaderships and, if it has it, the controller's seat.
     * Completes when its own view shows that, at once if nobody could, and after one Lease's time at the latest.
     */
    public Future<Void> leave() {
        return loop.call(() -> {
            if (departure == null) {
                departure = loop.within(leaseMs, joining ? handOver() : Future.succeededFuture())
                        .transform(outcome -> {
                            if (outcome.failed()) {
                                LOG.warn("Stopping before the other brokers have taken over");
                            }
                            stopped = true;
                            route.close();
                            peers.close();
                            return Future.succeededFuture();
                        });
            }
            return departure;
        });
    }

    public ControllerClient controller() {
        return client;
    }

    /** The secret as it is now. It can change when the store is wiped, so ask for it at each handshake. */
    public byte[] peerSecret() {
        return follower.peerSecret();
    }

    @Override
    public BrokerInfo self() {
        return identity.broker();
    }

    @Override
    public ClusterView view() {
        return publisher.view();
    }

    @Override
    public void subscribe(Consumer<ClusterView> subscriber) {
        loop.execute(() -> publisher.subscribe(subscriber));
    }

    @Override
    public boolean holdsLease() {
        return ownLease.isHeld() && follower.isFollowed();
    }

    @Override
    public Future<?> collect(MetricSink sink) {
        ClusterMetrics.report(publisher.view(), sink);
        controller.counts().report(sink);
        sink.value(ClusterMetrics.STORE_REACHABLE, follower.isReachable() ? 1 : 0);
        sink.value(ClusterMetrics.STORE_FOLLOWED, follower.isFollowed() ? 1 : 0);
        sink.value(ClusterMetrics.LEASE_HELD, holdsLease() ? 1 : 0);
        return loop.call(() -> Future.succeededFuture(controller.isActive()))
                .onSuccess(active -> sink.value(ClusterMetrics.CONTROLLER, active ? 1 : 0));
    }

    private Identity stampFolder() throws IOException {
        folder.stamp(identity.clusterId(), self().incarnation(), view().config().get(BrokerSettings.DURABILITY));
        return identity;
    }

    private Future<?> handOver() {
        registrar.cancel();
        liveness.leave();
        loop.execute(this::checkHandover);
        Future<Void> givenUp = ownLease.giveUp();
        return follower.isReachable() ? givenUp.compose(_ -> handedOver.future()) : Future.succeededFuture();
    }

    private void checkHandover() {
        if (departure == null) {
            return;
        }
        BrokerInfo alive = view().broker(self().id());
        boolean nobodyCan = liveness.others().isEmpty() || !follower.isFollowed();
        if (nobodyCan || alive == null || alive.incarnation() != self().incarnation()) {
            handedOver.tryComplete();
        }
    }

    private void renewLease() {
        if (!probe.isCutOff()) {
            ownLease.renew();
        }
    }

    private void checkLeases() {
        liveness.expireLeases();
        seat.reconsider();
    }

    private void doChores() {
        follower.recheck();
        probe.probe();
        chores.run();
        producerIds.keepStocked();
    }

    private void onLivenessChanged() {
        seat.reconsider();
        peers.followLiveness();
        controller.wake();
        checkHandover();
    }

    private void onControllerChanged(int controllerId) {
        controller.setSeated(controllerId == self().id());
        publisher.setController(controllerId);
        loop.execute(route::onControllerChanged);
    }

    private void repeat(long periodMs, Runnable task) {
        loop.schedule(periodMs, () -> {
            if (!stopped) {
                repeat(periodMs, task);
                task.run();
            }
        });
    }

    private static <T> Future<T> explain(Throwable failure, DataFolder folder) {
        return Future.failedFuture(
                failure instanceof IOException
                        ? new StartupException(
                                "The data folder " + folder.path() + " cannot be used: " + failure, failure)
                        : failure);
    }

    private final class StoreEvents implements StoreFollower.Listener {
        @Override
        public void onLeases(List<Lease> leases) {
            Lease seatLease = null;
            for (Lease lease : leases) {
                if (lease.name().equals(ControllerSeat.LEASE)) {
                    seatLease = lease;
                } else {
                    onLease(lease);
                }
            }
            seat.observe(seatLease);
            controller.wake();
        }

        @Override
        public void onLease(Lease lease) {
            BrokerLease broker = BrokerLease.of(lease);
            RestoreRequest restore = RestoreRequest.of(lease);
            if (broker != null && broker.clusterId().equals(identity.clusterId())) {
                liveness.observe(broker);
            } else if (restore != null) {
                controller.onRestoreRequested(restore);
            } else if (lease.name().equals(ControllerSeat.LEASE)) {
                seat.observe(lease);
            }
        }

        @Override
        public void onUnreachable() {
            liveness.onOutage();
            seat.onOutage();
            controller.endTerm();
        }

        @Override
        public void onOffHistory() {
            controller.endTerm();
        }
    }
}
