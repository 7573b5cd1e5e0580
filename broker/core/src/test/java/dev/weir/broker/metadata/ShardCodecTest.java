package dev.weir.broker.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShardCodecTest {
    private static final int BIG = Integer.MAX_VALUE;
    private static final PartitionState MOVING = new PartitionState(
            List.of(BIG, 0, 1, 2),
            List.of(7, 0, BIG, 0),
            List.of(0),
            List.of(1),
            0,
            ViewBuilder.INCARNATION,
            BIG,
            BIG,
            2,
            List.of(BIG),
            List.of(2),
            List.of(2));

    @Test
    void everythingComesBackAsItWas() {
        ShardState shard = shard(topic("orders", MOVING, ViewBuilder.partition(2, 1)));

        assertThat(ShardCodec.decode(ShardCodec.encode(shard), ShardState.UNWRITTEN))
                .isEqualTo(shard);
    }

    @Test
    void whatHasNotChangedIsSharedWithTheStateBefore() {
        ShardState before = shard(topic("same", MOVING), topic("changed", MOVING, ViewBuilder.partition(1)));
        byte[] next =
                ShardCodec.encode(shard(topic("same", MOVING), topic("changed", MOVING, ViewBuilder.partition(2))));

        ShardState after = ShardCodec.decode(next, before);

        assertThat(after.topics().get("same")).isSameAs(before.topics().get("same"));
        assertThat(after.topics().get("changed").partition(0)).isSameAs(MOVING);
        assertThat(after.topics().get("changed").partition(1).leader()).isEqualTo(2);
    }

    @Test
    void aPayloadCutShortOrScrambledIsReportedAsUnreadableOrReadButNeverThrowsOtherwise() {
        byte[] payload = ShardCodec.encode(shard(new TopicState("orders", new UUID(1, 2), Map.of(), List.of(MOVING))));
        for (int position = 0; position < payload.length; position++) {
            byte[] cut = Arrays.copyOf(payload, position);
            assertThatThrownBy(() -> ShardCodec.decode(cut, ShardState.UNWRITTEN))
                    .isInstanceOf(ShardCodec.UnreadableException.class);

            byte[] scrambled = payload.clone();
            scrambled[position] = (byte) ~scrambled[position];
            try {
                assertThat(ShardCodec.decode(scrambled, ShardState.UNWRITTEN)).isNotNull();
            } catch (ShardCodec.UnreadableException e) {
                assertThat(e).hasMessageMatching("(?s)is damaged.*|has format.*");
            }
        }
    }

    @Test
    void theRoomThatIsCountedCoversTheLargestEpochsAndVersions() {
        ShardState bare = shard();
        ShardState full = shard(IntStream.range(0, 50)
                .mapToObj(i ->
                        topic("topic-" + i, Collections.nCopies(200, MOVING).toArray(PartitionState[]::new)))
                .toArray(TopicState[]::new));

        assertThat((long) ShardCodec.encode(full).length - ShardCodec.encode(bare).length)
                .isLessThanOrEqualTo(ShardRoom.usedBy(full) - ShardRoom.usedBy(bare));
    }

    @Test
    void namesThatDifferOnlyInANumberAreSpreadOverTheShards() {
        int[] topics = new int[ShardState.COUNT];
        IntStream.range(0, 1_600).forEach(i -> topics[ShardState.indexOf("orders-" + i)]++);

        assertThat(IntStream.of(topics)).allMatch(count -> count > 70 && count < 130);
        assertThat(ShardState.indexOf("a.b.c")).isEqualTo(ShardState.indexOf("a_b.c"));
    }

    @Test
    void aHistoryIncludesItsOwnPastAndNoOtherBranch() {
        History trunk = History.NONE.next(1, 111).next(1, 111);
        History ours = trunk.next(2, 222);
        History theirs = trunk.next(2, 333).next(2, 333).next(3, 444);

        assertThat(theirs.includes(trunk.position())).isTrue();
        assertThat(theirs.includes(ours.position())).isFalse();
        assertThat(theirs.includes(trunk.next(1, 111).position())).isFalse();
        assertThat(trunk.includes(ours.position())).isFalse();
    }

    @Test
    void historiesAndRetiredNamesStayBoundedWithoutLosingTheirPoint() {
        History history = History.NONE.next(1, 1);
        History.Position first = history.position();
        RetiredEpochs retired = RetiredEpochs.NONE.retire(topic("first", ViewBuilder.partition(0)));
        assertThat(retired.firstEpoch("unused")).isZero();
        for (int i = 2; i < 1_000; i++) {
            history = history.next(i, i);
            retired = retired.retire(topic("t" + i));
        }

        assertThat(history.terms()).hasSize(128);
        assertThat(history.includes(first)).isTrue();
        assertThat(retired.recent()).hasSize(256);
        assertThat(retired.firstEpoch("first")).isEqualTo(1);
    }

    private static TopicState topic(String name, PartitionState... partitions) {
        return new TopicState(name, ViewBuilder.topicId(name), Map.of("note", "€".repeat(20_000)), List.of(partitions));
    }

    static ShardState shard(TopicState... topics) {
        SortedMap<Integer, BrokerRecord> brokers = new TreeMap<>();
        for (int id : List.of(0, 1, 2, BIG)) {
            brokers.put(id, new BrokerRecord(ViewBuilder.broker(id), id != 1, id == 2));
        }
        Map<String, TopicState> byName = new TreeMap<>();
        Arrays.stream(topics).forEach(topic -> byName.put(topic.name(), topic));
        List<PlacedReplica> orders = new ArrayList<>();
        for (int topic = 1; topic <= 2; topic++) {
            orders.add(new PlacedReplica(1, new ReplicaId("gone", new UUID(0, topic), 3, 0)));
            orders.add(new PlacedReplica(BIG, new ReplicaId("gone", new UUID(0, topic), 900, 12)));
        }
        return new ShardState(
                ViewBuilder.CLUSTER_ID,
                History.NONE.next(1, -5).next(2, 77),
                brokers,
                byName,
                orders,
                new RetiredEpochs(4, List.of(new RetiredEpochs.Name(-3, 9))),
                Map.of(ClusterView.ALL_BROKERS, Map.of("key", "value")),
                1L << 40);
    }
}
