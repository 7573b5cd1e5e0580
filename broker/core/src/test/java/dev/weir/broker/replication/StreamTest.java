package dev.weir.broker.replication;

import static dev.weir.broker.replication.ScriptedBroker.batch;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.OFFSET_OUT_OF_RANGE;
import static dev.weir.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.metadata.ViewBuilder;
import dev.weir.broker.replication.ScriptedBroker.Write;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StreamTest {
    private static final String LARGE = "x".repeat(100_000);

    private final ScriptedCluster cluster = new ScriptedCluster();
    private final ScriptedBroker leader = cluster.broker(0);

    @Test
    void messagesFollowLinksAndNotAppendsOrPartitions() {
        addPartitions(199);
        long before = cluster.network.messages();
        List<Write> writes = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            writes.add(leader.append(i % 200, batch(-1, 0, "a"), true));
        }
        cluster.settle();
        assertThat(writes).allMatch(write -> write.outcome == NONE);
        // Three links, each with records, a report and the watermark.
        assertThat(cluster.network.messages() - before).isLessThanOrEqualTo(15);
    }

    @Test
    void idlePartitionsCostNoTasks() {
        addPartitions(1);
        long few = stepsInIdleSeconds();
        addPartitions(500);
        for (int partition = 0; partition < 500; partition++) {
            leader.append(partition, batch(-1, 0, "a"), true);
        }
        assertThat(stepsInIdleSeconds()).isLessThanOrEqualTo(few + 10);
    }

    @Test
    void aSilentFollowerIsSentNoMoreThanItsWindow() {
        cluster.broker(2).platform.freeze();
        for (int i = 0; i < 100; i++) {
            leader.writeToLeader(LARGE);
        }
        cluster.network.cut(2, 0);
        cluster.broker(2).platform.thaw();
        cluster.settle();
        assertThat(cluster.broker(2).partition().log().sizeInBytes())
                .isBetween((long) Wire.WINDOW_BYTES, Wire.WINDOW_BYTES + (1L << 20));

        cluster.network.healAll();
        cluster.simulation.runUntil(() -> leader.highWatermark() == 100);
    }

    @Test
    void aFollowerWithoutMemoryHoldsBackCredit() {
        ScriptedCluster small = new ScriptedCluster(Map.of("storage.memory.bytes", "1048576"));
        small.broker(2).stallDisk();
        for (int i = 0; i < 100; i++) {
            small.broker(0).writeToLeader(LARGE);
        }
        assertThat(small.broker(2).endOffset()).isLessThan(60);

        small.broker(2).resumeDisk();
        small.simulation.runUntil(() -> small.broker(0).highWatermark() == 100, 1000);
        assertThat(small.broker(2).endOffset()).isEqualTo(100);
    }

    @Test
    void aBacklogDoesNotStarveItsNeighbour() {
        addPartitions(1);
        cluster.broker(2).platform.freeze();
        for (int i = 0; i < 200; i++) {
            leader.append(0, batch(-1, 0, LARGE), false);
        }
        cluster.settle();
        Write small = leader.append(1, batch(-1, 0, "a"), true);
        cluster.broker(2).platform.thaw();
        cluster.simulation.runUntil(() -> small.outcome == NONE);
        assertThat(cluster.broker(2).endOffset()).isLessThan(100);
    }

    @Test
    void goesOnAfterALinkBreaksWithMessagesInFlight() {
        cluster.network.cut(0, 1);
        Write write = leader.write("a");
        cluster.network.reset(1);
        cluster.network.healAll();
        cluster.settle();
        assertThat(write.outcome).isEqualTo(NONE);
    }

    @Test
    void aSubscriptionThatComesBeforeTheLeadersViewIsAnsweredWithThatView() {
        leader.write("a");
        leader.holdViews();
        cluster.setReplicas(0, 1, 2, 3);
        assertThat(cluster.broker(3).endOffset()).isZero();
        leader.releaseViews();
        assertThat(cluster.state().isr()).containsExactly(0, 1, 2, 3);
    }

    @Test
    void deletingRecordsWaitsForEveryLiveReplica() {
        leader.write("a", "b", "c");
        cluster.broker(2).stallDisk();
        Future<Long> deleted = leader.onPartition(partition -> partition.deleteRecordsBefore(2));
        cluster.settle();
        assertThat(deleted.isComplete()).isFalse();

        cluster.broker(2).resumeDisk();
        assertThat(deleted.result()).isEqualTo(2);
        assertThat(cluster.broker(1).values()).containsExactly("c");
    }

    @Test
    void deletingRecordsGivesUpOnASilentReplicaAndPassesOverADeadOne() {
        leader.write("a", "b");
        cluster.broker(2).platform.freeze();
        assertThat(refusalOfDeletion(3)).isEqualTo(OFFSET_OUT_OF_RANGE);
        assertThat(refusalOfDeletion(1)).isEqualTo(REQUEST_TIMED_OUT);

        Future<Long> deleted = leader.onPartition(partition -> partition.deleteRecordsBefore(-1));
        cluster.settle();
        cluster.views.withoutBroker(2);
        cluster.publish();
        assertThat(cluster.simulation.await(deleted)).isEqualTo(2);
    }

    @Test
    void aFollowerShowsAWatermarkOnlyWithTheStartOffsetThatCameWithIt() {
        Partition follower = cluster.broker(1).partition();
        List<Long> startOffsetsShown = new ArrayList<>();
        cluster.broker(1)
                .platform
                .runOn(
                        follower.loop(),
                        () -> follower.watch(
                                () -> startOffsetsShown.add(follower.log().startOffset())));
        leader.append(0, batch(-1, 0, "a", "b", "c"), true);
        cluster.simulation.runUntil(() -> leader.highWatermark() == 3);
        cluster.simulation.await(leader.onPartition(partition -> partition.deleteRecordsBefore(2)));
        assertThat(startOffsetsShown).containsOnly(2L);
    }

    @Test
    void aNewCopyStartsWhereTheLeaderDoesEvenInsideABatch() {
        leader.write("a");
        leader.write("b", "c", "d");
        cluster.simulation.await(leader.onPartition(partition -> partition.deleteRecordsBefore(2)));
        cluster.setReplicas(0, 1, 2, 3);
        assertThat(cluster.broker(3).values()).containsExactly("c", "d");
        assertThat(cluster.state().isr()).contains(3);
    }

    @Test
    void aFollowerWithANearlyFullDiskPausesAndResumes() {
        ScriptedBroker full = cluster.broker(2);
        full.disk.setCapacity(full.disk.usedBytes() + (30 << 20));
        cluster.simulation.runUntil(full.logs::nearlyFull);
        leader.write("a");
        cluster.simulation.runFor(3000);
        assertThat(full.endOffset()).isZero();

        full.disk.setCapacity(1L << 40);
        cluster.simulation.runUntil(() -> full.endOffset() == 1);
    }

    @Test
    void sendsAConsumerToAFollowerInItsRackThatHasItsOffset() {
        leader.write("a");
        Partition partition = leader.partition();
        assertThat(partition.preferredReadReplica("rack-2", 1)).isEqualTo(2);
        assertThat(partition.preferredReadReplica("rack-0", 1)).isEqualTo(-1);
        assertThat(partition.preferredReadReplica("rack-3", 1)).isEqualTo(-1);

        leader.append(0, batch(-1, 0, "b"), true);
        assertThat(cluster.simulation.runUntil(() -> cluster.broker(2).highWatermark() == 2, 10))
                .isTrue();

        cluster.broker(2).stallDisk();
        leader.write("c");
        assertThat(partition.preferredReadReplica("rack-2", 3)).isEqualTo(-1);
        cluster.setIsr(0, 1);
        assertThat(partition.preferredReadReplica("rack-2", 1)).isEqualTo(-1);
    }

    private ErrorCode refusalOfDeletion(long offset) {
        Future<Long> deleted = leader.onPartition(partition -> partition.deleteRecordsBefore(offset));
        cluster.simulation.runUntil(deleted::isComplete);
        return ((ApiException) deleted.cause()).errorCode();
    }

    private void addPartitions(int count) {
        cluster.partitions.addAll(Collections.nCopies(count, ViewBuilder.partition(0, 1, 2)));
        cluster.publish();
    }

    private long stepsInIdleSeconds() {
        cluster.simulation.runFor(120_000);
        long[] steps = {0};
        cluster.simulation.afterEachStep(() -> steps[0]++);
        cluster.simulation.runFor(5000);
        cluster.simulation.afterEachStep(() -> {});
        return steps[0];
    }
}
