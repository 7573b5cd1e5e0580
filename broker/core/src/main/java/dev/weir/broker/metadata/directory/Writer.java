package dev.weir.broker.metadata.directory;

import dev.weir.broker.disk.Disk;
import dev.weir.broker.disk.DiskFile;
import dev.weir.broker.metadata.MetadataStore.ConflictException;
import dev.weir.broker.runtime.Platform;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jboss.logging.Logger;

/**
 * Compare-and-swap on files, without locks:
 *
 * <ol>
 *   <li>write and sync a draft, named for the version that it hopes to become;
 *   <li>list the folder, and check that the expected version is the newest;
 *   <li>hard-link the draft to its version's name, which only one writer can do;
 *   <li>sync the folder, ring the bell, and prune: the object's listed drafts first, then its older versions.
 * </ol>
 *
 * A writer frozen after step 2 could wake to find its version's name pruned, and so free again. But its draft was
 * there before that name was taken, so whoever pruned the name deleted the draft first, and the link fails.
 *
 * <p>Its workers write drafts side by side. Whichever is free commits all that are ready, with one sync of the folder.
 */
final class Writer {
    private static final Logger LOG = Logger.getLogger(Writer.class);
    private static final int MAX_PENDING_WRITES = 4096;

    /** A renewal needs no sync, but pruning does, so it waits until a Lease has this many names. */
    private static final int NAMES_BEFORE_PRUNING = 16;

    private record Draft(Stored object, Version expected, Path file, Promise<Stored> result) {
        boolean isRenewal() {
            return object.version().contentId() == expected.contentId();
        }
    }

    private final Platform platform;
    private final Disk disk;
    private final Folder folder;
    private final Executor workers;
    private final Runnable onCommitted;
    private final Semaphore room = new Semaphore(MAX_PENDING_WRITES);
    private final Queue<Draft> ready = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean committing = new AtomicBoolean();

    Writer(Platform platform, Disk disk, Folder folder, Executor workers, Runnable onCommitted) {
        this.platform = platform;
        this.disk = disk;
        this.folder = folder;
        this.workers = workers;
        this.onCommitted = onCommitted;
    }

    Future<Stored> write(String key, byte[] body, Version expected) {
        if (!room.tryAcquire()) {
            return Future.failedFuture(
                    new IOException(MAX_PENDING_WRITES + " writes are already waiting for " + folder.path()));
        }
        Promise<Stored> result = Promise.promise();
        workers.execute(() -> {
            try {
                folder.open();
                ready.add(draft(key, body, expected, result));
            } catch (IOException | RuntimeException e) {
                result.fail(e);
            }
            // Queued behind the drafts that are waiting to be written, so that they join this commit.
            workers.execute(this::commitReady);
        });
        return result.future().andThen(outcome -> room.release());
    }

    private Draft draft(String key, byte[] body, Version expected, Promise<Stored> result) throws IOException {
        FileName name = new FileName(key, expected.number() + 1);
        Path file = folder.resolve(name.asDraft(platform.random().nextLong()));
        if (key.startsWith(FileName.LEASE) && draftRenewal(name.previous(), body, file)) {
            Version renewed = new Version(name.number(), expected.contentId());
            return new Draft(new Stored(key, renewed, body), expected, file, result);
        }
        Stored object =
                new Stored(key, new Version(name.number(), platform.random().nextLong()), body);
        try (DiskFile out = key.equals(FileName.SECRET) ? disk.createPrivate(file) : disk.create(file)) {
            out.write(object.encode(), 0);
            try {
                out.sync();
            } catch (IOException e) {
                throw folder.syncFailed(file, e);
            }
        } catch (IOException e) {
            discard(file);
            throw e;
        }
        return new Draft(object, expected, file, result);
    }

    /** Content that stays the same needs only a new name: no bytes, no sync and no free space. */
    private boolean draftRenewal(FileName current, byte[] body, Path draft) throws IOException {
        Stored stored = folder.read(current);
        if (stored == null || !Arrays.equals(stored.body(), body) || !folder.isDurable(stored)) {
            return false;
        }
        try {
            disk.link(folder.resolve(current), draft);
            return true;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    private void commitReady() {
        while (!ready.isEmpty() && committing.compareAndSet(false, true)) {
            List<Draft> batch = new ArrayList<>();
            for (Draft draft = ready.poll(); draft != null; draft = ready.poll()) {
                batch.add(draft);
            }
            Function<Draft, Future<Stored>> outcome;
            try {
                Set<Draft> linked = commit(batch);
                outcome = draft -> linked.contains(draft)
                        ? Future.succeededFuture(draft.object())
                        : Future.failedFuture(conflict(draft.object().key(), draft.expected()));
            } catch (IOException | UncheckedIOException e) {
                batch.forEach(draft -> discard(draft.file()));
                outcome = draft -> Future.failedFuture(e);
            } finally {
                committing.set(false);
            }
            for (Draft draft : batch) {
                draft.result().handle(outcome.apply(draft));
            }
        }
    }

    /** Returns the drafts that became versions. */
    private Set<Draft> commit(List<Draft> batch) throws IOException {
        Listing listing = folder.list();
        Set<Draft> linked = new LinkedHashSet<>();
        for (Draft draft : batch) {
            if (isNext(draft, listing) && link(draft)) {
                linked.add(draft);
            } else {
                discard(draft.file());
            }
        }
        if (linked.isEmpty()) {
            return linked;
        }
        boolean onlyRenewals = linked.stream()
                .allMatch(draft ->
                        draft.isRenewal() && listing.files(draft.object().key()).size() < NAMES_BEFORE_PRUNING);
        if (!onlyRenewals) {
            folder.sync(linked.stream().map(Draft::object).toList());
        }
        folder.ring();
        for (Draft draft : linked) {
            if (onlyRenewals) {
                disk.delete(draft.file());
            } else {
                prune(draft.object().name(), listing);
            }
        }
        onCommitted.run();
        return linked;
    }

    private boolean isNext(Draft draft, Listing listing) throws IOException {
        String key = draft.object().key();
        return listing.newest(key) == draft.expected().number()
                && (draft.expected().equals(Version.ABSENT) || folder.holds(key, draft.expected()));
    }

    private boolean link(Draft draft) throws IOException {
        try {
            disk.link(draft.file(), folder.resolve(draft.object().name()));
            return true;
        } catch (FileAlreadyExistsException e) {
            return false;
        } catch (NoSuchFileException e) {
            if (!disk.exists(folder.path())) {
                throw e;
            }
            return false;
        }
    }

    private void prune(FileName newest, Listing listing) throws IOException {
        List<FileName> obsolete = listing.files(newest.key()).stream()
                .filter(name -> name.number() <= newest.number())
                .sorted(Comparator.comparing(name -> !name.isDraft()))
                .toList();
        for (FileName name : obsolete) {
            disk.delete(folder.resolve(name));
        }
    }

    private void discard(Path draft) {
        try {
            disk.delete(draft);
        } catch (IOException e) {
            LOG.debugf(e, "Leaving %s for the next writer to prune", draft);
        }
    }

    static ConflictException conflict(String key, Object expected) {
        return new ConflictException(
                key + (expected.equals(Version.ABSENT) ? " exists already" : " is not at version " + expected));
    }
}
