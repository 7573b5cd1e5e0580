package dev.weir.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Whole clusters under seeded faults. {@code -Dweir.seed=N} replays one seed and prints its story, and
 * {@code -Dweir.seeds=N} runs that many, from {@code -Dweir.firstSeed} or 0.
 */
class ClusterSimulationTest {
    private static final int USUAL_SEEDS = 2000;
    private static final int FAILURES_SHOWN = 10;

    @Test
    void nothingAcknowledgedIsLostAndEveryClusterRecovers() {
        Long replayed = Long.getLong("weir.seed");
        if (replayed != null) {
            run(replayed, true);
            return;
        }
        long first = Long.getLong("weir.firstSeed", 0);
        int seeds = Integer.getInteger("weir.seeds", USUAL_SEEDS);
        Coverage coverage = new Coverage();
        List<String> failures = new ArrayList<>();
        for (long seed = first; seed < first + seeds && failures.size() < FAILURES_SHOWN; seed++) {
            try {
                coverage.add(run(seed, false));
            } catch (AssertionError | RuntimeException failure) {
                failures.add("-Dweir.seed=" + seed + " " + failure);
            }
        }
        assertThat(failures).withFailMessage(() -> String.join("\n", failures)).isEmpty();
        System.out.println(coverage);
        if (seeds >= USUAL_SEEDS) {
            coverage.check();
        }
    }

    @Test
    void aSeedTellsTheSameStoryEachTime() {
        for (long seed = 0; seed < 20; seed++) {
            // Every task draws from the generator, so any difference on the way shows in its next number.
            assertThat(run(seed, false).world.random().nextLong())
                    .as("seed %d", seed)
                    .isEqualTo(run(seed, false).world.random().nextLong());
        }
    }

    private static Trial run(long seed, boolean prints) {
        Trial trial = new Trial(seed);
        try (var _ = new SimulationLog(trial.world, prints)) {
            trial.run();
        }
        return trial;
    }

    /** Guards against a simulation that passes because nothing happens in it. */
    private static final class Coverage {
        private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
        private long trials;
        private long records;
        private long leaderChanges;
        private long withTwoControllers;

        void add(Trial trial) {
            trials++;
            faults.addAll(trial.caused);
            withTwoControllers += trial.sawTwoControllers ? 1 : 0;
            for (Ledger ledger : trial.world.invariants.ledgers()) {
                records += ledger.records();
                leaderChanges += Math.max(0, ledger.terms() - 1);
            }
        }

        void check() {
            assertThat(faults).containsExactly(Fault.values());
            assertThat(records).isGreaterThan(100 * trials);
            assertThat(leaderChanges).isGreaterThan(2 * trials);
            assertThat(withTwoControllers).isGreaterThan(trials / 20);
        }

        @Override
        public String toString() {
            return "%d seeds: %d records committed, %d leader changes, %d seeds with two controllers at once"
                    .formatted(trials, records, leaderChanges, withTwoControllers);
        }
    }
}
