package dev.weir.broker;

import dev.weir.broker.api.ApiTable;
import dev.weir.broker.api.PartitionFinder;
import dev.weir.broker.api.admin.AdminApis;
import dev.weir.broker.api.fetch.FetchApis;
import dev.weir.broker.api.group.GroupApis;
import dev.weir.broker.api.produce.ProduceHandler;
import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.controller.ClusterMember;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.group.GroupCoordinator;
import dev.weir.broker.log.JournaledLogStore;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.directory.DirectoryStore;
import dev.weir.broker.metrics.MetricSource;
import dev.weir.broker.network.Listeners;
import dev.weir.broker.network.Sockets;
import dev.weir.broker.peer.SocketTransport;
import dev.weir.broker.replication.ReplicaSet;
import dev.weir.broker.runtime.Futures;
import dev.weir.broker.runtime.Gate;
import dev.weir.broker.runtime.StartupException;
import dev.weir.broker.runtime.VertxPlatform;
import dev.weir.protocol.ApiKey;
import dev.weir.protocol.message.ProduceRequest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A running broker. This class only wires the parts, and starts and stops them in order. */
public final class Broker implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Broker.class);
    private static final int HALTED_EXIT_CODE = 70;

    private final Foundation foundation;
    private final DataFolder folder;
    private final ClusterMember member;
    private final LogStore logs;
    private final ReplicaSet replicas;
    private final List<MetricSource> metricSources = new ArrayList<>();
    private volatile boolean stopping;

    private Broker(BrokerConfig config, Disk disk, StoreFactory stores, Foundation foundation) {
        this.foundation = foundation;
        VertxPlatform platform = foundation.platform;
        folder = DataFolder.open(
                disk, config.get(BrokerSettings.LOG_DIRS), config.get(BrokerSettings.BROKER_ID), platform.random());
        foundation.folder = folder;
        foundation.ports.bind(platform);
        MetadataStore store = stores.open(platform);
        foundation.store = store;

        // The store is asked first, so that a disk from another cluster is refused before recovery writes to it.
        member = Futures.join(
                ClusterMember.identify(platform, disk, folder, store, config, foundation.ports.advertised()));
        logs = JournaledLogStore.open(platform, disk, folder, config);
        SocketTransport peers = new SocketTransport(
                platform, foundation.sockets, member.view().clusterId(), member.self(), member::peerSecret);
        replicas = new ReplicaSet(platform, member, member.controller(), logs, peers);

        Gate joined = new Gate();
        Listeners listeners = new Listeners(platform, config, foundation.sockets, apis(config, joined), peers);
        metricSources.addAll(List.of(foundation.sockets, listeners, member, logs, replicas));
        replicas.start();
        foundation.ports.accept(listeners);
        Futures.join(member.join(peers, logs.recovered(), logs.damaged(), replicas));
        joined.open();
    }

    /**
     * Blocks until the broker serves clients.
     *
     * @throws StartupException for a cause that the user can mend
     */
    public static Broker start(BrokerConfig config, Disk disk, StoreFactory stores) {
        return start(config, disk, stores, Broker::haltProcess);
    }

    static Broker start(BrokerConfig config, Disk disk, StoreFactory stores, BiConsumer<String, Throwable> onHalt) {
        Foundation foundation = new Foundation(config, onHalt);
        try {
            return new Broker(config, disk, stores, foundation);
        } catch (RuntimeException e) {
            foundation.release();
            throw e;
        }
    }

    /** The store under {@code metadata.dir}. */
    public static StoreFactory directoryStore(BrokerConfig config, Disk disk) {
        return platform -> new DirectoryStore(platform, disk, config.get(BrokerSettings.METADATA_DIR));
    }

    public Cluster cluster() {
        return member;
    }

    public List<MetricSource> metricSources() {
        return List.copyOf(metricSources);
    }

    /** It stays true through an outage of the store, during which the broker goes on serving. */
    public boolean isReady() {
        return !stopping;
    }

    /** Hands over what this broker leads, then writes everything out. Clients are redirected until the very end. */
    @Override
    public synchronized void close() {
        if (stopping) {
            return;
        }
        stopping = true;
        try {
            Futures.join(member.leave());
            Futures.join(replicas.close());
            Futures.join(logs.close());
            folder.markCleanStop();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            foundation.release();
        }
    }

    /** Ends every thread and socket with nothing handed over or written out, as a crash does. */
    synchronized void abort() {
        if (!stopping) {
            stopping = true;
            foundation.release();
        }
    }

    private ApiTable apis(BrokerConfig config, Gate joined) {
        VertxPlatform platform = foundation.platform;
        ApiTable apis =
                new ApiTable(joined, member.view().clusterId(), member.self().id());
        PartitionFinder finder = new PartitionFinder(member, replicas);
        ProduceHandler produce = new ProduceHandler(platform, finder, logs);
        GroupCoordinator groups = GroupCoordinator.start(config, platform, member, replicas);
        apis.registerPipelined(ApiKey.PRODUCE, ProduceRequest.class, produce);
        MetricSource fetch = FetchApis.register(apis, platform, config, finder, foundation.sockets.answers());
        AdminApis.register(apis, member, member.controller(), replicas, folder.path(), logs::space);
        GroupApis.register(apis, groups, member, member.controller(), platform.clock());
        metricSources.addAll(List.of(produce, fetch, groups));
        return apis;
    }

    /** No shutdown hook runs: after a failed sync or a broken invariant, the next start's recovery knows best. */
    private static void haltProcess(String reason, Throwable cause) {
        try {
            LOG.fatalf(cause, "Stopping at once. %s", reason);
        } finally {
            Runtime.getRuntime().halt(HALTED_EXIT_CODE);
        }
    }

    /** What a broker takes from the system, and gives back however far its start got. */
    private static final class Foundation {
        final VertxPlatform platform;
        final Sockets sockets;
        final Ports ports;

        @Nullable
        DataFolder folder;

        @Nullable
        MetadataStore store;

        Foundation(BrokerConfig config, BiConsumer<String, Throwable> onHalt) {
            platform = new VertxPlatform(
                    config.get(BrokerSettings.EVENT_LOOPS),
                    config.get(BrokerSettings.NETWORK_NATIVE_TRANSPORT),
                    onHalt);
            sockets = new Sockets(platform, config);
            ports = new Ports(config);
        }

        /** The folder stays locked until no thread is left that could write to it. */
        void release() {
            ports.close();
            if (store != null) {
                store.close();
            }
            platform.close();
            sockets.close();
            try {
                if (folder != null) {
                    folder.close();
                }
            } catch (IOException e) {
                LOG.warnf("The data folder's lock stays until this process ends: %s", e.getMessage());
            }
        }
    }
}
