package dev.weir.broker.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.ReplicaId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random work on several logs, cut off at random by kills and power losses, during recovery too. Run more seeds with
 * {@code -Dweir.seeds=1000}, and start from another with {@code -Dweir.seed=17}.
 */
class StoreModelTest {
    private static final int RUNS = 8;
    private static final Logger STORE_LOG = Logger.getLogger("dev.weir.broker.log");

    private final List<Throwable> violations = new ArrayList<>();
    private StoreRig rig;
    private RandomGenerator random;
    private List<ModelledReplica> replicas;

    @BeforeAll
    static void silenceExpectedCrashes() {
        STORE_LOG.setLevel(Level.OFF);
    }

    @AfterAll
    static void restoreLogging() {
        STORE_LOG.setLevel(null);
    }

    static LongStream seeds() {
        long first = Long.getLong("weir.seed", 0);
        return LongStream.range(first, first + Long.getLong("weir.seeds", 24));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void keepsEveryPromiseThroughCrashes(long seed) throws IOException {
        try {
            setUp(seed);
            recover(false);
            for (int run = 0; run < RUNS; run++) {
                work();
                recover(crashOrStop());
            }
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("With seed " + seed + ": " + e.getMessage(), e);
        }
    }

    private void setUp(long seed) {
        rig = new StoreRig(seed);
        random = rig.simulation.random();
        boolean fsync = seed % 2 == 0;
        rig.settings.put("durability", fsync ? "fsync" : "replicated");
        rig.settings.put("storage.open.files", random.nextBoolean() ? "2" : "100");
        rig.topicSettings.put("retention.ms", "-1");
        rig.topicSettings.put("internal.segment.bytes", "" + (4_000 << random.nextInt(10)));
        replicas = Stream.of(
                        StoreRig.ORDERS,
                        new ReplicaId("orders", StoreRig.ORDERS.topicId(), 1, 1),
                        // These two want the first one's folder.
                        new ReplicaId("orders", StoreRig.ORDERS.topicId(), 0, 2),
                        new ReplicaId("orders", new UUID(7, 8), 0, 1))
                .limit(1 + random.nextInt(4))
                .map(replica -> new ModelledReplica(rig, replica, fsync, violations::add))
                .toList();
    }

    private void work() {
        rig.platform.workerDelayUpTo(random.nextBoolean() ? 200 : 20_000);
        if (random.nextBoolean()) {
            rig.disk.crashAfter(random.nextInt(600));
        }
        for (int left = random.nextInt(900); left > 0 && isRunning(); left--) {
            replicas.get(random.nextInt(replicas.size())).act();
            int pause = random.nextInt(500);
            if (pause < 3) {
                rig.simulation.runUntil(() -> !isRunning(), pause == 0 ? 31_000 : 1_300);
            }
            for (int steps = random.nextInt(5); steps > 0 && isRunning(); steps--) {
                rig.simulation.step();
            }
            if (!violations.isEmpty()) {
                throw new AssertionError(violations.getFirst());
            }
        }
    }

    private boolean isRunning() {
        if (!rig.disk.hasCrashed()) {
            assertThat(rig.halts).isEmpty();
        }
        return !rig.disk.hasCrashed();
    }

    /** Returns whether the power was lost. */
    private boolean crashOrStop() {
        if (random.nextInt(5) == 0 && isRunning()) {
            var closed = rig.store.close();
            replicas.forEach(ModelledReplica::expectRefusals);
            rig.simulation.runUntil(() -> closed.isComplete() || !isRunning());
            if (closed.succeeded()) {
                replicas.forEach(ModelledReplica::promiseEverything);
            }
        }
        return crash();
    }

    private boolean crash() {
        boolean powerLoss = random.nextBoolean();
        if (powerLoss) {
            rig.losePower();
        } else {
            rig.kill();
        }
        rig.halts.clear();
        return powerLoss;
    }

    private void recover(boolean afterPowerLoss) {
        boolean powerLoss = afterPowerLoss;
        while (!startsUp()) {
            powerLoss |= crash();
        }
        assertThat(rig.store.damaged()).isEmpty();
        for (ModelledReplica replica : replicas) {
            replica.verifyRecovered(powerLoss);
        }
    }

    private boolean startsUp() {
        rig.loops = 1 + random.nextInt(3);
        return rig.startsWithin(random.nextBoolean() ? random.nextInt(60) : Integer.MAX_VALUE);
    }
}
