package dev.weir.broker.simulation;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.Durability;
import dev.weir.broker.metadata.SimulatedStore;
import dev.weir.broker.metadata.TopicState;
import dev.weir.broker.peer.SimulatedNetwork;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jboss.logging.Logger;

/**
 * Causes faults, and ends each after a while. There is no limit to their number but one, which is what three copies with
 * two in sync promise to survive: after a fault that destroys data, the next waits until every copy is in sync again.
 */
final class Faults {
    private static final Logger LOG = Logger.getLogger(Faults.class);

    private final World world;
    private final long leaseMs;
    private final boolean syncsBeforeAnswering;
    private final Map<Object, Runnable> remedies = new LinkedHashMap<>();
    private Machine lastToLoseData;
    private boolean ended;

    Faults(World world) {
        BrokerConfig config = world.machine(0).config;
        this.world = world;
        this.leaseMs = config.get(BrokerSettings.BROKER_SESSION_TIMEOUT_MS);
        this.syncsBeforeAnswering = config.get(BrokerSettings.DURABILITY) == Durability.FSYNC;
    }

    boolean destroysData(Fault fault) {
        return switch (fault) {
            case LOST_DISK, LOST_SEGMENT -> true;
            case POWER_LOSS -> !syncsBeforeAnswering;
            default -> false;
        };
    }

    /** Returns false if it is not possible now. */
    boolean cause(Fault fault) {
        Machine victim = chooseVictim();
        if (ended
                || (fault == Fault.POWER_LOSS_EVERYWHERE && !syncsBeforeAnswering)
                || (destroysData(fault) && !mayLoseData(victim))) {
            return false;
        }
        LOG.debugf("Fault: %s, at broker %d", fault, victim.id);
        Runnable remedy = begin(fault, victim);
        Object key = new Object();
        remedies.put(key, remedy);
        // Shorter than anybody notices, about as long as a Lease, or well beyond it.
        long lastsMs = world.random().nextLong(world.anyOf(List.of(50L, leaseMs, 2 * leaseMs, 4 * leaseMs)));
        world.simulation.after(lastsMs, () -> {
            if (remedies.remove(key) != null) {
                LOG.debugf("Over: %s, at broker %d", fault, victim.id);
                remedy.run();
            }
        });
        return true;
    }

    void endAll() {
        LOG.debug("All faults are over");
        ended = true;
        List.copyOf(remedies.values()).forEach(Runnable::run);
        remedies.clear();
    }

    private boolean mayLoseData(Machine victim) {
        if (lastToLoseData != null && !lastToLoseData.equals(victim) && !world.isWhole()) {
            return false;
        }
        lastToLoseData = victim;
        return true;
    }

    /** Leaders and controllers more often than the rest. */
    private Machine chooseVictim() {
        List<Machine> choices = new ArrayList<>(world.machines);
        for (TopicState topic : world.storedTopics()) {
            if (topic.partition(0).hasLeader()) {
                choices.add(world.machine(topic.partition(0).leader()));
            }
        }
        for (BrokerRun run : world.serving()) {
            if (run.member.view().controllerId() == run.id) {
                choices.add(world.machine(run.id));
            }
        }
        return world.anyOf(choices);
    }

    /** Returns what ends it. */
    private Runnable begin(Fault fault, Machine victim) {
        SimulatedStore store = world.store;
        SimulatedNetwork network = world.network;
        int id = victim.id;
        return switch (fault) {
            case CRASH -> until(victim::kill, victim::start);
            case CRASH_WHILE_STARTING -> until(victim::kill, () -> startAndCrash(victim));
            case POWER_LOSS -> until(victim::losePower, victim::start);
            case POWER_LOSS_EVERYWHERE ->
                until(() -> world.machines.forEach(Machine::losePower), this::startAllInTheirOwnTime);
            case LOST_DISK -> until(victim::loseDisk, victim::start);
            case LOST_SEGMENT -> until(victim::loseSegment, victim::start);
            case CLEAN_STOP -> onRun(victim, BrokerRun::stop, run -> startOnceStopped(victim, run));
            case FREEZE -> onRun(victim, run -> run.platform.freeze(), run -> run.platform.thaw());
            case SLOW_DISK ->
                onRun(
                        victim,
                        run -> run.platform.workerDelayUpTo(world.anyOf(List.of(20_000L, 300_000L))),
                        run -> run.platform.workerDelayUpTo(500));
            case CLOCK_JUMP ->
                onRun(victim, run -> run.platform.jumpWallClock(world.random().nextLong(-60_000, 60_000)), run -> {});
            case SLOW_NETWORK -> until(() -> network.delayUpTo(200_000), () -> network.delayUpTo(300));
            case ONE_WAY_CUT -> until(() -> network.cut(id, world.anyOf(world.machines).id), network::healAll);
            case ISOLATION -> isolate(id, world.random().nextBoolean());
            case BROKEN_LINKS -> until(() -> network.reset(id), () -> {});
            case REFUSING_PORT ->
                until(
                        () -> {
                            network.refuseConnections(id, true);
                            network.reset(id);
                        },
                        () -> network.refuseConnections(id, false));
            case STORE_OUTAGE -> until(store::goDown, store::comeBack);
            case STORE_CUT_OFF -> until(() -> store.cutOff(id), () -> store.reconnect(id));
            case STALLED_WATCH -> until(() -> store.stallWatch(id), () -> store.resumeWatch(id));
            case SLOW_STORE -> until(() -> store.delayUpTo(300_000), () -> store.delayUpTo(1000));
            case LOST_STORE_ANSWERS -> until(() -> store.loseAnswers(0.2), () -> store.loseAnswers(0));
            case LATE_STORE_WRITES -> until(() -> store.delayPastTimeout(0.2), () -> store.delayPastTimeout(0));
        };
    }

    private Runnable isolate(int id, boolean fromTheStoreToo) {
        world.machines.forEach(other -> world.network.cutBothWays(id, other.id));
        if (fromTheStoreToo) {
            world.store.cutOff(id);
        }
        return () -> {
            world.network.healAll();
            world.store.reconnect(id);
        };
    }

    private void startAndCrash(Machine machine) {
        machine.start();
        if (!ended) {
            world.simulation.at(world.simulation.nowNanos() + world.random().nextLong(15_000_000), () -> {
                machine.kill();
                machine.start();
            });
        }
    }

    private void startAllInTheirOwnTime() {
        world.machines.forEach(machine -> world.simulation.after(world.random().nextLong(leaseMs), machine::start));
    }

    private void startOnceStopped(Machine machine, BrokerRun run) {
        if (run.platform.isDead()) {
            machine.start();
        } else {
            run.platform.onKilled(() -> world.simulation.after(1, machine::start));
        }
    }

    private static Runnable onRun(Machine victim, Consumer<BrokerRun> begin, Consumer<BrokerRun> end) {
        BrokerRun run = victim.run;
        return run == null ? () -> {} : until(() -> begin.accept(run), () -> end.accept(run));
    }

    private static Runnable until(Runnable begin, Runnable end) {
        begin.run();
        return end;
    }
}
