package dev.weir.broker.log;

import dev.weir.broker.config.BrokerConfig;
import dev.weir.broker.config.BrokerSettings;
import dev.weir.broker.config.TopicConfig;
import dev.weir.broker.disk.DataFolder;
import dev.weir.broker.disk.Disk;
import dev.weir.broker.log.journal.CheckpointFiles;
import dev.weir.broker.log.journal.Journal;
import dev.weir.broker.log.journal.JournalFiles;
import dev.weir.broker.log.journal.JournalMark;
import dev.weir.broker.log.journal.Lane;
import dev.weir.broker.log.memory.ChunkPool;
import dev.weir.broker.log.segment.LogFolders;
import dev.weir.broker.log.segment.OpenFiles;
import dev.weir.broker.log.segment.UnsyncedFiles;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metrics.MetricSink;
import dev.weir.broker.runtime.Backpressure;
import dev.weir.broker.runtime.Loop;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.StartupException;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Logs that are made durable by one shared journal. This class wires the parts, and is safe on any thread. */
public final class JournaledLogStore implements LogStore {
    private static final long TICK_MS = 250;
    private static final long IDLE_FILE_MS = 30_000;
    private static final int READER_THREADS = 4;

    private final Platform platform;
    private final BrokerConfig config;
    private final Executor background;
    private final OpenFiles openFiles;
    private final LogFolders folders;
    private final ChunkPool pool;
    private final JournalFiles journalFiles;
    private final Journal journal;
    private final StorageRoom room;
    private final Disk disk;
    private final DiskSpace diskSpace;
    private final FileWorkers workers;
    private final Checkpointer checkpointer;
    private final List<LoopLogs> loops = new ArrayList<>();
    private final Set<ReplicaId> recovered = new LinkedHashSet<>();
    private final Set<ReplicaId> damaged = ConcurrentHashMap.newKeySet();
    private @Nullable Future<Void> closed;

    /**
     * Recovers the logs in the folder, and blocks until they are whole and synced.
     *
     * @throws StartupException if the folder cannot be read or written, or has damage that is not one replica's
     */
    public static LogStore open(Platform platform, Disk disk, DataFolder folder, BrokerConfig config) {
        try {
            JournaledLogStore store = new JournaledLogStore(platform, disk, folder.path(), config);
            store.start();
            return store;
        } catch (IOException e) {
            throw new StartupException("The logs in " + folder.path() + " cannot be recovered: " + e, e);
        }
    }

    private JournaledLogStore(Platform platform, Disk disk, Path root, BrokerConfig config) throws IOException {
        StorageLimits limits = StorageLimits.of(config, disk.totalBytes(root));
        Path journalFolder = root.resolve("journal");
        this.platform = platform;
        this.config = config;
        this.background = platform.workers("storage", 1);
        this.openFiles = new OpenFiles(limits.openFiles(), platform.clock(), background);
        this.folders = new LogFolders(disk, root, openFiles, new UnsyncedFiles(platform), platform.allocator());
        this.pool = new ChunkPool(
                platform.allocator(), limits.memoryBytes(), platform.loops().size());

        CheckpointFiles checkpointFiles = new CheckpointFiles(disk, journalFolder);
        Recovery recovery = new Recovery(platform, disk, journalFolder, folders, checkpointFiles);
        Collection<RecoveredLog> logs = recovery.recoverLogs(pool, limits.scratchBytes());
        this.journalFiles = new JournalFiles(disk, journalFolder, limits.journalBytes(), background, platform::halt);
        JournalMark start = recovery.beginRun(journalFiles);

        this.journal =
                new Journal(platform, journalFiles, start, config.get(BrokerSettings.DURABILITY), this::onJournalGrown);
        this.room = new StorageRoom(pool, journalFiles);
        this.disk = disk;
        this.diskSpace = new DiskSpace(disk, root, journalFiles, limits.reserveBytes());
        this.workers = new FileWorkers(platform, limits);
        this.checkpointer =
                new Checkpointer(platform, journal, journalFiles, checkpointFiles, folders, loops, room::wakeWaiters);
        createLoops(checkpointFiles.lastNumber());
        logs.forEach(this::addRecovered);
    }

    private void createLoops(long checkpoint) {
        Executor readers = platform.workers("reader", READER_THREADS);
        for (Loop loop : platform.loops()) {
            loops.add(new LoopLogs(
                    loop,
                    owner -> new Lane(loop, platform.clock(), journal, checkpoint, owner),
                    new LogReads(loop, readers, platform.allocator()),
                    workers,
                    room,
                    damaged));
        }
    }

    private void addRecovered(RecoveredLog log) {
        ReplicaId replica = log.state.replica;
        loopOf(replica).add(log.state, log.folder, TopicConfig.resolve(config, Map.of()));
        recovered.add(replica);
        if (log.state.damaged) {
            damaged.add(replica);
        }
    }

    private void start() {
        for (LoopLogs logs : loops) {
            logs.loop.execute(() -> tick(logs, platform.clock().monotonicMillis()));
        }
    }

    /** The one timer of a loop. The first loop's also drives the work that is shared. */
    private void tick(LoopLogs logs, long lastExpiryMs) {
        if (logs.isClosed()) {
            return;
        }
        long nowMs = platform.clock().monotonicMillis();
        long producerIdleMs = config.get(BrokerSettings.PRODUCER_ID_EXPIRATION_MS);
        boolean expires = nowMs - lastExpiryMs
                >= Math.min(config.get(BrokerSettings.LOG_RETENTION_CHECK_INTERVAL_MS), producerIdleMs);
        logs.loop.schedule(TICK_MS, () -> tick(logs, expires ? nowMs : lastExpiryMs));
        logs.tick();
        if (expires) {
            logs.expire(platform.clock().wallMillis(), producerIdleMs);
        }
        if (logs.equals(loops.getFirst())) {
            journal.tick();
            checkpointer.consider();
            background.execute(() -> {
                diskSpace.refresh();
                openFiles.closeIdleFor(IDLE_FILE_MS);
            });
        }
    }

    private void onJournalGrown() {
        checkpointer.consider();
        background.execute(diskSpace::refresh);
    }

    @Override
    public Set<ReplicaId> recovered() {
        return Collections.unmodifiableSet(recovered);
    }

    @Override
    public Set<ReplicaId> damaged() {
        return Collections.unmodifiableSet(damaged);
    }

    @Override
    public PartitionLog open(ReplicaId replica, TopicConfig topicConfig) {
        return loopOf(replica)
                .open(
                        replica,
                        topicConfig,
                        id -> folders.folderOf(id, platform.random().nextLong()));
    }

    @Override
    public Future<Void> delete(ReplicaId replica) {
        LoopLogs logs = loopOf(replica);
        return logs.loop.call(() -> logs.delete(replica));
    }

    private LoopLogs loopOf(ReplicaId replica) {
        return loops.get(replica.loopIndex(loops.size()));
    }

    @Override
    public Backpressure memory() {
        return room;
    }

    @Override
    public boolean nearlyFull() {
        return diskSpace.nearlyFull();
    }

    @Override
    public Space space() {
        return diskSpace.space();
    }

    @Override
    public synchronized Future<Void> close() {
        if (closed == null) {
            closed = checkpointer.close().compose(_ -> journal.close()).compose(_ -> closeFiles());
        }
        return closed;
    }

    private Future<Void> closeFiles() {
        Promise<Void> done = Promise.promise();
        background.execute(() -> {
            openFiles.shut();
            done.complete();
        });
        return done.future();
    }

    @Override
    public Future<?> collect(MetricSink sink) {
        sink.histogram(StorageMetrics.JOURNAL_SYNCS, journal.syncLatencies());
        sink.histogram(StorageMetrics.CHECKPOINTS, checkpointer.durations());
        sink.value(StorageMetrics.JOURNAL_WRITTEN, (double) journal.writtenBytes());
        sink.value(StorageMetrics.JOURNAL_LIVE, (double) journalFiles.liveBytes());
        sink.value(StorageMetrics.SEGMENTS_WRITTEN, (double) workers.writtenBytes());
        sink.value(StorageMetrics.MEMORY, (double) pool.heldBytes());
        sink.value(StorageMetrics.WAITS, (double) room.waits());
        sink.value(StorageMetrics.OPEN_FILES, openFiles.count());
        sink.value(StorageMetrics.DIRECT_IO, disk.usesDirectIo() ? 1 : 0);
        sink.value(StorageMetrics.DAMAGED, damaged.size());
        sink.value(StorageMetrics.DISK_TOTAL, (double) space().totalBytes());
        sink.value(StorageMetrics.DISK_USABLE, (double) space().usableBytes());
        sink.value(StorageMetrics.DISK_NEARLY_FULL, nearlyFull() ? 1 : 0);
        return Future.succeededFuture();
    }
}
