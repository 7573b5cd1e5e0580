package dev.weir.broker.simulation;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.ShardState;
import dev.weir.broker.metadata.TopicState;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jboss.logging.Logger;

/** What must hold across the whole cluster. A violation ends the simulation after the step in which it is seen. */
final class Invariants {
    private static final Logger LOG = Logger.getLogger(Invariants.class);

    private record Key(UUID topicId, int partition) {}

    private final World world;
    private final Map<Key, Ledger> ledgers = new HashMap<>();
    private final Set<Long> producerIds = new HashSet<>();
    private Runnable onNextChange;
    private AssertionError violation;

    Invariants(World world) {
        this.world = world;
    }

    Ledger ledger(ReplicaId replica) {
        return ledger(replica.topic(), replica.topicId(), replica.partition());
    }

    Ledger ledger(String topic, UUID topicId, int partition) {
        return ledgers.computeIfAbsent(new Key(topicId, partition), key -> new Ledger(topic + "-" + partition, world));
    }

    Collection<Ledger> ledgers() {
        return ledgers.values();
    }

    /** It is kept and not thrown, because a future on the way up would swallow it. */
    void fail(String what, Throwable cause) {
        if (violation == null) {
            violation = new AssertionError("At " + world.simulation.nowMillis() + " ms: " + what, cause);
        }
    }

    void afterStep() {
        if (violation != null) {
            throw violation;
        }
    }

    /** Runs the task when a partition next changes in the store, which is when a fault hurts most. */
    void onNextChange(Runnable task) {
        onNextChange = task;
    }

    void onProducerId(long id) {
        if (!producerIds.add(id)) {
            fail("The producer id " + id + " was given out twice", null);
        }
    }

    void onShardWritten(int writer, ShardState before, ShardState after) {
        for (TopicState topic : after.topics().values()) {
            TopicState earlier = before.topics().get(topic.name());
            for (int index = 0; index < topic.partitions().size(); index++) {
                PartitionState old =
                        earlier != null && earlier.id().equals(topic.id()) ? earlier.partition(index) : null;
                if (!topic.partition(index).equals(old)) {
                    onPartitionChanged(writer, topic, index, old);
                }
            }
        }
    }

    /** Whoever the store would let lead has every committed record, safely. */
    void checkElectable(String topicName, UUID topicId, int index) {
        TopicState topic = world.storedTopic(topicName);
        if (topic == null || !topic.id().equals(topicId) || topic.partition(index) == null) {
            return;
        }
        PartitionState state = topic.partition(index);
        Ledger ledger = ledger(topicName, topicId, index);
        for (int brokerId : state.replicas()) {
            BrokerRun run = world.registeredRun(topicName, brokerId);
            Witness witness = run == null ? null : run.witness(topic, index);
            if (witness != null
                    && (state.isr().contains(brokerId) || state.eligible().contains(brokerId))) {
                long safeOffset = witness.log().durableOffset();
                ledger.require(
                        safeOffset >= ledger.highWatermark(),
                        () -> "counts on broker " + brokerId + ", which is safe to " + safeOffset + " of "
                                + ledger.highWatermark() + " in " + state);
            }
        }
    }

    private void onPartitionChanged(int writer, TopicState topic, int index, PartitionState old) {
        PartitionState state = topic.partition(index);
        LOG.debugf("Broker %d writes %s-%d: %s", writer, topic.name(), index, state);
        ledger(topic.name(), topic.id(), index)
                .require(
                        old == null || (state.version() > old.version() && state.leaderEpoch() >= old.leaderEpoch()),
                        () -> "went from " + old + " back to " + state);
        checkElectable(topic.name(), topic.id(), index);
        if (onNextChange != null) {
            world.simulation.after(world.random().nextInt(3), onNextChange);
            onNextChange = null;
        }
    }
}
