package dev.weir.broker.replication;

import static java.util.Objects.requireNonNull;

import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.metadata.Cluster;
import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.ClusterView.TopicChange;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.replication.Replicas.LeadershipListener;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns views into the replicas that this broker hosts. The control loop changes it; any thread may look. */
final class Assignments {
    private final Cluster cluster;
    private final List<ReplicaLoop> loops;
    private final Map<String, List<LeadershipListener>> listeners = new ConcurrentHashMap<>();
    private final Map<String, HostedTopic> byName = new ConcurrentHashMap<>();
    private final Map<UUID, HostedTopic> byId = new ConcurrentHashMap<>();
    private Set<ReplicaId> deletionOrders = Set.of();
    private @Nullable ClusterView applied;

    Assignments(Cluster cluster, List<ReplicaLoop> loops) {
        this.cluster = cluster;
        this.loops = loops;
    }

    @Nullable
    Replica find(String topic, int partition) {
        HostedTopic hosted = byName.get(topic);
        return hosted == null ? null : hosted.replica(partition);
    }

    @Nullable
    Replica find(UUID topicId, int partition) {
        HostedTopic hosted = byId.get(topicId);
        return hosted == null ? null : hosted.replica(partition);
    }

    Collection<HostedTopic> topics() {
        return byId.values();
    }

    void onLeadership(String topic, LeadershipListener listener) {
        listeners.merge(
                topic,
                List.of(listener),
                (earlier, added) ->
                        Stream.concat(earlier.stream(), added.stream()).toList());
    }

    boolean hasView() {
        return applied != null;
    }

    @SuppressWarnings("ReferenceEquality") // A view keeps the same settings object until they change.
    void apply(ClusterView view) {
        List<LoopUpdate> updates =
                loops.stream().map(loop -> new LoopUpdate(view)).toList();
        Map<UUID, @Nullable HostedTopic> changed = new LinkedHashMap<>();
        for (TopicChange change : view.changesSince(applied)) {
            UUID id = requireNonNull(change.after() != null ? change.after() : change.before())
                    .id();
            changed.put(id, reassign(id, view, updates));
        }
        if (applied != null && applied.config() != view.config()) {
            for (UUID id : byId.keySet()) {
                if (!changed.containsKey(id)) {
                    changed.put(id, reassign(id, view, updates));
                }
            }
        }
        orderDeletions(view, updates);
        applied = view;
        // Whoever finds a new replica can count on its loop having been told of it.
        for (int i = 0; i < loops.size(); i++) {
            loops.get(i).post(updates.get(i));
        }
        changed.forEach(this::publish);
    }

    /** Adds a topic's changes to the updates, and returns what is hosted of it from now on. */
    private @Nullable HostedTopic reassign(UUID topicId, ClusterView view, List<LoopUpdate> updates) {
        HostedTopic before = byId.get(topicId);
        TopicState topic = view.topic(topicId);
        if (before != null) {
            removeUnassigned(before, topic, updates);
        }
        if (topic == null || topic.partitions().stream().allMatch(state -> generationHere(state) < 0)) {
            return null;
        }
        TopicConfig resolved = TopicConfig.resolve(view.config(), topic.config());
        // Compared once here, and not by each replica: a throttle lists thousands of partitions.
        TopicConfig kept = before != null && before.config().equals(resolved) ? before.config() : null;
        TopicConfig config = kept != null ? kept : resolved;
        List<Traffic> traffic = before != null
                ? before.traffic()
                : loops.stream().map(loop -> new Traffic()).toList();
        HostedTopic hosted = new HostedTopic(
                topic.name(), topicId, config, new Replica[topic.partitions().size()], traffic);
        TopicState earlier = kept != null ? requireNonNull(applied).topic(topicId) : null;
        for (int partition = 0; partition < topic.partitions().size(); partition++) {
            PartitionState state = topic.partitions().get(partition);
            int generation = generationHere(state);
            if (generation < 0) {
                continue;
            }
            Replica known = before == null ? null : before.replica(partition);
            Replica replica = known != null && known.id().generation() == generation
                    ? known
                    : create(hosted, new ReplicaId(topic.name(), topicId, partition, generation), state);
            hosted.replicas()[partition] = replica;
            if (earlier == null || !state.equals(earlier.partition(partition))) {
                updateOf(replica.id(), updates).changes().add(new LoopUpdate.Change(replica, state, config));
            }
        }
        return hosted;
    }

    private void removeUnassigned(HostedTopic hosted, @Nullable TopicState topic, List<LoopUpdate> updates) {
        for (Replica replica : hosted.replicas()) {
            if (replica == null) {
                continue;
            }
            PartitionState state =
                    topic == null ? null : topic.partition(replica.id().partition());
            if (state == null || generationHere(state) != replica.id().generation()) {
                int successor = state == null ? PartitionState.NO_LEADER : state.leader();
                updateOf(replica.id(), updates).removals().add(new LoopUpdate.Removal(replica, successor));
            }
        }
    }

    private Replica create(HostedTopic topic, ReplicaId id, PartitionState state) {
        int loop = id.loopIndex(loops.size());
        return new Replica(
                id,
                loops.get(loop),
                topic.traffic().get(loop),
                listeners.getOrDefault(topic.name(), List.of()),
                state,
                topic.config());
    }

    /** An order is carried out once, and not before the view has stopped assigning that very copy. */
    private void orderDeletions(ClusterView view, List<LoopUpdate> updates) {
        Set<ReplicaId> orders = new HashSet<>();
        for (ReplicaId order : view.deletionOrders(cluster.self().id())) {
            TopicState topic = view.topic(order.topicId());
            PartitionState state = topic == null ? null : topic.partition(order.partition());
            if (state != null && generationHere(state) == order.generation()) {
                continue;
            }
            if (orders.add(order) && !deletionOrders.contains(order)) {
                updateOf(order, updates).deletions().add(order);
            }
        }
        deletionOrders = orders;
    }

    private void publish(UUID topicId, @Nullable HostedTopic hosted) {
        if (hosted != null) {
            byId.put(topicId, hosted);
            byName.put(hosted.name(), hosted);
            return;
        }
        HostedTopic gone = byId.remove(topicId);
        if (gone != null) {
            byName.computeIfPresent(gone.name(), (name, current) -> current.id().equals(topicId) ? null : current);
        }
    }

    /** The generation of this broker's copy, or -1 if it has none. */
    private int generationHere(PartitionState state) {
        int index = state.replicas().indexOf(cluster.self().id());
        return index < 0 ? -1 : state.generations().get(index);
    }

    private static LoopUpdate updateOf(ReplicaId replica, List<LoopUpdate> updates) {
        return updates.get(replica.loopIndex(updates.size()));
    }
}
