package dev.weir.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.placement.Broker.State;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes clusters, and measures them without the planner's help. */
final class Clusters {
    /** {@code -Dweir.seeds=N} runs N times as many. */
    private static final int SEED_FACTOR = Integer.getInteger("weir.seeds", 1);

    private Clusters() {}

    static void forSeeds(int seeds, Consumer<Random> property) {
        for (long seed = 0; seed < (long) seeds * SEED_FACTOR; seed++) {
            try {
                property.accept(new Random(seed * 0x9E3779B97F4A7C15L));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("with seed " + seed + ": " + e.getMessage(), e);
            }
        }
    }

    /** Open brokers with ids from 100, dealt over the racks. With 0 racks they have none. */
    static List<Broker> brokers(int count, int racks) {
        return brokers(count, i -> racks == 0 ? null : "rack-" + i % racks);
    }

    static List<Broker> brokers(int count, IntFunction<String> rack) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Broker(100 + i, rack.apply(i), State.OPEN))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** No racks, racks of one size, or racks of any sizes. */
    static List<Broker> anyBrokers(Random random, int count) {
        int racks = random.nextInt(5);
        return racks == 0 || random.nextBoolean()
                ? brokers(count, racks)
                : brokers(count, i -> "rack-" + random.nextInt(racks));
    }

    static void setState(List<Broker> brokers, int place, State state) {
        Broker old = brokers.get(place);
        brokers.set(place, new Broker(old.id(), old.rack(), state, old.freeBytes()));
    }

    /** Partitions on random brokers, with no regard for racks or balance. */
    static List<Partition> scattered(Random random, List<Broker> on, int count, int factor, LongSupplier bytes) {
        List<Integer> ids = on.stream().map(Broker::id).collect(Collectors.toCollection(ArrayList::new));
        List<Partition> partitions = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            for (int slot = 0; slot < factor; slot++) {
                Collections.swap(ids, slot, slot + random.nextInt(ids.size() - slot));
            }
            partitions.add(new Partition("topic-" + i / 25, i % 25, ids.subList(0, factor), bytes.getAsLong()));
        }
        return partitions;
    }

    static List<Partition> topic(String name, List<List<Integer>> assignments, long bytes) {
        return IntStream.range(0, assignments.size())
                .mapToObj(i -> new Partition(name, i, assignments.get(i), bytes))
                .toList();
    }

    static List<Partition> apply(Plan plan, List<Partition> partitions) {
        Map<String, List<Integer>> targets = new HashMap<>();
        for (Plan.Move move : plan.moves()) {
            assertThat(move.target().stream().distinct().count()
                                    == move.target().size()
                            && !move.target().equals(move.partition().replicas())
                            && targets.put(move.partition().name(), move.target()) == null)
                    .as("%s is a real change, listed once", move)
                    .isTrue();
        }
        return partitions.stream()
                .map(p -> new Partition(p.topic(), p.index(), targets.getOrDefault(p.name(), p.replicas()), p.bytes()))
                .toList();
    }

    static Map<Integer, Long> replicas(List<Broker> brokers, List<Partition> partitions) {
        return total(brokers, partitions, Integer.MAX_VALUE, partition -> 1);
    }

    static Map<Integer, Long> leaders(List<Broker> brokers, List<Partition> partitions) {
        return total(brokers, partitions, 1, partition -> 1);
    }

    static Map<Integer, Long> bytes(List<Broker> brokers, List<Partition> partitions) {
        return total(brokers, partitions, Integer.MAX_VALUE, Partition::bytes);
    }

    /** For open brokers only. */
    private static Map<Integer, Long> total(
            List<Broker> brokers, List<Partition> partitions, int slots, ToLongFunction<Partition> weight) {
        Map<Integer, Long> totals = new HashMap<>();
        brokers.stream().filter(b -> b.state() == State.OPEN).forEach(b -> totals.put(b.id(), 0L));
        for (Partition partition : partitions) {
            for (int id : partition
                    .replicas()
                    .subList(0, Math.min(slots, partition.replicas().size()))) {
                totals.computeIfPresent(id, (unused, total) -> total + weight.applyAsLong(partition));
            }
        }
        return totals;
    }

    static long spread(Map<Integer, Long> totals) {
        LongSummaryStatistics all = statistics(totals.values());
        return all.getMax() - all.getMin();
    }

    static LongSummaryStatistics statistics(Collection<Long> values) {
        return values.stream().mapToLong(Long::longValue).summaryStatistics();
    }

    static String rackOf(Broker broker) {
        return broker.rack() == null ? "only " + broker.id() : broker.rack();
    }

    /** The rack rule: no rack has two more copies than another that has an open broker to spare. */
    static void assertRacksApart(List<Broker> brokers, List<Partition> partitions) {
        Map<Integer, String> racks = brokers.stream().collect(Collectors.toMap(Broker::id, Clusters::rackOf));
        for (Partition partition : partitions) {
            List<String> used = partition.replicas().stream().map(racks::get).toList();
            int most = used.stream()
                    .mapToInt(rack -> Collections.frequency(used, rack))
                    .max()
                    .orElseThrow();
            for (int i = 0; most > 1 && i < brokers.size(); i++) {
                Broker spare = brokers.get(i);
                if (spare.state() == State.OPEN
                        && !partition.replicas().contains(spare.id())
                        && Collections.frequency(used, rackOf(spare)) + 2 <= most) {
                    throw new AssertionError(partition + " is in " + used + " and could use " + spare);
                }
            }
        }
    }
}
