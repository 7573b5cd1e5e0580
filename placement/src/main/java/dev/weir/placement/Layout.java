package dev.weir.placement;

import dev.weir.placement.Broker.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Where every replica is while a plan takes shape, and where it was. Brokers and partitions are known by their places in
 * two lists. Belongs to the thread that plans.
 */
final class Layout {
    private final List<Broker> brokers;
    private final List<Partition> partitions;
    private final Racks racks;
    private final int[][] original;
    private final int[][] current;
    private final int[] replicaCount;
    private final long[] bytes;

    /** A move copies before it drops, so what leaves a broker makes no room for what arrives. */
    private final long[] arrivingBytes;

    Layout(List<Broker> brokers, Collection<Partition> partitions) {
        this.brokers = brokers;
        this.partitions = partitions.stream()
                .sorted(Comparator.comparing(Partition::topic).thenComparingInt(Partition::index))
                .toList();
        racks = new Racks(brokers);
        original = new int[partitions.size()][];
        current = new int[partitions.size()][];
        replicaCount = new int[brokers.size()];
        bytes = new long[brokers.size()];
        arrivingBytes = new long[brokers.size()];

        Map<Integer, Integer> places = new HashMap<>();
        brokers.forEach(broker -> places.put(broker.id(), places.size()));
        for (int p = 0; p < original.length; p++) {
            original[p] = checkedReplicas(p, places);
            current[p] = original[p].clone();
            for (int broker : original[p]) {
                account(p, broker, 1);
            }
        }
    }

    private int[] checkedReplicas(int p, Map<Integer, Integer> places) {
        Partition partition = partitions.get(p);
        if (p > 0 && sameTopic(p - 1, p) && partitions.get(p - 1).index() == partition.index()) {
            throw new PlacementException(partition.name() + " is listed twice");
        }
        if (partition.replicas().isEmpty() || partition.bytes() < 0) {
            throw new PlacementException(partition.name() + " needs a replica and a size from 0, but has "
                    + partition.replicas() + " and " + partition.bytes());
        }
        int[] replicas = new int[partition.replicas().size()];
        for (int i = 0; i < replicas.length; i++) {
            int id = partition.replicas().get(i);
            Integer place = places.get(id);
            if (place == null || Choice.contains(replicas, i, place)) {
                throw new PlacementException(
                        partition.name() + " names broker " + id + (place == null ? ", which is not known" : " twice"));
            }
            replicas[i] = place;
        }
        return replicas;
    }

    int brokers() {
        return brokers.size();
    }

    int partitions() {
        return partitions.size();
    }

    Partition partition(int p) {
        return partitions.get(p);
    }

    State state(int broker) {
        return brokers.get(broker).state();
    }

    boolean isOpen(int broker) {
        return state(broker) == State.OPEN;
    }

    /** The live array, leader first. The caller may reorder it. */
    int[] replicas(int p) {
        return current[p];
    }

    int[] originalReplicas(int p) {
        return original[p];
    }

    int replicaCount(int broker) {
        return replicaCount[broker];
    }

    long bytes(int broker) {
        return bytes[broker];
    }

    boolean holds(int p, int broker) {
        return Choice.contains(current[p], current[p].length, broker);
    }

    boolean held(int p, int broker) {
        return Choice.contains(original[p], original[p].length, broker);
    }

    /** How many of the partition's replicas lie in the broker's rack. */
    int inRackOf(int p, int broker) {
        return racks.sharing(broker, current[p], current[p].length);
    }

    boolean canTake(int p, int broker) {
        long room = brokers.get(broker).freeBytes() - arrivingBytes[broker];
        return isOpen(broker)
                && !holds(p, broker)
                && (held(p, broker) || (room > 0 && room >= partitions.get(p).bytes()));
    }

    /** Whether the move is possible, and leaves the partition's racks as far apart as they were. */
    boolean canMove(int p, int from, int to) {
        return (racks.of(from) == racks.of(to) || inRackOf(p, to) < inRackOf(p, from))
                && holds(p, from)
                && isOpen(from)
                && canTake(p, to);
    }

    /** How many more copies the plan makes with this move than without: -1, 0 or 1. */
    int extraCopies(int p, int from, int to) {
        return (held(p, to) ? 0 : 1) - (held(p, from) ? 0 : 1);
    }

    void move(int p, int from, int to) {
        current[p][slotOf(p, from)] = to;
        account(p, from, -1);
        account(p, to, 1);
    }

    void add(int p, int broker) {
        current[p] = Arrays.copyOf(current[p], current[p].length + 1);
        current[p][current[p].length - 1] = broker;
        account(p, broker, 1);
    }

    void drop(int p, int broker) {
        current[p] = Arrays.stream(current[p]).filter(b -> b != broker).toArray();
        account(p, broker, -1);
    }

    void makeLeader(int p, int broker) {
        current[p][slotOf(p, broker)] = current[p][0];
        current[p][0] = broker;
    }

    private int slotOf(int p, int broker) {
        int slot = 0;
        while (current[p][slot] != broker) {
            slot++;
        }
        return slot;
    }

    private void account(int p, int broker, int change) {
        long size = change * partitions.get(p).bytes();
        replicaCount[broker] += change;
        bytes[broker] += size;
        if (!held(p, broker)) {
            arrivingBytes[broker] += size;
        }
    }

    /** The partitions, smallest first. */
    int[] bySize() {
        return sorted(Comparator.comparingLong(p -> partitions.get(p).bytes()));
    }

    /** The partitions, mixed so that any stretch holds each topic in proportion to its number of partitions. */
    int[] interleaved() {
        SplittableRandom random = new SplittableRandom(partitions());
        double[] position = new double[partitions()];
        int start = 0;
        for (int end = 1; end <= partitions(); end++) {
            if (end == partitions() || !sameTopic(start, end)) {
                double shift = random.nextDouble();
                for (int p = start; p < end; p++) {
                    position[p] = (p - start + shift) / (end - start);
                }
                start = end;
            }
        }
        return sorted(Comparator.comparingDouble(p -> position[p]));
    }

    private int[] sorted(Comparator<Integer> order) {
        return IntStream.range(0, partitions())
                .boxed()
                .sorted(order)
                .mapToInt(Integer::intValue)
                .toArray();
    }

    private boolean sameTopic(int p, int other) {
        return partitions.get(p).topic().equals(partitions.get(other).topic());
    }

    /** Another order of the same followers is not worth a reassignment. */
    private boolean isChanged(int p) {
        boolean changed = current[p].length != original[p].length || current[p][0] != original[p][0];
        for (int broker : current[p]) {
            changed |= !held(p, broker);
        }
        return changed;
    }

    Plan toPlan(Choice choice) {
        Successors successors = new Successors(brokers(), choice);
        IntStream.range(0, partitions()).filter(p -> !isChanged(p)).forEach(p -> successors.count(original[p]));
        List<Plan.Move> moves = new ArrayList<>();
        for (int p = 0; p < partitions(); p++) {
            if (isChanged(p)) {
                successors.arrange(current[p]);
                moves.add(
                        new Plan.Move(partitions.get(p), Broker.ids(brokers, current[p]), racks.isCrowded(current[p])));
            }
        }
        return new Plan(moves);
    }
}
