package dev.weir.broker.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The machine's own file system. Safe on any thread. */
public final class LocalDisk implements Disk {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

    /** A POSIX lock ends when its process closes any descriptor of the file, so a locked file is never opened again. */
    private static final Set<Path> LOCKED = ConcurrentHashMap.newKeySet();

    private final DirectIo directIo;
    private final Map<Path, FileStore> stores = new ConcurrentHashMap<>();

    /** With {@code allowDirectIo}, block writes bypass the page cache on file systems that can do so. */
    public LocalDisk(boolean allowDirectIo) {
        this.directIo = new DirectIo(allowDirectIo);
    }

    @Override
    public DiskFile open(Path file) throws IOException {
        return new LocalFile(file, FileChannel.open(file, READ, WRITE), directIo);
    }

    @Override
    public DiskFile create(Path file) throws IOException {
        return new LocalFile(file, FileChannel.open(file, CREATE_NEW, READ, WRITE), directIo);
    }

    @Override
    public DiskFile createPrivate(Path file) throws IOException {
        var ownerOnly = PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));
        return new LocalFile(file, FileChannel.open(file, Set.of(CREATE_NEW, READ, WRITE), ownerOnly), directIo);
    }

    @Override
    public byte @Nullable [] read(Path file) throws IOException {
        try {
            return Files.readAllBytes(file);
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    @Override
    public boolean usesDirectIo() {
        return directIo.isInUse();
    }

    @Override
    public boolean exists(Path path) {
        return Files.exists(path);
    }

    @Override
    public long size(Path file) throws IOException {
        return Files.size(file);
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
            entries.forEach(entry -> names.add(entry.getFileName().toString()));
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        Collections.sort(names);
        return names;
    }

    @Override
    public void createDirectories(Path directory) throws IOException {
        Files.createDirectories(directory);
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        try (FileChannel channel = FileChannel.open(directory, READ)) {
            channel.force(true);
        }
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void link(Path existing, Path link) throws IOException {
        Files.createLink(link, existing);
    }

    @Override
    public void delete(Path path) throws IOException {
        Files.deleteIfExists(path);
    }

    @Override
    public long usableBytes(Path directory) throws IOException {
        return storeOf(directory).getUsableSpace();
    }

    @Override
    public long totalBytes(Path directory) throws IOException {
        return storeOf(directory).getTotalSpace();
    }

    /** Finding a store reads the whole mount table, and free space is asked for often. */
    private FileStore storeOf(Path directory) throws IOException {
        FileStore store = stores.get(directory);
        if (store == null) {
            store = Files.getFileStore(directory);
            stores.put(directory, store);
        }
        return store;
    }

    @Override
    public @Nullable Closeable tryLock(Path file) throws IOException {
        Path key = Disk.parentOf(file).toRealPath().resolve(file.getFileName());
        if (!LOCKED.add(key)) {
            return null;
        }
        FileChannel channel = null;
        boolean locked = false;
        try {
            channel = FileChannel.open(file, CREATE, WRITE);
            locked = channel.tryLock() != null;
        } finally {
            if (!locked) {
                unlock(key, channel);
            }
        }
        FileChannel holder = channel;
        return locked ? () -> unlock(key, holder) : null;
    }

    private static void unlock(Path key, @Nullable FileChannel channel) throws IOException {
        if (channel != null && !channel.isOpen()) {
            return;
        }
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            LOCKED.remove(key);
        }
    }

    @Override
    public @Nullable Closeable onWritten(Path file, Runnable task) {
        return WriteNotifier.start(file, task);
    }

    @Override
    public @Nullable String bootId() {
        try {
            return Files.readString(BOOT_ID).strip();
        } catch (IOException e) {
            return null;
        }
    }
}
