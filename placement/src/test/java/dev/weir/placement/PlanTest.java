package dev.weir.placement;

import static dev.weir.placement.Clusters.anyBrokers;
import static dev.weir.placement.Clusters.apply;
import static dev.weir.placement.Clusters.assertRacksApart;
import static dev.weir.placement.Clusters.brokers;
import static dev.weir.placement.Clusters.bytes;
import static dev.weir.placement.Clusters.forSeeds;
import static dev.weir.placement.Clusters.leaders;
import static dev.weir.placement.Clusters.replicas;
import static dev.weir.placement.Clusters.scattered;
import static dev.weir.placement.Clusters.setState;
import static dev.weir.placement.Clusters.spread;
import static dev.weir.placement.Clusters.statistics;
import static dev.weir.placement.Clusters.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.placement.Broker.State;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PlanTest {
    private static final long GB = 1L << 30;

    /** Sizes that differ about a hundredfold. */
    private static long anySize(Random random) {
        return (long) (GB * Math.exp(random.nextGaussian()));
    }

    private static double meanOf(Map<Integer, Long> totals) {
        return statistics(totals.values()).getAverage();
    }

    @Test
    void equalPartitionsEndAsEvenAsPossibleWithTheFewestCopies() {
        forSeeds(600, random -> {
            List<Broker> brokers = anyBrokers(random, 2 + random.nextInt(9));
            int used = 1 + random.nextInt(brokers.size());
            int factor = 1 + random.nextInt(Math.min(4, used));
            List<Partition> before =
                    scattered(random, brokers.subList(0, used), 1 + random.nextInt(30), factor, () -> GB);
            if (brokers.size() > factor && random.nextBoolean()) {
                setState(brokers, random.nextInt(brokers.size()), State.DRAINING);
            }

            Plan plan = new Planner(brokers).rebalance(before);

            List<Partition> after = apply(plan, before);
            Map<Integer, Long> counts = replicas(brokers, after);
            assertRacksApart(brokers, after);
            assertThat(statistics(counts.values()).getSum()).isEqualTo((long) before.size() * factor);
            assertThat(new Optimum(
                            counts.values().stream().mapToLong(n -> n * n).sum(), plan.replicasToCopy()))
                    .isEqualTo(Optimum.of(brokers, before));
            assertThat(plan.bytesToCopy()).isEqualTo(plan.replicasToCopy() * GB);
            assertThat(new Planner(brokers).rebalance(after).moves()).isEmpty();
        });
    }

    @Test
    void replicasAndLeadersDifferByAtMostOneWhereRacksAreAlike() {
        forSeeds(200, random -> {
            int racks = random.nextInt(5);
            List<Broker> brokers = brokers(Math.max(racks, 1) * (3 + random.nextInt(4)), racks);
            List<Broker> used = brokers.subList(0, 3 + random.nextInt(brokers.size() - 2));
            List<Partition> before = scattered(random, used, 1 + random.nextInt(400), 1 + random.nextInt(3), () -> GB);

            List<Partition> after = apply(new Planner(brokers).rebalance(before), before);

            assertRacksApart(brokers, after);
            assertThat(spread(replicas(brokers, after))).as("replicas").isLessThanOrEqualTo(1);
            assertThat(spread(leaders(brokers, after))).as("leaders").isLessThanOrEqualTo(1);
        });
    }

    @Test
    void unequalPartitionsEndEvenInBytesToo() {
        forSeeds(100, random -> {
            int racks = random.nextBoolean() ? 0 : 3;
            List<Broker> brokers = brokers(3 * (2 + random.nextInt(3)), racks);
            List<Broker> used = brokers.subList(0, 3 + random.nextInt(brokers.size() - 2));
            List<Partition> before = scattered(random, used, 200 + random.nextInt(400), 3, () -> anySize(random));

            Plan plan = new Planner(brokers).rebalance(before);

            List<Partition> after = apply(plan, before);
            double mean = meanOf(bytes(brokers, after));
            assertRacksApart(brokers, after);
            assertThat(spread(replicas(brokers, after))).as("replicas").isLessThanOrEqualTo(1);
            assertThat(spread(leaders(brokers, after))).as("leaders").isLessThanOrEqualTo(1);
            assertThat((double) spread(bytes(brokers, after))).as("bytes").isLessThanOrEqualTo(0.07 * mean);
            assertThat(new Planner(brokers).rebalance(after).moves()).isEmpty();
        });
    }

    @Test
    void newBrokersCopyLittleMoreThanTheirShareOfBytes() {
        forSeeds(50, random -> {
            List<Broker> brokers = brokers(6 + random.nextInt(5), 0);
            List<Broker> old = brokers.subList(0, 5);
            List<Partition> start = scattered(random, old, 500, 3, () -> anySize(random));
            List<Partition> before = apply(new Planner(old).rebalance(start), start);

            Plan plan = new Planner(brokers).rebalance(before);

            double share = meanOf(bytes(brokers, before)) * (brokers.size() - old.size());
            assertThat((double) plan.bytesToCopy()).isLessThanOrEqualTo(1.25 * share);
        });
    }

    @Test
    void largePartitionsThatSitTogetherAreTradedForSmallOnes() {
        List<Broker> brokers = brokers(2, 0);
        List<Partition> before = new ArrayList<>(topic("large", Collections.nCopies(10, List.of(100)), GB));
        before.addAll(topic("small", Collections.nCopies(10, List.of(101)), 1));

        Plan plan = new Planner(brokers).rebalance(before);

        assertThat(plan.bytesToCopy()).isEqualTo(5 * GB + 5);
        assertThat(spread(bytes(brokers, apply(plan, before)))).isZero();
    }

    @Test
    void aNewBrokerGetsAPartOfEveryTopic() {
        List<Broker> brokers = brokers(6, 0);
        List<Partition> before = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            String name = "topic-" + i;
            before.addAll(
                    topic(name, new Planner(brokers.subList(0, 4)).place(name, List.of(), 60, 3, new Loads()), GB));
        }

        List<Partition> after = apply(new Planner(brokers).rebalance(before), before);

        after.stream()
                .collect(Collectors.groupingBy(Partition::topic))
                .forEach((name, topic) -> assertThat(replicas(brokers, topic).values())
                        .as(name)
                        .allMatch(count -> count >= 22 && count <= 38));
    }

    @Test
    void unevenLeadersAloneCostNoCopies() {
        List<Broker> brokers = brokers(3, 0);
        List<Partition> before = topic("t", Collections.nCopies(9, List.of(100, 101, 102)), GB);

        Plan plan = new Planner(brokers).rebalance(before);

        assertThat(plan.moves()).hasSize(6);
        assertThat(plan.replicasToCopy()).isZero();
        assertThat(leaders(brokers, apply(plan, before)).values()).containsOnly(3L);
    }

    @Test
    void cordonsAndFreeDiskAreRespected() {
        forSeeds(300, random -> {
            List<Broker> brokers = anyBrokers(random, 7 + random.nextInt(5));
            List<Partition> before =
                    scattered(random, brokers.subList(0, 6), 1 + random.nextInt(100), 3, () -> anySize(random));
            Collections.shuffle(brokers, random);
            setState(brokers, 0, State.CORDONED);
            setState(brokers, 1, State.DOWN);
            setState(brokers, 2, State.DRAINING);
            Broker tight = new Broker(brokers.get(3).id(), brokers.get(3).rack(), State.OPEN, random.nextInt(8) * GB);
            brokers.set(3, tight);
            Planner planner = new Planner(brokers);

            for (Plan plan : List.of(planner.rebalance(before), planner.drain(before))) {
                long arriving = 0;
                for (Plan.Move move : plan.moves()) {
                    for (Broker kept : brokers.subList(0, 2)) {
                        assertThat(move.target().contains(kept.id()))
                                .isEqualTo(move.partition().replicas().contains(kept.id()));
                    }
                    arriving += move.adding().contains(tight.id())
                            ? move.partition().bytes()
                            : 0;
                }
                assertThat(arriving).isLessThanOrEqualTo(tight.freeBytes());
                assertThat(apply(plan, before))
                        .allMatch(p -> p.replicas().size() == 3
                                && !p.replicas().contains(brokers.get(2).id()));
            }
        });
    }

    @Test
    void drainingMovesOnlyWhatMustMove() {
        forSeeds(200, random -> {
            List<Broker> brokers = anyBrokers(random, 5 + random.nextInt(6));
            List<Partition> start = scattered(random, brokers, 1 + random.nextInt(200), 3, () -> anySize(random));
            List<Partition> before = apply(new Planner(brokers).rebalance(start), start);
            long held = replicas(brokers, before).get(100);
            setState(brokers, 0, State.DRAINING);

            Plan plan = new Planner(brokers).drain(before);

            assertThat(plan.moves())
                    .hasSize((int) held)
                    .allMatch(move -> !move.target().contains(100));
            assertThat(plan.replicasToCopy()).isEqualTo(held);
            assertThat(plan.moves())
                    .filteredOn(move -> move.partition().replicas().get(0) != 100)
                    .allMatch(move -> move.target()
                            .get(0)
                            .equals(move.partition().replicas().get(0)));
            assertRacksApart(brokers, apply(plan, before));
        });
    }

    @Test
    void drainingLeavesTheRestEven() {
        List<Broker> brokers = brokers(7, 0);
        List<Partition> before = topic("t", new Planner(brokers).place("t", List.of(), 420, 3, new Loads()), GB);
        setState(brokers, 3, State.DRAINING);

        List<Partition> after = apply(new Planner(brokers).drain(before), before);

        assertThat(replicas(brokers, after).values()).containsOnly(210L);
        assertThat(leaders(brokers, after).values()).containsOnly(70L);
    }

    @Test
    void aNewReplicationFactorCopiesOnlyWhatItAdds() {
        forSeeds(300, random -> {
            List<Broker> brokers = anyBrokers(random, 5 + random.nextInt(5));
            int from = 1 + random.nextInt(5);
            int to = 1 + random.nextInt(5);
            int count = 1 + random.nextInt(40);
            Planner planner = new Planner(brokers);
            List<Partition> before =
                    new ArrayList<>(topic("t", planner.place("t", List.of(), count, from, new Loads()), GB));
            before.addAll(scattered(random, brokers, 20, 2, () -> anySize(random)));

            Plan plan = planner.changeReplicationFactor(before, Map.of("t", to));

            assertThat(plan.moves())
                    .hasSize(from == to ? 0 : count)
                    .allMatch(move -> move.partition().topic().equals("t")
                            && move.target().size() == to);
            assertThat(plan.replicasToCopy()).isEqualTo((long) Math.max(0, to - from) * count);
            assertRacksApart(brokers, apply(plan, before).subList(0, count));
        });
    }

    @Test
    void raisingAndLoweringTheFactorKeepsATopicEven() {
        List<Broker> brokers = brokers(6, 3);
        Planner planner = new Planner(brokers);
        List<Partition> partitions = topic("t", planner.place("t", List.of(), 60, 1, new Loads()), GB);

        for (int factor : new int[] {3, 5, 2, 1}) {
            partitions = apply(planner.changeReplicationFactor(partitions, Map.of("t", factor)), partitions);

            assertThat(replicas(brokers, partitions).values()).containsOnly(10L * factor);
            assertThat(spread(leaders(brokers, partitions))).isLessThanOrEqualTo(factor < 3 ? 2 : 0);
        }
    }

    @Test
    void loweringTheFactorDropsAReplicaThatIsDownFirst() {
        List<Broker> brokers = brokers(3, 0);
        setState(brokers, 0, State.DOWN);

        Plan plan = new Planner(brokers)
                .changeReplicationFactor(topic("t", List.of(List.of(100, 101, 102)), GB), Map.of("t", 2));

        assertThat(plan.moves().get(0).target()).containsExactlyInAnyOrder(101, 102);
    }

    @Test
    void drainingARacksLastBrokerIsFlagged() {
        List<Broker> brokers = brokers(5, 3);
        List<Partition> before = topic("t", List.of(List.of(100, 101, 102)), GB);
        setState(brokers, 0, State.DRAINING);
        assertThat(new Planner(brokers).drain(before).moves()).singleElement().matches(move -> !move.crowded());

        setState(brokers, 2, State.DRAINING);
        assertThat(new Planner(brokers).drain(before).moves()).singleElement().matches(Plan.Move::crowded);
    }

    @Test
    void saysWhatCannotBeDone() {
        Planner planner = new Planner(List.of(new Broker(1, null, State.DRAINING), new Broker(2, null, State.OPEN, 9)));
        List<Partition> small = topic("t", List.of(List.of(2)), 1);

        assertThatThrownBy(() -> planner.drain(topic("t", List.of(List.of(1)), 10)))
                .isInstanceOf(PlacementException.class)
                .hasMessage(
                        "t-0 needs 1 brokers and can have only 0: no other is up, takes replicas and has 10 bytes free");
        assertThatThrownBy(() -> planner.changeReplicationFactor(small, Map.of("t", 2)))
                .hasMessageContaining("needs 2");
        assertThatThrownBy(() -> planner.changeReplicationFactor(small, Map.of("t", 0)))
                .hasMessageContaining("at least 1");
        assertThatThrownBy(() -> planner.changeReplicationFactor(small, Map.of("u", 1)))
                .hasMessage("There is no topic u");
        assertThatThrownBy(() -> planner.drain(topic("t", List.of(List.of(3)), 1)))
                .hasMessage("t-0 names broker 3, which is not known");
        assertThatThrownBy(() -> planner.drain(topic("t", List.of(List.of(2, 2)), 1)))
                .hasMessage("t-0 names broker 2 twice");
        assertThatThrownBy(() -> planner.drain(topic("t", List.of(List.of(2)), -1)))
                .hasMessageContaining("a size from 0");
        assertThatThrownBy(() -> planner.drain(List.of(small.get(0), small.get(0))))
                .hasMessage("t-0 is listed twice");
        assertThat(new Planner(List.of()).rebalance(List.of()).moves()).isEmpty();
    }

    @Test
    void theOrderOfTheInputDoesNotMatter() {
        Random random = new Random(1);
        List<Broker> brokers = brokers(8, 4);
        List<Partition> partitions = scattered(random, brokers.subList(0, 5), 200, 3, () -> anySize(random));
        Plan plan = new Planner(brokers).rebalance(partitions);

        Collections.shuffle(brokers, random);
        Collections.shuffle(partitions, random);

        assertThat(new Planner(brokers).rebalance(partitions)).isEqualTo(plan);
    }

    @Test
    void plansAHundredThousandPartitionsOnAHundredBrokers() {
        Random random = new Random(1);
        List<Broker> brokers = brokers(100, 4);
        List<Partition> before = scattered(random, brokers.subList(0, 80), 100_000, 3, () -> anySize(random));
        List.of(0, 1, 2, 3).forEach(place -> setState(brokers, place, State.DRAINING));

        List<Partition> after = apply(new Planner(brokers).rebalance(before), before);

        assertRacksApart(brokers, after);
        assertThat(replicas(brokers, after).values()).hasSize(96).containsOnly(3125L);
        assertThat(spread(leaders(brokers, after))).isLessThanOrEqualTo(1);
        assertThat((double) spread(bytes(brokers, after))).isLessThanOrEqualTo(0.05 * meanOf(bytes(brokers, after)));
    }
}
