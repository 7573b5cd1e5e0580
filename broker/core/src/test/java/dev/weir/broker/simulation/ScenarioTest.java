package dev.weir.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.controller.Requests;
import dev.weir.broker.controller.StoreRestore;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.SimulatedStore;
import dev.weir.broker.runtime.SimulatedPlatform;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Single stories that the random faults do not tell, under the same workload and invariants. */
class ScenarioTest {
    private static final String TOPIC = "topic-a";

    private World world;
    private Workload workload;
    private SimulationLog log;

    @AfterEach
    void recover() {
        try (var _ = log) {
            new Recovery(world).awaitAll(workload);
        }
    }

    @Test
    void aLeaderThatFindsAHoleInItsLogHandsOverAndHeals() throws IOException {
        start(1);
        Machine leader = world.machine(state().leader());
        // After a restart, its records are only in files.
        leader.kill();
        leader.start();
        world.simulation.runUntil(() -> world.isWhole() && state().leader() == leader.id);
        world.simulation.runFor(100);
        int firstBatchLength = Long.BYTES;
        leader.disk.flipByte(Machine.FOLDER.resolve(TOPIC + "-0/00000000000000000000.log"), firstBatchLength);

        Witness consumer = leader.run.witness(world.storedTopic(TOPIC), 0);
        consumer.startOver();
        world.simulation.runUntil(consumer::isDamaged);
        assertThat(world.simulation.runUntil(() -> state().leader() != leader.id, 1100))
                .isTrue();
    }

    @Test
    void writesGoOnThroughAMinuteWithoutTheStore() {
        start(1);
        int epoch = state().leaderEpoch();
        world.store.goDown();
        for (int seconds = 0; seconds < 60; seconds += 2) {
            long before = ledger().highWatermark();
            workload.writeEverywhere();
            world.simulation.runFor(2000);
            assertThat(ledger().highWatermark()).isGreaterThan(before);
        }
        world.store.comeBack();
        world.simulation.runFor(10_000);
        assertThat(state().leaderEpoch()).isEqualTo(epoch);
    }

    @Test
    void aCrashedLeaderCostsWritersNoWaitForItsLease() {
        start(1);
        Machine leader = world.machine(state().leader());
        leader.kill();
        world.simulation.runFor(100);
        assertThat(state().isr()).hasSize(2).contains(state().leader());
        assertThat(world.machine(state().leader())
                        .run
                        .witness(world.storedTopic(TOPIC), 0)
                        .partition()
                        .isLeader())
                .isTrue();
        leader.start();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingIsLostWithAStoreThatIsWipedOrRolledBackAndThenRestored(long seed) {
        start(seed);
        SimulatedStore.Backup backup = world.store.backup();
        Machine leader = world.machine(state().leader());
        leader.losePower();
        workload.changeSomething();
        world.simulation.runFor(1000);
        leader.start();
        world.simulation.runUntil(() -> world.serving().size() == world.machines.size());
        workload.changeSomething();
        world.simulation.runFor(100);

        if (seed % 2 == 0) {
            world.store.wipe();
        } else {
            world.store.rollBackTo(backup);
        }
        world.simulation.runFor(world.random().nextInt(8000));
        SimulatedPlatform command = world.simulation.platform(1);
        StoreRestore restore = new StoreRestore(command, leader.disk, world.store.open(-1, command), leader.config);
        assertThat(world.simulation.await(restore.run(Set.of())).restored()).isTrue();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aCleanStopLosesNothingThatTheLeaderAloneAcknowledged(long seed) {
        start(seed);
        Machine leader = world.machine(state().leader());
        Producer producer = new Producer(world, -1, world.storedTopic(TOPIC), 0, false);
        leader.run.stop();
        for (int step = 0; step < 200; step++) {
            world.simulation.at(world.simulation.nowNanos() + step * 50_000L, producer::produce);
        }
        world.simulation.runFor(1000);
        assertThat(producer.acknowledgedByLeader).isNotEmpty().allMatch(ledger()::isCommitted);
        leader.start();
    }

    static LongStream seeds() {
        return LongStream.range(0, 20);
    }

    private void start(long seed) {
        world = new World(seed, 4, Map.of("storage.journal.bytes", "1048576"));
        log = new SimulationLog(world, false);
        workload = new Workload(world, 3);
        world.start();
        world.create(Requests.with(Requests.topic(TOPIC, 1, 3), "internal.segment.bytes", "1024"));
        workload.keepWriting(25);
        world.simulation.runFor(1000);
    }

    private PartitionState state() {
        return world.storedTopic(TOPIC).partition(0);
    }

    private Ledger ledger() {
        return world.invariants.ledger(TOPIC, world.storedTopic(TOPIC).id(), 0);
    }
}
