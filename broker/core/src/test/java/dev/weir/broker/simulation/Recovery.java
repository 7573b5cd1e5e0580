package dev.weir.broker.simulation;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.TopicState;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;

/** What must come about by itself once the faults are over. */
final class Recovery {
    private static final long PATIENCE_MS = 60_000;
    private static final long LOOK_EVERY_MS = 50;

    private final World world;

    Recovery(World world) {
        this.world = world;
    }

    void awaitAll(Workload workload) {
        workload.stop();
        awaitWholeCluster();
        workload.writeEverywhere();
        await("every batch to be acknowledged", workload::isDone);
        awaitIdenticalReplicas();
    }

    /** Every broker serves, every move and deletion is done, and every copy is in sync. */
    private void awaitWholeCluster() {
        await(
                "a whole cluster",
                () -> world.serving().size() == world.machines.size()
                        && world.serving().stream().noneMatch(BrokerRun::isStopping)
                        && world.isWhole()
                        && !world.hasDeletionOrders()
                        && world.storedTopics().stream()
                                .flatMap(topic -> topic.partitions().stream())
                                .noneMatch(PartitionState::isMoving));
    }

    /** Every copy is read again from its start, and must hold what the ledger does, to the same end. */
    private void awaitIdenticalReplicas() {
        await("equal logs", () -> everyCopy(this::isAtLedgersEnd));
        everyCopy((witness, ledger) -> {
            witness.startOver();
            return true;
        });
        world.simulation.runFor(1);
        await("every log to be read", () -> everyCopy((witness, ledger) -> witness.hasReadEverything()));
    }

    private void await(String what, BooleanSupplier condition) {
        for (long waitedMs = 0; !condition.getAsBoolean(); waitedMs += LOOK_EVERY_MS) {
            if (waitedMs > PATIENCE_MS) {
                throw new AssertionError("Still waiting for " + what + " at " + world.simulation.nowMillis()
                        + " ms, with the brokers "
                        + world.serving().stream().map(run -> run.id).toList() + " and " + world.storedTopics());
            }
            world.simulation.runFor(LOOK_EVERY_MS);
        }
    }

    private boolean isAtLedgersEnd(Witness witness, Ledger ledger) {
        return witness.log().endOffset() == ledger.highWatermark()
                && witness.partition().highWatermark() == ledger.highWatermark()
                && !witness.isDamaged();
    }

    private boolean everyCopy(BiPredicate<Witness, Ledger> test) {
        for (TopicState topic : world.storedTopics()) {
            for (int index = 0; index < topic.partitions().size(); index++) {
                for (int brokerId : topic.partition(index).replicas()) {
                    BrokerRun run = world.machine(brokerId).run;
                    Witness witness = run == null ? null : run.witness(topic, index);
                    if (witness == null
                            || !test.test(witness, world.invariants.ledger(topic.name(), topic.id(), index))) {
                        return false;
                    }
                }
            }
        }
        return true;
    }
}
