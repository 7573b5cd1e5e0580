package dev.weir.broker.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.log.JournaledLogStore;
import dev.weir.broker.log.LogStore;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.peer.SimulatedNetwork;
import dev.weir.broker.replication.Partition;
import dev.weir.broker.replication.ReplicaSet;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.broker.runtime.Simulation;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import dev.weir.protocol.record.BatchBuilder;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** One broker with real logs and replicas, on simulated time and disk, in a {@link ScriptedCluster}. */
@SuppressWarnings("TypeParameterUnusedInFormals") // the message classes do not link a request to its answer's type
public abstract class ScriptedBroker {
    protected static final Path DATA_FOLDER = Path.of("/data");

    /** Enough for any number of hops between loops, and for a few syncs. */
    private static final long SETTLE_MS = 20;

    public final Simulation simulation = new Simulation(1);
    protected SimulatedPlatform platform = simulation.platform(2);
    public final ScriptedCluster cluster = new ScriptedCluster(platform);
    protected BrokerConfig config;
    protected LogStore logs;
    protected ReplicaSet replicas;
    protected InProcessClient client;

    private final SimulatedDisk disk = new SimulatedDisk();
    private final Map<String, String> settings = new HashMap<>();

    /** Wires the handlers under test into {@link #client}. */
    protected abstract void register();

    protected final void start(String... keysAndValues) {
        for (int i = 0; i < keysAndValues.length; i += 2) {
            settings.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        config = BrokerConfig.of(settings);
        cluster.next.config(config);
        cluster.publish();
        Disk run = disk.forProcess();
        logs = JournaledLogStore.open(platform, run, DataFolder.open(run, DATA_FOLDER, 0, platform.random()), config);
        replicas = new ReplicaSet(
                platform,
                cluster,
                cluster,
                logs,
                new SimulatedNetwork(simulation).attach(platform, 0, ViewBuilder.INCARNATION));
        client = new InProcessClient(platform);
        register();
        replicas.start();
        settle();
    }

    /** Cuts the power, and starts again with these settings changed. */
    public final void restart(String... keysAndValues) {
        platform.kill();
        disk.losePower(simulation.seed());
        platform = simulation.platform(2);
        cluster.moveTo(platform);
        start(keysAndValues);
    }

    public final void publish() {
        cluster.publish();
        settle();
    }

    public final void useListener(String name) {
        client.useListener(name);
    }

    public final <R extends Response> Future<R> send(Request request) {
        return send(request, request.apiKey().highestVersion());
    }

    public final <R extends Response> Future<R> send(Request request, int version) {
        return client.send(request, version);
    }

    public final <R extends Response> R ask(Request request) {
        return await(send(request));
    }

    public final <R extends Response> R ask(Request request, int version) {
        return await(send(request, version));
    }

    public final <T> T await(Future<T> outcome) {
        return simulation.await(outcome);
    }

    public final void runFor(long millis) {
        simulation.runFor(millis);
    }

    /** Lets everything happen that waits for no timer. */
    public final void settle() {
        runFor(SETTLE_MS);
    }

    public final void appendTo(String topic, int records) {
        for (int i = 0; i < records; i++) {
            append(topic, null, new byte[1]);
        }
    }

    /** Commits one record to the topic's first partition. */
    public final void append(String topic, byte[] key, byte[] value) {
        Partition partition = replicas.find(topic, 0);
        ByteBuf batch = new BatchBuilder(platform.allocator())
                .append(platform.wallMillis(), key, value)
                .build();
        Promise<ErrorCode> settled = Promise.promise();
        platform.runOn(partition.loop(), () -> partition.append(batch, true, settled::complete));
        batch.release();
        assertThat(await(settled.future())).isEqualTo(ErrorCode.NONE);
    }
}
