package dev.weir.broker.disk;

import dev.weir.broker.disk.SimulatedTree.Name;
import dev.weir.broker.disk.SimulatedTree.Node;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/**
 * A disk in memory that keeps only what {@link Disk} promises, and fails on request. Safe on any thread.
 *
 * <p>Give each run of a broker {@link #forProcess()}, so that its late tasks cannot touch the disk after a crash.
 */
public final class SimulatedDisk implements Disk {
    private static final int EVERY_RUN = -1;
    private static final long NEVER = Long.MAX_VALUE;

    /** What all views of one disk share, and the lock that guards it. */
    private static final class Device {
        final SimulatedTree tree = new SimulatedTree();
        final Set<Node> locked = new HashSet<>();
        int run;
        int boot;
        int openFiles;
        long operations;
        long crashAtOperation = NEVER;
        long capacityBytes = 1L << 40;
        boolean capacityLimited;
        Predicate<Path> failingWrites = path -> false;
        Predicate<Path> failingSyncs = path -> false;
    }

    private final Device device;
    private final int run;

    public SimulatedDisk() {
        this(new Device(), EVERY_RUN);
    }

    private SimulatedDisk(Device device, int run) {
        this.device = device;
        this.run = run;
    }

    /** The same disk, as seen by one process: every call fails after the next kill or power loss. */
    public SimulatedDisk forProcess() {
        synchronized (device) {
            return new SimulatedDisk(device, device.run);
        }
    }

    /** Like {@code kill -9}: open files and locks go, and everything written stays, synced or not. */
    public void killProcess() {
        synchronized (device) {
            device.run++;
            device.locked.clear();
            device.openFiles = 0;
            device.crashAtOperation = NEVER;
        }
    }

    /** Kills the process, and drops, tears and reorders what was not synced. The boot id changes. */
    public void losePower(long seed) {
        synchronized (device) {
            killProcess();
            device.boot++;
            device.tree.losePower(new SplittableRandom(seed));
        }
    }

    /** Makes everything durable, as the system does by itself in time. */
    public void syncEverything() {
        synchronized (device) {
            device.tree.syncAll();
        }
    }

    /** Lets this many more changes or syncs succeed. After them every call fails, until a kill or power loss. */
    public void crashAfter(long operations) {
        synchronized (device) {
            device.crashAtOperation = device.operations + operations + 1;
        }
    }

    /** Whether the point named by {@link #crashAfter} has been passed. */
    public boolean hasCrashed() {
        synchronized (device) {
            return device.operations >= device.crashAtOperation;
        }
    }

    /** The changes and syncs so far. */
    public long operations() {
        synchronized (device) {
            return device.operations;
        }
    }

    public int openFiles() {
        synchronized (device) {
            return device.openFiles;
        }
    }

    public void failWrites(Predicate<Path> files) {
        synchronized (device) {
            device.failingWrites = files;
        }
    }

    public void failSyncs(Predicate<Path> filesAndDirectories) {
        synchronized (device) {
            device.failingSyncs = filesAndDirectories;
        }
    }

    /** A write that would take the files past this size in all fails. */
    public void setCapacity(long bytes) {
        synchronized (device) {
            device.capacityBytes = bytes;
            device.capacityLimited = true;
        }
    }

    public long usedBytes() {
        synchronized (device) {
            long[] total = {0};
            device.tree.forEachFile(content -> total[0] += content.size());
            return total[0];
        }
    }

    /** Damages a file for good, by inverting one byte. */
    public void flipByte(Path file, long position) throws IOException {
        try (DiskFile open = open(file)) {
            ByteBuffer one = ByteBuffer.allocate(1);
            if (open.read(one, position) != 1) {
                throw new IllegalArgumentException(file + " has no byte at " + position);
            }
            open.write(one.put(0, (byte) ~one.get(0)).rewind(), position);
            open.sync();
        }
    }

    @Override
    public DiskFile open(Path file) throws IOException {
        return look(() -> new Handle(file, contentOf(file)));
    }

    @Override
    public DiskFile create(Path file) throws IOException {
        return change(() -> {
            add(file, new Node(new SimulatedContent()));
            return open(file);
        });
    }

    @Override
    public DiskFile createPrivate(Path file) throws IOException {
        return create(file);
    }

    @Override
    public byte[] read(Path file) throws IOException {
        return look(() -> {
            if (!exists(file)) {
                return null;
            }
            SimulatedContent content = contentOf(file);
            byte[] bytes = new byte[Math.toIntExact(content.size())];
            content.read(ByteBuffer.wrap(bytes), 0);
            return bytes;
        });
    }

    @Override
    public boolean exists(Path path) throws IOException {
        return look(() -> device.tree.find(path) != null);
    }

    @Override
    public long size(Path file) throws IOException {
        return look(() -> contentOf(file).size());
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        return look(() -> List.copyOf(device.tree.directory(directory).entries.keySet()));
    }

    @Override
    public void createDirectories(Path directory) throws IOException {
        change(() -> {
            Node existing = device.tree.find(directory);
            if (existing == null && !exists(Disk.parentOf(directory))) {
                createDirectories(Disk.parentOf(directory));
            }
            return existing != null && existing.isDirectory() ? existing : add(directory, new Node(null));
        });
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        change(() -> {
            failIf(device.failingSyncs, directory);
            device.tree.sync(device.tree.directory(directory));
            return null;
        });
    }

    @Override
    public void rename(Path from, Path to) throws IOException {
        change(() -> {
            Node node = device.tree.require(from);
            Name target = device.tree.nameOf(to);
            requireNoEntries(target.node(), to);
            device.tree.change(device.tree.nameOf(from), target, node);
            return null;
        });
    }

    @Override
    public void link(Path existing, Path link) throws IOException {
        change(() -> add(link, device.tree.require(existing)));
    }

    @Override
    public void delete(Path path) throws IOException {
        change(() -> {
            Node node = device.tree.find(path);
            if (node != null) {
                requireNoEntries(node, path);
                device.tree.change(device.tree.nameOf(path), null, node);
            }
            return null;
        });
    }

    @Override
    public long usableBytes(Path directory) throws IOException {
        return look(() -> Math.max(0, device.capacityBytes - (device.capacityLimited ? usedBytes() : 0)));
    }

    @Override
    public long totalBytes(Path directory) throws IOException {
        return look(() -> device.capacityBytes);
    }

    @Override
    public Closeable tryLock(Path file) throws IOException {
        return change(() -> {
            Node node = exists(file) ? device.tree.require(file) : add(file, new Node(new SimulatedContent()));
            int holder = device.run;
            return !device.locked.add(node) ? null : (Closeable) () -> unlock(node, holder);
        });
    }

    private void unlock(Node node, int holder) {
        synchronized (device) {
            if (holder == device.run) {
                device.locked.remove(node);
            }
        }
    }

    @Override
    public String bootId() {
        synchronized (device) {
            return "boot-" + device.boot;
        }
    }

    private SimulatedContent contentOf(Path file) throws IOException {
        Node node = device.tree.require(file);
        if (node.isDirectory()) {
            throw new FileSystemException(file.toString(), null, "Is a directory");
        }
        return node.content;
    }

    private Node add(Path path, Node node) throws IOException {
        Name name = device.tree.nameOf(path);
        if (name.node() != null) {
            throw new FileAlreadyExistsException(path.toString());
        }
        device.tree.change(null, name, node);
        return node;
    }

    private static void requireNoEntries(Node node, Path path) throws IOException {
        if (node != null && !node.entries.isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
        }
    }

    private static void failIf(Predicate<Path> failing, Path path) throws IOException {
        if (failing.test(path)) {
            throw new FileSystemException(path.toString(), null, "Input/output error");
        }
    }

    private interface Call<T> {
        T run() throws IOException;
    }

    private <T> T look(Call<T> call) throws IOException {
        synchronized (device) {
            if ((run != EVERY_RUN && run != device.run) || hasCrashed()) {
                throw new IOException("The process has crashed");
            }
            return call.run();
        }
    }

    private <T> T change(Call<T> call) throws IOException {
        return look(() -> {
            device.operations++;
            return look(call);
        });
    }

    private final class Handle implements DiskFile {
        private final Path path;
        private final SimulatedContent content;
        private final int owner = device.run;
        private boolean closed;

        Handle(Path path, SimulatedContent content) {
            this.path = path;
            this.content = content;
            device.openFiles++;
        }

        private SimulatedContent content() throws IOException {
            if (closed || owner != device.run) {
                throw new ClosedChannelException();
            }
            return content;
        }

        @Override
        public long size() throws IOException {
            return look(() -> content().size());
        }

        @Override
        public int read(ByteBuffer into, long position) throws IOException {
            return look(() -> content().read(into, position));
        }

        @Override
        public void write(ByteBuffer bytes, long position) throws IOException {
            look(() -> {
                failIf(device.failingWrites, path);
                if (position + bytes.remaining() - content().size() > usableBytes(path)) {
                    throw new FileSystemException(path.toString(), null, "No space left on device");
                }
                if (device.operations + 1 == device.crashAtOperation) {
                    // The write that the crash interrupts gets part of the way.
                    content().write(bytes.slice(bytes.position(), bytes.remaining() / 2), position);
                }
                return change(() -> {
                    content().write(bytes, position);
                    return null;
                });
            });
        }

        @Override
        public int readBlocks(ByteBuffer into, long position) throws IOException {
            return read(aligned(into, position), position);
        }

        @Override
        public void writeBlocks(ByteBuffer blocks, long position) throws IOException {
            write(aligned(blocks, position), position);
        }

        private static ByteBuffer aligned(ByteBuffer blocks, long position) {
            if (!blocks.isDirect()
                    || blocks.alignmentOffset(blocks.position(), BLOCK_BYTES) != 0
                    || (blocks.remaining() | position) % BLOCK_BYTES != 0) {
                throw new IllegalArgumentException("Not whole blocks: " + blocks + " at " + position);
            }
            return blocks;
        }

        @Override
        public void unload(long position, long bytes) {}

        @Override
        public void load(long position, long bytes) throws IOException {
            look(this::content);
        }

        @Override
        public void truncate(long size) throws IOException {
            change(() -> {
                failIf(device.failingWrites, path);
                content().truncate(size);
                return null;
            });
        }

        @Override
        public void sync() throws IOException {
            change(() -> {
                failIf(device.failingSyncs, path);
                content().sync();
                return null;
            });
        }

        @Override
        public FileChannel channel() {
            return null;
        }

        @Override
        public void close() {
            synchronized (device) {
                if (!closed && owner == device.run) {
                    device.openFiles--;
                }
                closed = true;
            }
        }
    }
}
