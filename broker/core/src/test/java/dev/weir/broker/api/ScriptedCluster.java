package dev.weir.broker.api;

import dev.weir.broker.controller.ControllerClient;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.runtime.SimulatedPlatform;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Request;
import dev.weir.protocol.Response;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Broker 0's cluster and controller, as a test decides them. */
public final class ScriptedCluster implements Cluster, ControllerClient {
    public final ViewBuilder next = new ViewBuilder().brokers(0);
    public boolean holdsLease = true;

    /** While it is away, nothing that is asked of the controller completes. */
    public boolean controllerIsAway;

    private final List<Consumer<ClusterView>> subscribers = new ArrayList<>();
    private SimulatedPlatform platform;
    private ClusterView view = next.build();
    private long producerIds;

    public ScriptedCluster(SimulatedPlatform platform) {
        this.platform = platform;
    }

    /** Serves a new run of the broker, which subscribes afresh. */
    public void moveTo(SimulatedPlatform restarted) {
        platform = restarted;
        subscribers.clear();
    }

    /** Makes what {@link #next} holds the current view. */
    public void publish() {
        ClusterView built = next.build();
        platform.runOn(platform.controlLoop(), () -> subscribers.forEach(subscriber -> subscriber.accept(built)));
        view = built;
    }

    @Override
    public BrokerInfo self() {
        return ViewBuilder.broker(0);
    }

    @Override
    public ClusterView view() {
        return view;
    }

    @Override
    public void subscribe(Consumer<ClusterView> subscriber) {
        subscribers.add(subscriber);
        platform.runOn(platform.controlLoop(), () -> subscriber.accept(view));
    }

    @Override
    public boolean holdsLease() {
        return holdsLease;
    }

    @Override
    public Future<Response> administer(Request request, short version) {
        throw new UnsupportedOperationException("a test changes the cluster through its view");
    }

    @Override
    public Future<Void> ensureTopic(String name) {
        Promise<Void> created = Promise.promise();
        if (!controllerIsAway) {
            platform.controlLoop().schedule(10, () -> {
                next.topic(name, ViewBuilder.partition(0));
                publish();
                created.complete();
            });
        }
        return created.future();
    }

    @Override
    public Future<Long> nextProducerId() {
        return controllerIsAway ? Future.failedFuture("no controller") : Future.succeededFuture(producerIds++);
    }

    @Override
    public Future<ErrorCode> changeIsr(IsrChange change) {
        return Promise.<ErrorCode>promise().future();
    }

    @Override
    public void confirmDeleted(ReplicaId replica) {}

    @Override
    public Future<Void> reportDamaged(List<ReplicaId> replicas) {
        return Future.succeededFuture();
    }
}
