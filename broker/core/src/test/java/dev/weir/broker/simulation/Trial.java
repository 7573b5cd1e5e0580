package dev.weir.broker.simulation;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** One seed's cluster, workload and faults, from the first start to a full recovery. */
final class Trial {
    private static final int STORM_MS = 6000;

    final World world;
    final Set<Fault> caused = EnumSet.noneOf(Fault.class);
    boolean sawTwoControllers;

    private final Faults faults;
    private final List<Fault> possible = new ArrayList<>();
    private final Workload workload;

    Trial(long seed) {
        RandomGenerator choices = new SplittableRandom(seed).split();
        world = new World(
                seed,
                choices.nextInt(4) == 0 ? 3 + choices.nextInt(3) : 3 + choices.nextInt(2),
                Map.of(
                        "durability", choices.nextInt(4) == 0 ? "replicated" : "fsync",
                        "broker.session.timeout.ms", choices.nextBoolean() ? "800" : "1500",
                        "replica.lag.time.max.ms", choices.nextBoolean() ? "300" : "2000",
                        "replica.lag.max.messages", choices.nextInt(8) == 0 ? "5" : "-1",
                        "storage.journal.bytes", "1048576",
                        "storage.memory.bytes", "1048576"));
        faults = new Faults(world);
        // A few kinds of fault, each of them often, reach further than all kinds at once.
        for (int kinds = 2 + choices.nextInt(6); kinds > 0; kinds--) {
            possible.add(world.anyOf(List.of(Fault.values())));
        }
        workload = new Workload(world, possible.stream().anyMatch(faults::destroysData) ? 3 : 1);
    }

    void run() {
        world.start();
        workload.createTopics();
        storm();
        faults.endAll();
        new Recovery(world).awaitAll(workload);
    }

    private void storm() {
        RandomGenerator random = world.random();
        workload.keepWriting(world.anyOf(List.of(25, 100)));
        for (int left = random.nextInt(8); left > 0; left--) {
            world.simulation.after(random.nextInt(STORM_MS), workload::changeSomething);
        }
        for (int left = 2 + random.nextInt(12); left > 0; left--) {
            world.simulation.after(random.nextInt(STORM_MS), () -> {
                if (random.nextInt(3) == 0) {
                    world.invariants.onNextChange(this::causeFault);
                }
                causeFault();
            });
        }
        for (int ms = 0; ms < STORM_MS; ms += 10) {
            world.simulation.runFor(10);
            sawTwoControllers |= world.serving().stream()
                            .filter(run -> run.member.view().controllerId() == run.id)
                            .count()
                    > 1;
        }
    }

    /** Half of the time, with writes on their way. */
    private void causeFault() {
        Fault fault = world.anyOf(possible);
        if (world.random().nextBoolean()) {
            workload.writeEverywhere();
        }
        world.simulation.at(world.simulation.nowNanos() + world.random().nextLong(2_000_000), () -> {
            if (faults.cause(fault)) {
                caused.add(fault);
            }
        });
    }
}
