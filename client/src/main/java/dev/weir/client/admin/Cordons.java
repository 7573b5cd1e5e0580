package dev.weir.client.admin;

import dev.weir.client.RefusedException;
import dev.weir.client.internal.Retries;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Keeps new replicas off brokers, through a setting of each. It belongs to the client's loop. */
final class Cordons {
    private static final String SETTING = "cordoned.log.dirs";

    private final Retries retries;
    private final ClusterCalls cluster;
    private final ConfigCalls configs;

    Cordons(Retries retries, ClusterCalls cluster, ConfigCalls configs) {
        this.retries = retries;
        this.cluster = cluster;
        this.configs = configs;
    }

    /** Weir shows a cordon only once nothing more can be placed on the broker, so this waits until it shows. */
    Future<Void> set(int brokerId, boolean cordoned) {
        ConfigTarget broker = ConfigTarget.broker(brokerId);
        return configs.alter(
                        broker, cordoned ? Map.of(SETTING, "*") : Map.of(), cordoned ? List.of() : List.of(SETTING))
                .compose(altered -> retries.run(
                        broker + ": changing its cordon",
                        () -> read(brokerId, cordoned)
                                .compose(shown -> shown == cordoned
                                        ? Future.succeededFuture()
                                        : Future.failedFuture(new RefusedException(
                                                ErrorCode.REQUEST_TIMED_OUT,
                                                broker.toString(),
                                                "It has not seen the change")))));
    }

    Future<Set<Integer>> list() {
        Set<Integer> cordoned = new TreeSet<>();
        return cluster.describe()
                .compose(info -> Future.all(info.brokerIds().stream()
                        .map(id -> read(id, false).map(shown -> shown && cordoned.add(id)))
                        .toList()))
                .map(cordoned);
    }

    private Future<Boolean> read(int brokerId, boolean ifDown) {
        return configs.describe(ConfigTarget.broker(brokerId))
                .map(values -> !ConfigCalls.text(values, SETTING).isEmpty())
                .recover(failure ->
                        ClusterCalls.saysDown(failure) ? Future.succeededFuture(ifDown) : Future.failedFuture(failure));
    }
}
