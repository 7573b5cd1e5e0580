package dev.weir.broker.disk;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** A simulated disk's names: what is seen, what is synced, and the changes between. The disk's lock guards it. */
final class SimulatedTree {
    /** A file, or with no content a directory. */
    static final class Node {
        final SimulatedContent content;
        final TreeMap<String, Node> entries = new TreeMap<>();
        private final TreeMap<String, Node> syncedEntries = new TreeMap<>();

        Node(SimulatedContent content) {
            this.content = content;
        }

        boolean isDirectory() {
            return content == null;
        }
    }

    record Name(Node directory, String name) {
        Node node() {
            return directory.entries.get(name);
        }
    }

    /** Atomic: one name goes, another comes, or for a rename both. */
    private record Change(Name removed, Name added, Node node) {
        List<Name> names() {
            return removed == null ? List.of(added) : added == null ? List.of(removed) : List.of(removed, added);
        }

        void makeDurable() {
            if (removed != null) {
                removed.directory().syncedEntries.remove(removed.name());
            }
            if (added != null) {
                added.directory().syncedEntries.put(added.name(), node);
            }
        }
    }

    private final Node root = new Node(null);
    private List<Change> unsynced = new ArrayList<>();

    /** Null if there is none. */
    Node find(Path path) {
        Node node = root;
        for (Path part : path.toAbsolutePath().normalize()) {
            node = node == null ? null : node.entries.get(part.toString());
        }
        return node;
    }

    Node require(Path path) throws IOException {
        Node node = find(path);
        if (node == null) {
            throw new NoSuchFileException(path.toString());
        }
        return node;
    }

    Node directory(Path path) throws IOException {
        Node node = require(path);
        if (!node.isDirectory()) {
            throw new NotDirectoryException(path.toString());
        }
        return node;
    }

    Name nameOf(Path path) throws IOException {
        return new Name(
                directory(Disk.parentOf(path)),
                path.toAbsolutePath().normalize().getFileName().toString());
    }

    /** Either name may be null. */
    void change(Name removed, Name added, Node node) {
        if (removed != null) {
            removed.directory().entries.remove(removed.name());
        }
        if (added != null) {
            added.directory().entries.put(added.name(), node);
        }
        unsynced.add(new Change(removed, added, node));
    }

    /** Makes this directory's changes durable, and with them the earlier ones to the names that they touch. */
    void sync(Node directory) {
        Set<Name> needed = new HashSet<>();
        List<Change> durable = new ArrayList<>();
        List<Change> left = new ArrayList<>();
        for (Change change : unsynced.reversed()) {
            if (change.names().stream().anyMatch(name -> name.directory() == directory || needed.contains(name))) {
                needed.addAll(change.names());
                durable.add(change);
            } else {
                left.add(change);
            }
        }
        durable.reversed().forEach(Change::makeDurable);
        unsynced = new ArrayList<>(left.reversed());
    }

    void syncAll() {
        unsynced.forEach(Change::makeDurable);
        unsynced.clear();
        forEachFile(SimulatedContent::sync);
    }

    /** Changes to one name keep their order. All others survive or not by themselves. */
    void losePower(RandomGenerator random) {
        double rate = random.nextInt(3) / 2.0 * 0.9;
        Set<Name> lost = new HashSet<>();
        for (Change change : unsynced) {
            if (random.nextDouble() < rate && change.names().stream().noneMatch(lost::contains)) {
                change.makeDurable();
            } else {
                lost.addAll(change.names());
            }
        }
        unsynced.clear();
        revert(root);
        forEachFile(content -> content.losePower(random));
    }

    private static void revert(Node node) {
        node.entries.clear();
        node.entries.putAll(node.syncedEntries);
        node.entries.values().forEach(SimulatedTree::revert);
    }

    void forEachFile(Consumer<SimulatedContent> action) {
        forEachFile(root, action);
    }

    private static void forEachFile(Node node, Consumer<SimulatedContent> action) {
        if (node.isDirectory()) {
            node.entries.values().forEach(child -> forEachFile(child, action));
        } else {
            action.accept(node.content);
        }
    }
}
