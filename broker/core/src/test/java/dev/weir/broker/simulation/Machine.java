package dev.weir.broker.simulation;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.disk.SimulatedDisk;
import dev.weir.broker.runtime.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;

/** A broker's id and disk, which outlast its runs. Like a supervisor, it starts a broker again that refused to start. */
final class Machine {
    static final Path FOLDER = Path.of("/data");

    private static final Logger LOG = Logger.getLogger(Machine.class);
    private static final long RESTART_MS = 500;

    final int id;
    final BrokerConfig config;
    SimulatedDisk disk = new SimulatedDisk();

    /** Null while the broker is down. */
    BrokerRun run;

    private final World world;

    Machine(World world, int id, Map<String, String> settings) {
        Map<String, String> all = new HashMap<>(settings);
        all.put("broker.id", Integer.toString(id));
        all.put("log.dirs", FOLDER.toString());
        this.world = world;
        this.id = id;
        this.config = BrokerConfig.of(all);
    }

    void start() {
        if (run != null) {
            return;
        }
        LOG.debugf("Broker %d starts", id);
        BrokerRun started = new BrokerRun(world, this);
        run = started;
        started.platform.onKilled(() -> {
            disk.killProcess();
            run = null;
        });
        started.start().onFailure(cause -> {
            if (!(cause instanceof StartupException)) {
                world.invariants.fail("Broker " + id + " failed to start", cause);
            }
            LOG.debugf("Broker %d did not start: %s", id, cause.getMessage());
            started.platform.kill();
            world.simulation.after(RESTART_MS, this::start);
        });
    }

    void kill() {
        if (run != null) {
            run.platform.kill();
        }
    }

    void losePower() {
        kill();
        disk.losePower(world.random().nextLong());
    }

    void loseDisk() {
        kill();
        disk = new SimulatedDisk();
    }

    /** Kills the broker and deletes one of its segment files, if it has any. */
    void loseSegment() {
        kill();
        try {
            List<Path> segments = new ArrayList<>();
            for (String name : disk.exists(FOLDER) ? disk.list(FOLDER) : List.<String>of()) {
                if (name.matches("topic-\\w+-\\d+")) {
                    disk.list(FOLDER.resolve(name)).stream()
                            .filter(file -> file.endsWith(".log"))
                            .forEach(file -> segments.add(FOLDER.resolve(name).resolve(file)));
                }
            }
            if (!segments.isEmpty()) {
                Path segment = world.anyOf(segments);
                LOG.debugf("Broker %d loses %s", id, segment);
                disk.delete(segment);
                disk.syncDirectory(segment.getParent());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
