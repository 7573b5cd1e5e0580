package dev.weir.broker.simulation;

import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/**
 * Takes over the brokers' logging during a simulation. It prints under simulated time, if asked to, and takes an error
 * that carries an unchecked exception for a bug that the broker has caught.
 */
final class SimulationLog extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("dev.weir");
    private final SimpleFormatter formatter = new SimpleFormatter();
    private final World world;
    private final boolean prints;

    SimulationLog(World world, boolean prints) {
        this.world = world;
        this.prints = prints;
        logger.setUseParentHandlers(false);
        logger.setLevel(prints ? Level.FINE : Level.SEVERE);
        logger.addHandler(this);
    }

    @Override
    public void publish(LogRecord record) {
        if (prints) {
            System.out.printf("%9.3f %s%n", world.simulation.nowNanos() / 1e6, formatter.formatMessage(record));
        }
        if (record.getLevel().intValue() >= Level.SEVERE.intValue() && record.getThrown() instanceof RuntimeException) {
            world.invariants.fail(formatter.formatMessage(record), record.getThrown());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setLevel(null);
        logger.setUseParentHandlers(true);
    }
}
