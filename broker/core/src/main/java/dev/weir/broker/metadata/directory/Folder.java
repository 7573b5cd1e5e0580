package dev.weir.broker.metadata.directory;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.runtime.Platform;
import dev.weir.broker.runtime.StartupException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The store's files, read while other processes change them. Every call blocks; any thread may make it.
 *
 * <p>Beside the versions lies the bell, a file that a writer overwrites after linking a version and before pruning
 * older ones. It gives watchers one small thing to look at, and tells a reader whether a listing can be trusted.
 */
final class Folder {
    private static final String BELL = "bell";
    private static final int MAX_ATTEMPTS = 1000;

    private final Platform platform;
    private final Disk disk;
    private final Path path;
    private final long ringerId;

    /** By key, the content that this process knows would survive a power loss. */
    private final Map<String, Long> durableContent = new ConcurrentHashMap<>();

    private boolean opened;

    Folder(Platform platform, Disk disk, Path path) {
        this.platform = platform;
        this.disk = disk;
        this.path = path.toAbsolutePath().normalize();
        this.ringerId = platform.random().nextLong();
    }

    /**
     * Creates the folder, the first time only. One that vanishes later may be on a volume that comes back, so it is an
     * outage and not an empty store.
     */
    synchronized void open() {
        try {
            if (!opened && !disk.exists(path.resolve(BELL))) {
                create();
            }
            opened = true;
        } catch (IOException e) {
            throw new StartupException("metadata.dir " + path + " cannot be used: " + e, e);
        }
    }

    private void create() throws IOException {
        List<Path> changedParents = new ArrayList<>(List.of(Disk.parentOf(path)));
        while (!disk.exists(changedParents.getLast())) {
            changedParents.add(Disk.parentOf(changedParents.getLast()));
        }
        disk.createDirectories(path);
        for (Path parent : changedParents) {
            disk.syncDirectory(parent);
        }
        ring();
    }

    Path path() {
        return path;
    }

    Path resolve(FileName name) {
        return path.resolve(name.toString());
    }

    byte @Nullable [] bell() throws IOException {
        return disk.read(path.resolve(BELL));
    }

    @Nullable
    Closeable onRing(Runnable task) {
        return disk.onWritten(path.resolve(BELL), task);
    }

    /** Writes who rang, and a number that makes this ring differ from the last. */
    void ring() throws IOException {
        ByteBuffer ring = ByteBuffer.allocate(2 * Long.BYTES);
        ring.putLong(ringerId).putLong(platform.random().nextLong());
        try (DiskFile bell = openBell()) {
            bell.write(ring.flip(), 0);
        }
    }

    boolean isOwnRing(byte @Nullable [] bell) {
        return bell != null
                && bell.length >= Long.BYTES
                && ByteBuffer.wrap(bell).getLong() == ringerId;
    }

    private DiskFile openBell() throws IOException {
        Path bell = path.resolve(BELL);
        try {
            return disk.exists(bell) ? disk.open(bell) : disk.create(bell);
        } catch (FileAlreadyExistsException e) {
            return disk.open(bell);
        }
    }

    /**
     * Holds each object's newest version as of the call's start, or a later one. A directory is not read in one step, so
     * a plain listing could miss both a new version and the one that it replaced; but not without the bell ringing.
     */
    Listing list() throws IOException {
        byte[] before = bell();
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            List<String> names = disk.list(path);
            byte[] after = bell();
            if (Arrays.equals(before, after)) {
                return new Listing(names);
            }
            before = after;
        }
        throw tooBusy();
    }

    /** The newest version of each wanted object, in order of key. What it returns would survive a power loss. */
    Collection<Stored> read(Listing listing, Predicate<String> wanted) throws IOException {
        Map<String, Stored> found = new TreeMap<>();
        for (int attempt = 0; !readInto(found, attempt == 0 ? listing : list(), wanted); attempt++) {
            if (attempt == MAX_ATTEMPTS) {
                throw tooBusy();
            }
        }
        // A version's writer may have stopped short of its sync. Nobody may act on what a power loss could take back.
        if (!found.values().stream().allMatch(this::isDurable)) {
            sync(found.values());
        }
        return found.values();
    }

    /** False if a version was pruned before it could be read. */
    private boolean readInto(Map<String, Stored> found, Listing listing, Predicate<String> wanted) throws IOException {
        boolean complete = true;
        for (Map.Entry<String, Long> newest : listing.newest().entrySet()) {
            if (wanted.test(newest.getKey()) && !found.containsKey(newest.getKey())) {
                Stored object = read(new FileName(newest.getKey(), newest.getValue()));
                if (object == null) {
                    complete = false;
                } else {
                    found.put(object.key(), object);
                }
            }
        }
        return complete;
    }

    @Nullable
    Stored read(FileName name) throws IOException {
        byte[] file = disk.read(resolve(name));
        return file == null ? null : Stored.decode(name, file, resolve(name));
    }

    /** Whether that version's file is there, and not another with the same number. Reads only its header. */
    boolean holds(String key, Version version) throws IOException {
        try (DiskFile file = disk.open(resolve(new FileName(key, version.number())))) {
            ByteBuffer id = ByteBuffer.allocate(Long.BYTES);
            return file.read(id, Stored.CONTENT_ID_POSITION) == Long.BYTES && id.getLong(0) == version.contentId();
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    boolean isDurable(Stored object) {
        return Long.valueOf(object.version().contentId()).equals(durableContent.get(object.key()));
    }

    /** Makes the names of these objects, and all others linked so far, survive a power loss. */
    void sync(Collection<Stored> linked) throws IOException {
        try {
            disk.syncDirectory(path);
        } catch (NoSuchFileException | AccessDeniedException e) {
            throw e; // The folder could not be opened, so no sync was tried.
        } catch (IOException e) {
            throw syncFailed(path, e);
        }
        linked.forEach(
                object -> durableContent.put(object.key(), object.version().contentId()));
    }

    IOException syncFailed(Path file, IOException cause) {
        platform.halt("Could not sync " + file, cause);
        return cause;
    }

    private IOException tooBusy() {
        return new IOException(path + " changed under " + MAX_ATTEMPTS + " attempts to read it");
    }
}
