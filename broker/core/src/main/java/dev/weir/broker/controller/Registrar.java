package dev.weir.broker.controller;

import dev.weir.broker.controller.message.Inventory;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.PlacedReplica;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.ShardedView;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.StartupException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Tells the controller of this run until every shard has it alive. It belongs to the control loop. */
final class Registrar {
    private static final Logger LOG = Logger.getLogger(Registrar.class);

    private final Loop loop;
    private final Identity identity;
    private final ControllerRoute route;
    private final Backoff backoff = new Backoff(1_000);
    private final Promise<Void> registered = Promise.promise();

    Registrar(Loop loop, Identity identity, ControllerRoute route) {
        this.loop = loop;
        this.identity = identity;
        this.route = route;
    }

    /** There is no deadline: a broker waits for as long as its cluster does, and says why. */
    Future<Void> register(DataFolder folder, Set<ReplicaId> recovered, Set<ReplicaId> damaged) {
        BrokerInfo self = identity.broker();
        List<PlacedReplica> intact = recovered.stream()
                .filter(replica -> folder.keptEverything() && !damaged.contains(replica))
                .map(replica -> new PlacedReplica(self.id(), replica))
                .toList();
        Inventory inventory = new Inventory()
                .brokerId(self.id())
                .previousIncarnation(folder.lastIncarnation())
                .intactReplicas(PlacedReplica.pack(intact));
        BrokerLease.annotations(identity.clusterId(), self)
                .forEach((key, value) -> inventory.annotations.add(
                        new Inventory.Annotation().key(key).value(value)));
        send(inventory);
        return registered.future();
    }

    void onView(ShardedView view) {
        if (!registered.future().isComplete()
                && view.shards().stream()
                        .allMatch(shard -> isSelf(
                                shard.state().brokers().get(identity.broker().id())))) {
            // In a later task, by when this view is the broker's.
            loop.execute(registered::tryComplete);
        }
    }

    void cancel() {
        registered.tryFail(stoppedEarly());
    }

    static StartupException stoppedEarly() {
        return new StartupException("The broker was stopped before it had joined its cluster");
    }

    private boolean isSelf(@Nullable BrokerRecord record) {
        return record != null
                && record.alive()
                && record.info().incarnation() == identity.broker().incarnation();
    }

    private void send(Inventory inventory) {
        if (registered.future().isComplete()) {
            return;
        }
        route.ask(Call.REGISTER, inventory, ControllerRoute.USUAL_TIMEOUT_MS).onComplete(outcome -> {
            if (outcome.failed() && !registered.future().isComplete()) {
                LOG.warnf(
                        "Still waiting to join the cluster. %s", outcome.cause().getMessage());
            }
            loop.schedule(backoff.nextMs(), () -> send(inventory));
        });
    }
}
