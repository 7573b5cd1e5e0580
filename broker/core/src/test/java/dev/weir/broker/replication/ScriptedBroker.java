package dev.weir.broker.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.controller.ControllerClient.IsrChange;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.log.Appended;
import dev.weir.broker.log.JournaledLogStore;
import dev.weir.broker.log.LogReader;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.replication.Partition.AppendListener;
import dev.weir.broker.runtime.Clock;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.record.BatchBuilder;
import dev.weir.protocol.record.RecordBatch;
import dev.weir.protocol.record.RecordReader;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** One run of a broker in a {@link ScriptedCluster}. Its helpers act on the first partition unless they name another. */
final class ScriptedBroker implements Cluster, ControllerClient {
    static final Path DATA = Path.of("/data");

    /** An append and, once it has settled, its outcome. */
    static final class Write implements AppendListener {
        Appended appended;
        ErrorCode outcome;

        @Override
        public void onSettled(ErrorCode error) {
            assertThat(outcome).as("an earlier outcome").isNull();
            assertThat(appended).as("the result of the append").isNotNull();
            outcome = error;
        }
    }

    final SimulatedPlatform platform;
    final SimulatedDisk disk;
    final LogStore logs;
    final ReplicaSet replicas;
    boolean holdsLease = true;

    private final ScriptedCluster cluster;
    private final BrokerInfo self;
    private final List<Runnable> stalledDiskWork = new ArrayList<>();
    private Consumer<ClusterView> subscriber;
    private ClusterView view;
    private ClusterView newestView;
    private boolean viewsHeld;
    private boolean diskStalled;

    ScriptedBroker(ScriptedCluster cluster, int id, long incarnation, SimulatedDisk disk) {
        int loops = 1 + id % 2;
        BrokerInfo plain = ViewBuilder.broker(id);
        this.cluster = cluster;
        this.disk = disk;
        this.self = new BrokerInfo(
                id, incarnation, plain.diskId(), "rack-" + id, plain.endpoints(), plain.peerEndpoint(), loops);
        this.platform = cluster.simulation.platform(loops);
        Disk files = disk.forProcess();
        DataFolder folder = DataFolder.open(files, DATA, id, platform.random());
        this.logs = JournaledLogStore.open(new StallingPlatform(), files, folder, cluster.config);
        this.replicas = new ReplicaSet(platform, this, this, logs, cluster.network.attach(platform, id, incarnation));
        replicas.start();
    }

    static ByteBuf batch(long producerId, int sequence, String... values) {
        try (BatchBuilder builder = new BatchBuilder(UnpooledByteBufAllocator.DEFAULT)) {
            if (producerId >= 0) {
                builder.producer(producerId, (short) 0, sequence);
            }
            for (String value : values) {
                builder.append(1_800_000_000_000L, null, value.getBytes(UTF_8));
            }
            return builder.build();
        }
    }

    Partition partition() {
        return partition(0);
    }

    Partition partition(int index) {
        return replicas.find(ScriptedCluster.TOPIC, index);
    }

    long highWatermark() {
        return partition().highWatermark();
    }

    long endOffset() {
        return partition().log().endOffset();
    }

    /** Appends one batch with acks=all, and lets a moment pass. */
    Write write(String... values) {
        Write write = append(0, batch(-1, 0, values), true);
        cluster.settle();
        return write;
    }

    /** The same with acks=1. */
    Write writeToLeader(String... values) {
        Write write = append(0, batch(-1, 0, values), false);
        cluster.settle();
        return write;
    }

    Write append(int index, ByteBuf batch, boolean allReplicas) {
        Partition partition = partition(index);
        Write write = new Write();
        try {
            write.appended = platform.on(partition.loop(), () -> partition.append(batch, allReplicas, write));
        } catch (ApiException refusal) {
            write.outcome = refusal.errorCode();
        } finally {
            batch.release();
        }
        return write;
    }

    <T> T onPartition(Function<Partition, T> step) {
        return platform.on(partition().loop(), () -> step.apply(partition()));
    }

    /** All that the log holds from its start, committed or not. */
    List<String> values() {
        LogReader log = partition().log();
        List<String> values = new ArrayList<>();
        for (long offset = log.startOffset(); offset < log.endOffset(); ) {
            long from = offset;
            ByteBuf batch = cluster.simulation.await(onPartition(_ -> log.readIntoBuffer(from, log.endOffset(), 1)));
            try (RecordReader records = new RecordReader(batch, batch.readerIndex())) {
                while (records.next()) {
                    if (records.offset() >= from) {
                        values.add(records.value().toString(UTF_8));
                    }
                }
            }
            offset = RecordBatch.lastOffset(batch, batch.readerIndex()) + 1;
            batch.release();
        }
        return values;
    }

    void kill() {
        platform.kill();
        disk.killProcess();
        cluster.simulation.runFor(1);
    }

    void stallDisk() {
        diskStalled = true;
    }

    void resumeDisk() {
        diskStalled = false;
        stalledDiskWork.forEach(Runnable::run);
        stalledDiskWork.clear();
        cluster.settle();
    }

    void holdViews() {
        viewsHeld = true;
    }

    void releaseViews() {
        viewsHeld = false;
        receive(newestView);
        cluster.settle();
    }

    void receive(ClusterView next) {
        newestView = next;
        if (!viewsHeld) {
            platform.controlLoop().execute(() -> {
                subscriber.accept(next);
                view = next;
            });
        }
    }

    @Override
    public BrokerInfo self() {
        return self;
    }

    @Override
    public ClusterView view() {
        return view;
    }

    @Override
    public void subscribe(Consumer<ClusterView> onlySubscriber) {
        subscriber = onlySubscriber;
    }

    @Override
    public boolean holdsLease() {
        return holdsLease;
    }

    @Override
    public Future<ErrorCode> changeIsr(IsrChange change) {
        return cluster.propose(change);
    }

    @Override
    public void confirmDeleted(ReplicaId replica) {
        cluster.confirmedDeletions.add(replica);
    }

    @Override
    public Future<Void> reportDamaged(List<ReplicaId> damaged) {
        return Future.succeededFuture();
    }

    @Override
    public Future<Response> administer(Request request, short version) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Future<Void> ensureTopic(String name) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Future<Long> nextProducerId() {
        throw new UnsupportedOperationException();
    }

    /** The log store's process, whose workers stop while the disk is stalled. */
    private final class StallingPlatform implements Platform {
        @Override
        public Executor workers(String name, int threads) {
            Executor workers = platform.workers(name, threads);
            return task -> {
                if (diskStalled) {
                    stalledDiskWork.add(() -> workers.execute(task));
                } else {
                    workers.execute(task);
                }
            };
        }

        @Override
        public Clock clock() {
            return platform.clock();
        }

        @Override
        public List<Loop> loops() {
            return platform.loops();
        }

        @Override
        public Loop controlLoop() {
            return platform.controlLoop();
        }

        @Override
        public ByteBufAllocator allocator() {
            return platform.allocator();
        }

        @Override
        public RandomGenerator random() {
            return platform.random();
        }

        @Override
        public void halt(String reason, Throwable cause) {
            platform.halt(reason, cause);
        }
    }
}
