package dev.weir.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.PartitionState;
import dev.weir.broker.metadata.ReplicaId;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.AlterPartitionReassignmentsResponse;
import dev.weir.protocol.message.CreateTopicsResponse;
import dev.weir.protocol.message.ListPartitionReassignmentsRequest;
import dev.weir.protocol.message.ListPartitionReassignmentsRequest.ListPartitionReassignmentsTopics;
import dev.weir.protocol.message.ListPartitionReassignmentsResponse;
import dev.weir.protocol.message.ListPartitionReassignmentsResponse.OngoingPartitionReassignment;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ReassignmentTest {
    private static final int[] CANCEL = null;

    private final TestCluster cluster = TestCluster.of(5, Map.of("auto.leader.rebalance.enable", "false"));

    @Test
    void addsThenWaitsThenHandsOverAndDrops() {
        cluster.create("orders", 1, 2, 3);
        ReplicaId old = cluster.broker(1).replica("orders", 0);

        assertThat(cluster.move("orders", 4, 2, 3)).isEqualTo(ErrorCode.NONE);
        cluster.runFor(10_000);
        assertThat(partition().replicas()).containsExactly(4, 2, 3, 1);
        assertThat(partition().leader()).isEqualTo(1);
        assertThat(partition().leaderEpoch()).isZero();
        assertThat(listed(null))
                .containsExactly(new OngoingPartitionReassignment()
                        .replicas(new int[] {4, 2, 3, 1})
                        .addingReplicas(new int[] {4})
                        .removingReplicas(new int[] {1}));
        assertThat(cluster.broker(1).deleted).isEmpty();

        cluster.changeIsr("orders", 1, 2, 3, 4);
        cluster.settle();
        assertThat(partition().replicas()).containsExactly(4, 2, 3);
        assertThat(partition().isr()).containsExactly(4, 2, 3);
        assertThat(partition().leader()).isEqualTo(4);
        assertThat(partition().leaderEpoch()).isEqualTo(1);
        assertThat(listed(null)).isEmpty();
        assertThat(cluster.broker(1).deleted).containsExactly(old);
    }

    @Test
    void anotherControllerCarriesItOn() {
        cluster.create("orders", 1);
        cluster.move("orders", 2);

        cluster.broker(0).kill();
        cluster.settle();
        cluster.changeIsr("orders", 1, 2);

        assertThat(partition().replicas()).containsExactly(2);
    }

    @Test
    void theMinimumIsrRisesOnlyWhenTheMoveCompletes() {
        cluster.create("orders", 1);
        cluster.move("orders", 1, 2, 3);

        cluster.changeIsr("orders", 1, 2);
        assertThat(partition().minIsr()).isEqualTo(1);
        assertThat(partition().isMoving()).isTrue();

        cluster.changeIsr("orders", 1, 2, 3);
        assertThat(partition().minIsr()).isEqualTo(2);
        assertThat(partition().leaderEpoch()).isZero();
    }

    @Test
    void dropsNothingUntilTheRestMeetTheMinimum() {
        cluster.create("orders", 1, 2, 3);
        cluster.changeIsr("orders", 1);
        cluster.move("orders", 2, 3, 4);

        cluster.changeIsr("orders", 1, 4);
        assertThat(partition().removing()).containsExactly(1);

        cluster.changeIsr("orders", 1, 4, 3);
        assertThat(partition().replicas()).containsExactly(2, 3, 4);
        assertThat(partition().leader()).isEqualTo(3);
    }

    @Test
    void loweringTheFactorWaitsForTheCopiesThatStay() {
        cluster.create("orders", 1, 2, 3);
        cluster.changeIsr("orders", 1, 3);

        cluster.move("orders", 1, 2);
        assertThat(partition().removing()).containsExactly(3);

        cluster.changeIsr("orders", 1, 2, 3);
        assertThat(partition().replicas()).containsExactly(1, 2);
        assertThat(partition().minIsr()).isEqualTo(1);
    }

    @Test
    void cancellingDropsOnlyWhatWasBeingAdded() {
        cluster.create("orders", 1, 2, 3);
        assertThat(cluster.move("orders", CANCEL)).isEqualTo(ErrorCode.NO_REASSIGNMENT_IN_PROGRESS);
        cluster.move("orders", 1, 2, 4);
        cluster.move("orders", 1, 2, 0);

        assertThat(cluster.move("orders", CANCEL)).isEqualTo(ErrorCode.NONE);

        assertThat(partition().replicas()).containsExactly(1, 2, 3);
        assertThat(partition().isMoving()).isFalse();
        assertThat(cluster.broker(4).deleted).hasSize(1);
        assertThat(cluster.broker(0).deleted).hasSize(1);
        assertThat(cluster.broker(3).deleted).isEmpty();
    }

    @Test
    void cancellingIsRefusedIfTheRestWouldNotMeetTheMinimum() {
        cluster.create("orders", 1, 2, 3);
        cluster.move("orders", 1, 4, 0);
        cluster.changeIsr("orders", 1, 4);

        assertThat(cluster.move("orders", CANCEL)).isEqualTo(ErrorCode.INVALID_REPLICA_ASSIGNMENT);

        assertThat(partition().isr()).containsExactly(1, 4);
    }

    @Test
    void aNewTargetDoesNotWaitForTheOldOne() {
        cluster.create("orders", 1);
        cluster.move("orders", 2);
        cluster.move("orders", 3);

        cluster.changeIsr("orders", 1, 3);

        assertThat(partition().replicas()).containsExactly(3);
    }

    @Test
    void aReplicaThatComesBackHasANewGenerationThatOldOrdersMiss() {
        cluster.create("orders", 1, 2);
        ReplicaId first = cluster.broker(2).replica("orders", 0);
        cluster.broker(2).obeysDeletionOrders = false;

        cluster.move("orders", 1);
        cluster.move("orders", 1, 2);

        assertThat(cluster.broker(2).replica("orders", 0).generation()).isGreaterThan(first.generation());
        assertThat(cluster.view().deletionOrders(2)).containsExactly(first);
        assertThat(partition().leaderEpoch()).isEqualTo(1);
    }

    @Test
    void badTargetsAreRefused() {
        cluster.create("orders", 1, 2);

        assertThat(cluster.move("orders", new int[0])).isEqualTo(ErrorCode.INVALID_REPLICA_ASSIGNMENT);
        assertThat(cluster.move("orders", 1, 1)).isEqualTo(ErrorCode.INVALID_REPLICA_ASSIGNMENT);
        assertThat(cluster.move("orders", 1, 9)).isEqualTo(ErrorCode.INVALID_REPLICA_ASSIGNMENT);
        assertThat(cluster.move("orders", -1)).isEqualTo(ErrorCode.INVALID_REPLICA_ASSIGNMENT);
        assertThat(cluster.move("missing", 1)).isEqualTo(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION);
        AlterPartitionReassignmentsResponse fixed =
                cluster.administer(Requests.move("orders", 1).allowReplicationFactorChange(false));
        assertThat(fixed.responses.getFirst().partitions.getFirst().errorCode)
                .isEqualTo(ErrorCode.INVALID_REPLICATION_FACTOR.code());
        assertThat(partition().version()).isZero();
    }

    @Test
    void listsOnlyThePartitionsAskedFor() {
        cluster.create("orders", 1);
        cluster.create("other", 1);
        cluster.move("orders", 2);
        cluster.move("other", 2);

        assertThat(listed(List.of(
                        new ListPartitionReassignmentsTopics().name("orders").partitionIndexes(new int[] {0, 5}),
                        new ListPartitionReassignmentsTopics().name("missing").partitionIndexes(new int[] {0}))))
                .hasSize(1);
    }

    @Test
    void aCordonedBrokerKeepsWhatItHasAndIsGivenNothingEvenAfterARestart() {
        cluster.create("orders", 1, 2);
        cluster.set(Requests.BROKER, "1", "cordoned.log.dirs", "*");
        cluster.broker(1).restart();
        cluster.settle();

        cluster.create(Requests.topic("planned", 20, 4));
        CreateTopicsResponse refused = cluster.administer(
                Requests.create(Requests.topic("wide", 1, 5), Requests.assigned("manual", new int[] {1})));

        assertThat(cluster.view().topic("planned").partitions())
                .noneMatch(partition -> partition.replicas().contains(1));
        assertThat(refused.topics)
                .extracting(topic -> ErrorCode.forCode(topic.errorCode))
                .containsExactly(ErrorCode.INVALID_REPLICATION_FACTOR, ErrorCode.INVALID_REPLICA_ASSIGNMENT);
        assertThat(cluster.move("planned", 1)).isEqualTo(ErrorCode.INVALID_REPLICA_ASSIGNMENT);
        assertThat(cluster.move("orders", 2, 1)).isEqualTo(ErrorCode.NONE);

        cluster.set(Requests.BROKER, "1", "cordoned.log.dirs", null);
        cluster.create("manual", 1);
    }

    @Test
    void aCordonShowsOnlyInAViewWhoseEveryShardHasIt() {
        cluster.simulation.afterEachStep(() -> cluster.running().forEach(broker -> {
            if (broker.view().dynamicConfig(1).containsKey("cordoned.log.dirs")) {
                assertThat(broker.shards())
                        .allMatch(shard -> shard.brokers().get(1).cordoned());
            }
        }));
        cluster.store.delayUpTo(50_000);

        cluster.set(Requests.BROKER, "1", "cordoned.log.dirs", "*");

        assertThat(cluster.running().getLast().view().dynamicConfig(1)).containsEntry("cordoned.log.dirs", "*");
    }

    @Test
    void theOffsetsTopicGrowsToThreeCopiesAsBrokersJoin() {
        TestCluster growing = TestCluster.of(1, Map.of("offsets.topic.num.partitions", "1"));
        String offsets = TopicState.CONSUMER_OFFSETS;
        growing.await(growing.broker(0).client().ensureTopic(offsets));

        growing.launchTogether(1);
        growing.launchTogether(2, 3);
        assertThat(growing.partition(offsets).adding()).containsExactly(1);
        growing.changeIsr(offsets, 0, 1);
        growing.runFor(1_500);
        growing.changeIsr(offsets, growing.partition(offsets).replicas().toArray(Integer[]::new));
        growing.runFor(1_500);

        assertThat(growing.partition(offsets).replicas()).hasSize(3).contains(0, 1);
        assertThat(growing.partition(offsets).isMoving()).isFalse();
        assertThat(growing.partition(offsets).minIsr()).isEqualTo(2);
    }

    private List<OngoingPartitionReassignment> listed(List<ListPartitionReassignmentsTopics> topics) {
        ListPartitionReassignmentsResponse response =
                cluster.administer(new ListPartitionReassignmentsRequest().topics(topics));
        return response.topics.stream()
                .flatMap(topic -> topic.partitions.stream())
                .toList();
    }

    private PartitionState partition() {
        return cluster.partition("orders");
    }
}
