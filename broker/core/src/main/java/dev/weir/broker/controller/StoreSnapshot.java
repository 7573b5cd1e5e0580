package dev.weir.broker.controller;

import dev.weir.broker.metadata.History;
import dev.weir.broker.metadata.MetadataStore.Contents;
import dev.weir.broker.metadata.MetadataStore.Lease;
import dev.weir.broker.metadata.MetadataStore.Shard;
import dev.weir.broker.metadata.ShardCodec.UnreadableException;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one read found in the store, and whether it can be believed. */
final class StoreSnapshot {
    private final List<ShardCopy> shards = new ArrayList<>(ShardCopy.NONE_WRITTEN);
    private final Map<Integer, String> versions = new TreeMap<>();
    private final Map<String, Lease> leases = new TreeMap<>();
    private @Nullable String damage;
    private @Nullable String newerFormat;

    /** @param known copies that save decoding the shards that have not changed */
    StoreSnapshot(Contents contents, List<ShardCopy> known) {
        contents.leases().forEach(lease -> leases.put(lease.name(), lease));
        for (Shard shard : contents.shards()) {
            if (shard.index() < ShardState.COUNT) {
                add(shard, known.get(shard.index()));
            }
        }
    }

    /** Null if none of them was ever written. */
    static @Nullable String clusterIdOf(List<ShardCopy> shards) {
        return shards.stream()
                .filter(shard -> shard.revision() > 0)
                .map(shard -> shard.state().clusterId())
                .findFirst()
                .orElse(null);
    }

    /** One that is missing or cannot be read counts as unwritten. */
    List<ShardCopy> shards() {
        return shards;
    }

    /** The store's version of each shard that exists. */
    Map<Integer, String> versions() {
        return versions;
    }

    @Nullable
    Lease lease(String name) {
        return leases.get(name);
    }

    @Nullable
    String leaseVersion(String name) {
        Lease lease = leases.get(name);
        return lease == null ? null : lease.version();
    }

    List<BrokerLease> brokerLeases() {
        return leases.values().stream()
                .map(BrokerLease::of)
                .filter(Objects::nonNull)
                .toList();
    }

    @Nullable
    BrokerLease brokerLease(int brokerId) {
        Lease lease = leases.get(BrokerLease.nameOf(brokerId));
        return lease == null ? null : BrokerLease.of(lease);
    }

    @Nullable
    RestoreRequest restoreRequest() {
        return RestoreRequest.of(leases.get(RestoreRequest.LEASE));
    }

    /** Why this cluster must not write here, even to restore; or null. It completes "The metadata store ...". */
    @Nullable
    String whyForeign(String clusterId) {
        for (ShardCopy shard : shards) {
            if (shard.revision() > 0 && !shard.state().clusterId().equals(clusterId)) {
                return "holds cluster " + shard.state().clusterId() + ", but this broker's data belongs to cluster "
                        + clusterId;
            }
        }
        return newerFormat;
    }

    /** Why the store cannot have come from a view at these positions; or null. It completes the same sentence. */
    @Nullable
    String whyOffHistory(List<History.Position> positions, String owner) {
        String flaw = damage != null ? damage : findFlaw(positions, owner);
        return flaw == null ? null : flaw + "; " + RestoreRequest.ADVICE;
    }

    /** Why a broker that holds these shards must not follow the store; or null. */
    @Nullable
    String whyNotFollowed(String clusterId, List<ShardCopy> own) {
        String foreign = whyForeign(clusterId);
        return foreign != null
                ? foreign
                : whyOffHistory(
                        own.stream()
                                .map(shard -> shard.state().history().position())
                                .toList(),
                        "this broker");
    }

    private @Nullable String findFlaw(List<History.Position> positions, String owner) {
        if (versions.isEmpty()) {
            return "is empty, but " + owner + " belongs to a cluster";
        }
        // The first controller writes every shard before any topic can be created.
        boolean inUse =
                shards.stream().anyMatch(shard -> !shard.state().topics().isEmpty());
        for (int index = 0; index < ShardState.COUNT; index++) {
            History history = shards.get(index).state().history();
            if (inUse && history.revision() == 0) {
                return "has lost shard " + index;
            }
            if (!history.includes(positions.get(index))) {
                return "has lost changes that " + owner + " has seen (shard " + index + " is at revision "
                        + history.revision() + ", which does not follow revision "
                        + positions.get(index).revision() + ")";
            }
        }
        return null;
    }

    private void add(Shard shard, ShardCopy known) {
        versions.put(shard.index(), shard.version());
        try {
            shards.set(shard.index(), known.read(shard.payload()));
        } catch (UnreadableException e) {
            String reason = "cannot be read: shard " + shard.index() + " " + e.getMessage();
            if (e.isNewerFormat()) {
                newerFormat = reason;
            } else {
                damage = reason;
            }
        }
    }
}
