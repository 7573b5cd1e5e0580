package dev.weir.client.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.client.internal.ByTopic;
import dev.weir.client.internal.MemberCodec.Subscription;
import dev.weir.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AssignorTest {
    private static final List<String> TOPICS = List.of("a", "b", "c", "d");
    private static final int SEEDS = 300;

    @ParameterizedTest
    @EnumSource(names = {"RANGE", "ROUND_ROBIN"})
    void sharesOutAsApachesDoes(Assignor assignor) {
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new Random(seed);
            Map<String, Integer> counts = counts(random);
            List<Subscription> members = members(random, 1 + random.nextInt(6), false);

            assertThat(assignor.assign(members, counts))
                    .as("seed " + seed)
                    .isEqualTo(apache(
                            assignor == Assignor.RANGE ? new RangeAssignor() : new RoundRobinAssignor(),
                            members,
                            counts));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stickySettlesEvenlyAndNeverGivesAwayWhatIsStillOwned(boolean sameTopics) {
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new Random(seed);
            Map<String, Integer> counts = counts(random);
            List<Subscription> before = settle(members(random, 1 + random.nextInt(6), sameTopics), counts);
            List<Subscription> changed = new ArrayList<>(before.subList(random.nextInt(2), before.size()));
            changed.addAll(members(random, 1 + random.nextInt(3), sameTopics));

            List<Subscription> after = settle(changed, counts);

            for (Subscription giver : after) {
                assertThat(giver.topics()).containsAll(ByTopic.topics(giver.owned()));
                for (Subscription taker : after) {
                    if (!Collections.disjoint(taker.topics(), ByTopic.topics(giver.owned()))) {
                        assertThat(giver.owned().size() - taker.owned().size())
                                .as("seed " + seed)
                                .isLessThan(2);
                    }
                }
            }
            for (int i = 0; sameTopics && i < after.size(); i++) {
                Set<TopicPartition> was = changed.get(i).owned();
                Set<TopicPartition> is = after.get(i).owned();
                assertThat(was.containsAll(is) || is.containsAll(was))
                        .as("seed %d: nobody both gives and takes", seed)
                        .isTrue();
            }
        }
    }

    @Test
    void stickyBelievesTheLaterOfTwoClaimsAndNeitherOfEqualOnes() {
        var first = new TopicPartition("a", 0);
        var second = new TopicPartition("a", 1);
        var members = List.of(
                new Subscription(Set.of("a"), Set.of(first), 1),
                new Subscription(Set.of("a"), Set.of(first, second), 2),
                new Subscription(Set.of("a"), Set.of(second), 2));

        assertThat(Assignor.COOPERATIVE_STICKY.assign(members, Map.of("a", 2)))
                .containsExactly(List.of(), List.of(first), List.of());
    }

    /** Runs rounds as a group would: another follows as long as someone had to let go. */
    private static List<Subscription> settle(List<Subscription> start, Map<String, Integer> counts) {
        List<Subscription> members = start;
        for (int round = 0; round < 5; round++) {
            var shares = Assignor.COOPERATIVE_STICKY.assign(members, counts);
            List<Subscription> next = new ArrayList<>();
            boolean revoked = false;
            for (int i = 0; i < members.size(); i++) {
                for (int other = 0; other < members.size(); other++) {
                    assertThat(other == i
                                    || Collections.disjoint(
                                            shares.get(i), members.get(other).owned()))
                            .isTrue();
                }
                revoked |= !shares.get(i).containsAll(members.get(i).owned());
                next.add(new Subscription(members.get(i).topics(), Set.copyOf(shares.get(i)), 1));
            }
            members = next;
            if (!revoked) {
                int total = members.stream()
                        .flatMap(member -> member.topics().stream())
                        .distinct()
                        .mapToInt(counts::get)
                        .sum();
                assertThat(shares.stream().flatMap(List::stream)).hasSize(total).doesNotHaveDuplicates();
                return members;
            }
        }
        throw new AssertionError("The group does not settle: " + start);
    }

    private static Map<String, Integer> counts(Random random) {
        return TOPICS.stream().collect(Collectors.toMap(topic -> topic, topic -> 1 + random.nextInt(12)));
    }

    private static List<Subscription> members(Random random, int count, boolean sameTopics) {
        return Stream.generate(() -> TOPICS.stream()
                        .filter(topic -> sameTopics || random.nextBoolean())
                        .collect(Collectors.toSet()))
                .limit(count)
                .map(topics -> new Subscription(topics, Set.of(), -1))
                .toList();
    }

    private static List<List<TopicPartition>> apache(
            ConsumerPartitionAssignor assignor, List<Subscription> members, Map<String, Integer> counts) {
        List<PartitionInfo> partitions = new ArrayList<>();
        counts.forEach((topic, count) -> IntStream.range(0, count)
                .forEach(index -> partitions.add(new PartitionInfo(topic, index, null, new Node[0], new Node[0]))));
        Map<String, ConsumerPartitionAssignor.Subscription> byId = new TreeMap<>();
        members.forEach(member -> byId.put(
                "member" + byId.size(), new ConsumerPartitionAssignor.Subscription(List.copyOf(member.topics()))));
        var shares = assignor.assign(
                        new Cluster("", List.of(), partitions, Set.of(), Set.of()),
                        new ConsumerPartitionAssignor.GroupSubscription(byId))
                .groupAssignment();
        return byId.keySet().stream()
                .map(id -> shares.get(id).partitions().stream()
                        .map(one -> new TopicPartition(one.topic(), one.partition()))
                        .sorted()
                        .toList())
                .toList();
    }
}
