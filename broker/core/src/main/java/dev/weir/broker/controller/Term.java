package dev.weir.broker.controller;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.controller.decision.Draft;
import dev.weir.broker.controller.decision.LoadCounter;
import dev.weir.broker.controller.decision.ShardDraft;
import dev.weir.broker.metadata.BrokerInfo;
import dev.weir.broker.metadata.BrokerRecord;
import dev.weir.broker.metadata.MetadataStore;
import dev.weir.broker.metadata.MetadataStore.Shard;
import dev.weir.broker.metadata.ShardCodec;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken run of writes by one controller. Its first commit stamps every shard, which voids all that earlier terms
 * still have on the way. It ends with the first write that fails, for that one may yet land. It belongs to the control
 * loop.
 */
final class Term {
    private static final long COMMIT_TIMEOUT_MS = 15_000;

    private final Platform platform;
    private final MetadataStore store;
    private final String clusterId;
    private final long number;
    private final long id;
    private final List<ShardState> states;
    private final Map<Integer, String> versions;
    private final @Nullable RestoreRequest restore;
    private final LoadCounter loads = new LoadCounter();
    private boolean stamped;

    /**
     * What a term begins from.
     *
     * @param versions the store's version of each shard that exists
     * @param restore the request that the first commit fulfils
     */
    record Start(
            long number,
            List<ShardState> states,
            Map<Integer, String> versions,
            @Nullable RestoreRequest restore) {}

    Term(Platform platform, MetadataStore store, String clusterId, Start start) {
        this.platform = platform;
        this.store = store;
        this.clusterId = clusterId;
        this.number = start.number();
        this.id = platform.random().nextLong();
        this.states = new ArrayList<>(start.states());
        this.versions = new HashMap<>(start.versions());
        this.restore = start.restore();
    }

    long number() {
        return number;
    }

    boolean isStamped() {
        return stamped;
    }

    boolean fulfils(RestoreRequest request) {
        return request.equals(restore);
    }

    boolean isSupersededIn(List<ShardCopy> shards) {
        return shards.stream().anyMatch(shard -> shard.state().history().termNumber() > number);
    }

    /** Whether every shard knows this run of a broker, or a later one. */
    boolean hasRegistered(BrokerInfo run) {
        return states.stream().allMatch(state -> {
            BrokerRecord record = state.brokers().get(run.id());
            return record != null && record.info().incarnation() >= run.incarnation();
        });
    }

    long[] revisions() {
        return states.stream().mapToLong(state -> state.history().revision()).toArray();
    }

    Draft draft(BrokerConfig config) {
        return new Draft(states, config, loads, platform.random());
    }

    /** Writes the shards that the draft has changed, all at once. One commit runs at a time. */
    Future<?> commit(Draft draft, Consumer<Shard> onWritten) {
        Loop loop = platform.controlLoop();
        List<Future<?>> writes = new ArrayList<>();
        for (int index = 0; index < states.size(); index++) {
            ShardDraft shard = draft.shards().get(index);
            if (shard.isChanged() || !stamped) {
                ShardState next =
                        shard.build(clusterId, states.get(index).history().next(number, id));
                Future<Shard> write = store.writeShard(index, ShardCodec.encode(next), versions.get(index));
                writes.add(loop.receive(write).onSuccess(written -> {
                    states.set(written.index(), next);
                    versions.put(written.index(), written.version());
                    onWritten.accept(written);
                }));
            }
        }
        if (writes.isEmpty()) {
            return Future.succeededFuture();
        }
        Future<?> done = Future.all(writes);
        if (!stamped && restore != null) {
            done = done.compose(_ -> restore.markDone(store));
        }
        return loop.within(COMMIT_TIMEOUT_MS, done).onSuccess(_ -> stamped = true);
    }
}
