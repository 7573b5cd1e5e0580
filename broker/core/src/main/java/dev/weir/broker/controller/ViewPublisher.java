package dev.weir.broker.controller;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.metadata.SavedViews;
import dev.weir.broker.metadata.ShardCopy;
import dev.weir.broker.metadata.ShardedView;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Saves each view to disk, and only then lets the broker act on it. Shards that arrive during a save go together in the
 * next. It belongs to the control loop, but for {@link #view}.
 */
final class ViewPublisher {
    private final Platform platform;
    private final Loop loop;
    private final Executor diskThread;
    private final SavedViews savedViews;
    private final List<Consumer<? super ShardedView>> subscribers = new ArrayList<>();
    private final Map<Promise<Void>, long[]> awaited = new LinkedHashMap<>();
    private final List<ShardCopy> newest;
    private volatile ShardedView view;
    private int controllerId = -1;
    private boolean started;
    private boolean saving;

    /** @param diskThread the one that may use {@code savedViews} */
    ViewPublisher(
            Platform platform, Executor diskThread, SavedViews savedViews, String clusterId, BrokerConfig config) {
        this.platform = platform;
        this.loop = platform.controlLoop();
        this.diskThread = diskThread;
        this.savedViews = savedViews;
        this.newest = new ArrayList<>(savedViews.shards());
        this.view = new ShardedView(clusterId, controllerId, newest, config);
    }

    ShardedView view() {
        return view;
    }

    /** The newest shards that this broker has accepted, which may not be saved yet. */
    List<ShardCopy> newest() {
        return List.copyOf(newest);
    }

    static long[] revisionsOf(List<ShardCopy> shards) {
        return shards.stream().mapToLong(ShardCopy::revision).toArray();
    }

    void subscribe(Consumer<? super ShardedView> subscriber) {
        subscribers.add(subscriber);
        if (started) {
            subscriber.accept(view);
        }
    }

    /** Until now, subscribers are told nothing. */
    void start() {
        started = true;
        publish(view.shards());
    }

    void accept(int index, ShardCopy shard) {
        newest.set(index, shard);
        if (!saving) {
            saving = true;
            loop.execute(this::save);
        }
    }

    void setController(int brokerId) {
        if (brokerId != controllerId) {
            controllerId = brokerId;
            // In a task of its own, because a subscriber that is being called may be the cause.
            loop.execute(() -> publish(view.shards()));
        }
    }

    /** Completes when subscribers have been given shards at least this new. */
    Future<Void> reaches(long[] revisions, long timeoutMs) {
        if (shows(revisions)) {
            return Future.succeededFuture();
        }
        Promise<Void> reached = Promise.promise();
        awaited.put(reached, revisions);
        return loop.within(timeoutMs, reached.future()).recover(_ -> {
            awaited.remove(reached);
            return Future.failedFuture(
                    new ApiException(ErrorCode.REQUEST_TIMED_OUT, "This broker's view is behind the controller's"));
        });
    }

    private void save() {
        List<ShardCopy> shards = newest();
        loop.offload(diskThread, () -> {
                    savedViews.save(shards);
                    return shards;
                })
                .onFailure(failure -> platform.halt("The cluster's state could not be saved to disk", failure))
                .onSuccess(_ -> {
                    saving = !newest.equals(shards);
                    if (saving) {
                        save();
                    }
                    publish(shards);
                });
    }

    private void publish(List<ShardCopy> shards) {
        try {
            ShardedView next = new ShardedView(view.clusterId(), controllerId, shards, view.config());
            if (started) {
                List.copyOf(subscribers).forEach(subscriber -> subscriber.accept(next));
            }
            view = next;
        } catch (RuntimeException e) {
            platform.halt("The cluster's state could not be applied", e);
            return;
        }
        List<Promise<Void>> reached = awaited.entrySet().stream()
                .filter(wait -> shows(wait.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        reached.forEach(awaited::remove);
        reached.forEach(Promise::complete);
    }

    private boolean shows(long[] revisions) {
        for (int index = 0; index < revisions.length; index++) {
            if (view.shards().get(index).revision() < revisions[index]) {
                return false;
            }
        }
        return started;
    }
}
