package dev.weir.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.ClusterView;
import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ShardState;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.CreateTopicsRequest.CreatableTopic;
import dev.weir.protocol.message.CreateTopicsResponse;
import dev.weir.protocol.message.ElectLeadersResponse;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Costs are counted in writes and bytes, which do not depend on the machine. */
class ScaleTest {
    private final TestCluster cluster = TestCluster.of(3);

    @Test
    void aHundredThousandPartitionsAreCreatedAndFailedOverInOneWriteForEachShard() {
        cluster.runFor(2_000);
        long writes = cluster.store.shardWrites();
        cluster.administer(Requests.create(IntStream.range(0, 10)
                .mapToObj(i -> Requests.topic("t" + i, 10_000, 3))
                .toArray(CreatableTopic[]::new)));
        assertThat(cluster.broker(1).metric("weir_cluster_partitions")).isEqualTo(100_000);
        assertThat(cluster.store.shardWrites() - writes).isLessThanOrEqualTo(10);

        writes = cluster.store.shardWrites();
        cluster.broker(0).kill();
        cluster.settle();

        assertThat(cluster.store.shardWrites() - writes).isEqualTo(ShardState.COUNT);
        assertThat(cluster.view().topics().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .map(PartitionState::leader)
                        .distinct())
                .containsExactlyInAnyOrder(1, 2);
    }

    @Test
    void aShardThatIsFullRefusesMorePartitionsAndStillHasRoomToFailOverAndDelete() {
        CreateTopicsResponse tooMany = cluster.administer(Requests.create(Requests.topic("wide", 42_856, 3)));
        assertThat(tooMany.topics.getFirst().errorCode).isEqualTo(ErrorCode.POLICY_VIOLATION.code());
        cluster.create(Requests.topic("wide", 42_855, 3));

        cluster.broker(1).kill();
        cluster.settle();
        assertThat(cluster.view().topic("wide").partitions())
                .allMatch(partition -> partition.isr().size() == 2);

        cluster.delete("wide");
        assertThat(cluster.view().deletionOrders(1)).hasSize(42_855);
    }

    @Test
    void aRequestThatNamesTooManyTopicsIsRefusedWhole() {
        IntFunction<CreateTopicsResponse> validate =
                count -> cluster.administer(Requests.create(IntStream.range(0, count)
                                .mapToObj(i -> Requests.topic("t" + i, 1, 1))
                                .toArray(CreatableTopic[]::new))
                        .validateOnly(true));

        assertThat(validate.apply(10_000).topics).allMatch(topic -> topic.errorCode == ErrorCode.NONE.code());
        assertThat(validate.apply(10_001).topics)
                .hasSize(10_001)
                .allMatch(topic -> topic.errorCode == ErrorCode.POLICY_VIOLATION.code());
    }

    @Test
    void soIsOneThatNamesTooManyPartitions() {
        IntFunction<ElectLeadersResponse> elect =
                count -> cluster.administer(Requests.elect(Requests.PREFERRED, "missing", new int[count]));

        assertThat(elect.apply(100_000).errorCode).isEqualTo(ErrorCode.NONE.code());
        assertThat(elect.apply(100_001).errorCode).isEqualTo(ErrorCode.POLICY_VIOLATION.code());

        CreateTopicsResponse created = cluster.administer(Requests.create(IntStream.range(0, 11)
                .mapToObj(i -> Requests.topic("t" + i, 10_000, 1))
                .toArray(CreatableTopic[]::new)));
        assertThat(created.topics).allMatch(topic -> topic.errorCode == ErrorCode.POLICY_VIOLATION.code());
        assertThat(cluster.view().topics()).isEmpty();
    }

    @Test
    void oneMoreTopicRewritesOneShardAndIsTheOnlyChangeInTheView() {
        cluster.administer(Requests.create(IntStream.range(0, 1_000)
                .mapToObj(i -> Requests.topic("t" + i, 1, 3))
                .toArray(CreatableTopic[]::new)));
        ClusterView before = cluster.view();
        long bytes = cluster.store.shardBytesWritten();

        cluster.create(Requests.topic("one-more", 1, 3));

        assertThat(cluster.store.shardBytesWritten() - bytes).isLessThan(4_000);
        assertThat(cluster.view().changesSince(before))
                .containsExactly(
                        new ClusterView.TopicChange(null, cluster.view().topic("one-more")));
        assertThat(before.topics())
                .hasSize(1_000)
                .allSatisfy(
                        topic -> assertThat(cluster.view().topic(topic.name())).isSameAs(topic));
    }
}
