package dev.weir.broker.controller;

import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.Lease;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An operator's order to rebuild the store from the brokers' views. It is a Lease, which is given up once that is done.
 *
 * @param without the brokers that are not to be waited for
 */
record RestoreRequest(String clusterId, Set<Integer> without, String version) {
    static final String LEASE = "restore";
    static final String ADVICE = "run `weir restore FILE` with any broker's file to rebuild it from the brokers' disks";

    private static final String WITHOUT = "without";

    /** Null unless a restore is pending. */
    static @Nullable RestoreRequest of(@Nullable Lease lease) {
        if (lease == null || !lease.name().equals(LEASE) || lease.holder().isEmpty()) {
            return null;
        }
        Set<Integer> without = Arrays.stream(
                        lease.annotations().getOrDefault(WITHOUT, "").split(",", -1))
                .filter(id -> id.matches("[0-9]{1,10}"))
                .map(id -> (int) Long.parseLong(id))
                .collect(Collectors.toCollection(TreeSet::new));
        return new RestoreRequest(
                lease.annotations().getOrDefault(BrokerLease.CLUSTER_ID, ""), without, lease.version());
    }

    static Future<Lease> file(
            MetadataStore store, String clusterId, Set<Integer> without, @Nullable String expectedVersion) {
        String ids = without.stream().sorted().map(String::valueOf).collect(Collectors.joining(","));
        return store.writeLease(
                LEASE, "requested", Map.of(BrokerLease.CLUSTER_ID, clusterId, WITHOUT, ids), expectedVersion);
    }

    Future<Lease> markDone(MetadataStore store) {
        return store.writeLease(LEASE, "", Map.of(BrokerLease.CLUSTER_ID, clusterId), version);
    }
}
