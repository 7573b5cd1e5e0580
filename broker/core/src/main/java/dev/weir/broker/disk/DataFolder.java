package dev.weir.broker.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.broker.config.Durability;
import dev.weir.broker.runtime.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** A broker's one data folder, locked while it is open. Every call but the accessors blocks. Safe on any thread. */
public final class DataFolder implements Closeable {
    private static final Logger LOG = Logger.getLogger(DataFolder.class);

    /** The version of the folder's layout and of its stamp. */
    private static final int FORMAT = 1;

    private static final String STAMP_FILE = "weir.properties";
    private static final String LOCK_FILE = ".lock";
    private static final List<String> KAFKA_FILES =
            List.of("meta.properties", "__cluster_metadata-0", "recovery-point-offset-checkpoint");

    private final Disk disk;
    private final Path path;
    private final Closeable lock;
    private final Stamp atOpen;
    private final boolean keptEverything;
    private volatile Stamp current;

    private DataFolder(Disk disk, Path path, Closeable lock, Stamp stamp) {
        this.disk = disk;
        this.path = path;
        this.lock = lock;
        this.atOpen = stamp;
        this.current = stamp;
        String bootId = disk.bootId();
        this.keptEverything = stamp.synced() || (bootId != null && bootId.equals(stamp.bootId()));
    }

    /** Creates the folder if need be and locks it, or throws {@link StartupException}. */
    public static DataFolder open(Disk disk, Path path, int brokerId, RandomGenerator random) {
        Path folder = path.toAbsolutePath().normalize();
        try {
            disk.createDirectories(folder);
            refuseKafkaData(disk, folder);
            Closeable lock = disk.tryLock(folder.resolve(LOCK_FILE));
            if (lock == null) {
                throw refusal(folder, "is in use by another broker; stop that one, or change log.dirs");
            }
            try {
                return new DataFolder(disk, folder, lock, readOrCreateStamp(disk, folder, brokerId, random));
            } catch (IOException | RuntimeException e) {
                lock.close();
                throw e;
            }
        } catch (IOException e) {
            throw new StartupException("The data folder " + folder + " cannot be used: " + e, e);
        }
    }

    public Path path() {
        return path;
    }

    /** Chosen at random when the folder was first used. */
    public UUID diskId() {
        return atOpen.diskId();
    }

    /** Null until the folder has joined a cluster. */
    public @Nullable String clusterId() {
        return current.clusterId();
    }

    /** The last run before this one that stamped the folder, or 0. */
    public long lastIncarnation() {
        return atOpen.incarnation();
    }

    /** Whether all that the last run acknowledged is here: it used fsync, stopped cleanly, or kept its boot id. */
    public boolean keptEverything() {
        return keptEverything;
    }

    /**
     * Records this run. Call it after the logs are recovered, which syncs what the last run left, and before serving.
     *
     * @throws StartupException if the folder belongs to another cluster
     */
    public synchronized void stamp(String clusterId, long incarnation, Durability durability) throws IOException {
        String known = current.clusterId();
        if (known != null && !known.equals(clusterId)) {
            throw refusal(path, "belongs to cluster " + known + ", but the metadata store holds cluster " + clusterId);
        }
        boolean synced = durability == Durability.FSYNC;
        save(new Stamp(atOpen.brokerId(), diskId(), clusterId, incarnation, synced, disk.bootId()));
    }

    /** Call it once the logs are closed. A run that never stamped the folder cannot vouch for the one before it. */
    public synchronized void markCleanStop() throws IOException {
        Stamp run = current;
        if (!run.equals(atOpen) && !run.synced()) {
            save(new Stamp(run.brokerId(), run.diskId(), run.clusterId(), run.incarnation(), true, run.bootId()));
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    private void save(Stamp stamp) throws IOException {
        disk.replace(path.resolve(STAMP_FILE), stamp.toBytes());
        current = stamp;
    }

    private static void refuseKafkaData(Disk disk, Path folder) throws IOException {
        for (String name : KAFKA_FILES) {
            if (disk.exists(folder.resolve(name)) && !disk.exists(folder.resolve(STAMP_FILE))) {
                throw refusal(folder, "holds Apache Kafka's data (" + name + "); point log.dirs at an empty folder");
            }
        }
    }

    private static Stamp readOrCreateStamp(Disk disk, Path folder, int brokerId, RandomGenerator random)
            throws IOException {
        byte[] stored = disk.read(folder.resolve(STAMP_FILE));
        if (stored != null) {
            Stamp stamp = Stamp.parse(stored, folder);
            if (stamp.brokerId() != brokerId) {
                throw refusal(folder, "belongs to broker " + stamp.brokerId() + ", but broker.id is " + brokerId);
            }
            disk.syncDirectory(folder);
            return stamp;
        }
        if (disk.exists(folder.resolve("journal"))) {
            throw refusal(folder, "holds a journal but no " + STAMP_FILE + "; restore that file, or empty the folder");
        }
        // Any of these may be new, from this run or from one that was killed.
        for (Path above = folder.getParent(); above != null; above = above.getParent()) {
            syncIfAllowed(disk, above);
        }
        Stamp stamp = new Stamp(brokerId, new UUID(random.nextLong(), random.nextLong()), null, 0, false, null);
        disk.replace(folder.resolve(STAMP_FILE), stamp.toBytes());
        return stamp;
    }

    private static void syncIfAllowed(Disk disk, Path directory) {
        try {
            disk.syncDirectory(directory);
        } catch (IOException e) {
            LOG.debugf("%s cannot be synced, so it is not one that a broker created: %s", directory, e);
        }
    }

    private static StartupException refusal(Path folder, String reason) {
        return new StartupException("The data folder " + folder + " " + reason);
    }

    /** @param synced whether that run's acknowledged records survive a power loss */
    private record Stamp(
            int brokerId,
            UUID diskId,
            @Nullable String clusterId,
            long incarnation,
            boolean synced,
            @Nullable String bootId) {

        static Stamp parse(byte[] bytes, Path folder) throws IOException {
            try {
                Properties values = new Properties();
                values.load(new StringReader(new String(bytes, UTF_8)));
                int format = Integer.parseInt(required(values, "format"));
                if (format > FORMAT) {
                    throw refusal(folder, "has format " + format + ", but this Weir reads up to " + FORMAT);
                }
                return new Stamp(
                        Integer.parseInt(required(values, "broker.id")),
                        UUID.fromString(required(values, "disk.id")),
                        values.getProperty("cluster.id"),
                        Long.parseLong(required(values, "incarnation")),
                        Boolean.parseBoolean(required(values, "synced")),
                        values.getProperty("boot.id"));
            } catch (IllegalArgumentException e) {
                throw refusal(folder, "has a damaged " + STAMP_FILE + ": " + e.getMessage());
            }
        }

        private static String required(Properties values, String key) {
            String value = values.getProperty(key);
            if (value == null) {
                throw new IllegalArgumentException(key + " is missing");
            }
            return value;
        }

        byte[] toBytes() throws IOException {
            Properties values = new Properties();
            values.setProperty("format", Integer.toString(FORMAT));
            values.setProperty("broker.id", Integer.toString(brokerId));
            values.setProperty("disk.id", diskId.toString());
            values.setProperty("incarnation", Long.toString(incarnation));
            values.setProperty("synced", Boolean.toString(synced));
            if (clusterId != null) {
                values.setProperty("cluster.id", clusterId);
            }
            if (bootId != null) {
                values.setProperty("boot.id", bootId);
            }
            StringWriter text = new StringWriter();
            values.store(text, null);
            // Without the date that store() adds, the same stamp is always the same bytes.
            return text.toString()
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .collect(Collectors.joining("\n", "", "\n"))
                    .getBytes(UTF_8);
        }
    }
}
