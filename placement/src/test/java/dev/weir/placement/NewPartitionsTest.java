package dev.weir.placement;

import static dev.weir.placement.Clusters.anyBrokers;
import static dev.weir.placement.Clusters.assertRacksApart;
import static dev.weir.placement.Clusters.brokers;
import static dev.weir.placement.Clusters.forSeeds;
import static dev.weir.placement.Clusters.leaders;
import static dev.weir.placement.Clusters.replicas;
import static dev.weir.placement.Clusters.setState;
import static dev.weir.placement.Clusters.spread;
import static dev.weir.placement.Clusters.topic;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.placement.Broker.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NewPartitionsTest {
    private static List<Partition> create(List<Broker> brokers, String name, int count, int factor, Loads cluster) {
        List<List<Integer>> placed = new Planner(brokers).place(name, List.of(), count, factor, cluster);
        assertThat(placed)
                .hasSize(count)
                .allMatch(replicas -> replicas.stream().distinct().count() == factor);
        placed.forEach(cluster::add);
        return topic(name, placed, 0);
    }

    @Test
    void aTopicIsAsEvenAsItsRacksAllow() {
        forSeeds(500, random -> {
            List<Broker> brokers = anyBrokers(random, 1 + random.nextInt(9));
            int factor = 1 + random.nextInt(Math.min(5, brokers.size()));
            Loads cluster = new Loads();
            brokers.forEach(broker -> cluster.add(broker.id(), random.nextInt(9), random.nextInt(3)));

            List<Partition> topic = create(brokers, "t" + random.nextInt(), 1 + random.nextInt(20), factor, cluster);

            assertRacksApart(brokers, topic);
            assertThat(spread(leaders(brokers, topic))).isLessThanOrEqualTo(1);
            assertThat(replicas(brokers, topic).values().stream()
                            .mapToLong(n -> n * n)
                            .sum())
                    .isEqualTo(Optimum.of(brokers, topic).sumOfSquares());
        });
    }

    @Test
    void theClusterStaysEvenAsTopicsAreAdded() {
        forSeeds(200, random -> {
            int racks = random.nextBoolean() ? 0 : 3;
            List<Broker> brokers = brokers(racks == 0 ? 3 + random.nextInt(10) : 3 * (1 + random.nextInt(4)), racks);
            int mostPartitions = 1 + random.nextInt(12);
            Loads cluster = new Loads();
            List<Partition> all = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                all.addAll(create(brokers, "t" + random.nextInt(), 1 + random.nextInt(mostPartitions), 3, cluster));

                assertThat(spread(leaders(brokers, all))).as("leaders").isLessThanOrEqualTo(1);
                assertThat(spread(replicas(brokers, all))).as("replicas").isLessThanOrEqualTo(3);
            }
        });
    }

    @Test
    void addedPartitionsEvenOutTheirTopic() {
        List<Broker> brokers = brokers(6, 3);
        List<List<Integer>> assignments =
                new ArrayList<>(new Planner(brokers.subList(0, 3)).place("t", List.of(), 6, 3, new Loads()));

        assignments.addAll(new Planner(brokers).place("t", assignments, 6, 3, new Loads()));

        assertThat(replicas(brokers, topic("t", assignments, 0)).values()).containsOnly(6L);
        assertThat(leaders(brokers, topic("t", assignments, 0)).values()).containsOnly(2L);
    }

    @ParameterizedTest
    @CsvSource({"0,1,1800", "0,1800,1", "3,1,1800", "3,1800,1", "3,150,12"})
    void aDeadBrokersLeadershipsScatter(int racks, int topics, int partitions) {
        List<Broker> brokers = brokers(9, racks);
        Loads cluster = new Loads();
        List<Partition> all = new ArrayList<>();
        for (int i = 0; i < topics; i++) {
            all.addAll(create(brokers, "topic-" + i, partitions, 3, cluster));
        }

        int heirs = racks == 0 ? 8 : 6;
        for (Broker dead : brokers) {
            Map<Integer, Long> inherited = all.stream()
                    .filter(partition -> partition.replicas().get(0) == dead.id())
                    .collect(Collectors.groupingBy(
                            partition -> partition.replicas().get(1), Collectors.counting()));
            assertThat(inherited.values()).hasSize(heirs).allMatch(count -> count <= 2 * 200 / heirs);
        }
    }

    @Test
    void onlyOpenBrokersWithRoomAreUsedWhileThereAreEnough() {
        List<Broker> brokers = brokers(6, 0);
        setState(brokers, 0, State.DOWN);
        setState(brokers, 1, State.CORDONED);
        setState(brokers, 2, State.DRAINING);
        brokers.set(3, new Broker(103, null, State.OPEN, 0));

        assertThat(create(brokers, "t", 10, 2, new Loads()))
                .allSatisfy(partition -> assertThat(partition.replicas()).containsOnly(104, 105));
        assertThat(create(brokers, "t", 10, 4, new Loads())).allSatisfy(partition -> {
            assertThat(partition.replicas()).containsOnly(100, 103, 104, 105);
            assertThat(partition.replicas().get(0)).isIn(104, 105);
        });
        assertThatThrownBy(() -> create(brokers, "t", 1, 5, new Loads()))
                .isInstanceOf(PlacementException.class)
                .hasMessage("Replication factor 5 is more than the number of brokers that take replicas, 4");
    }

    @Test
    void aBrokerThatIsDownIsTakenFromTheMissingRack() {
        List<Broker> brokers = brokers(6, 3);
        List.of(2, 3, 4, 5).forEach(place -> setState(brokers, place, State.DOWN));

        assertThat(create(brokers, "t", 4, 3, new Loads()))
                .allSatisfy(partition -> assertThat(partition.replicas()).containsOnly(100, 101, 102));
    }

    @Test
    void refusesWhatMakesNoSense() {
        Planner allDown = new Planner(List.of(new Broker(1, null, State.DOWN)));

        assertThatThrownBy(() -> allDown.place("t", List.of(), 1, 1, new Loads()))
                .hasMessageContaining("No broker can lead");
        assertThatThrownBy(() -> allDown.place("t", List.of(), 0, 1, new Loads()))
                .hasMessageContaining("at least 1");
        assertThatThrownBy(() -> new Planner(List.of(new Broker(1, "a", State.OPEN), new Broker(1, "b", State.OPEN))))
                .hasMessage("Broker 1 is listed twice");
    }

    @Test
    void loadsForgetARemovedPartition() {
        Loads loads = new Loads();
        loads.add(List.of(1, 2));
        loads.add(List.of(2, 1));

        loads.remove(List.of(1, 2));

        assertThat(List.of(loads.replicas(1), loads.leaders(1), loads.replicas(2), loads.leaders(2)))
                .containsExactly(1, 0, 1, 1);
    }
}
