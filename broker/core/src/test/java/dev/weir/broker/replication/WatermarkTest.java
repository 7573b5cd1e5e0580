package dev.weir.broker.replication;

import static dev.weir.broker.replication.ScriptedBroker.batch;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.NOT_ENOUGH_REPLICAS;
import static dev.weir.protocol.ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
import static dev.weir.protocol.ErrorCode.REQUEST_TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.broker.log.PartitionLog;
import dev.weir.broker.replication.ScriptedBroker.Write;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatermarkTest {
    private final ScriptedCluster cluster = new ScriptedCluster();
    private final ScriptedBroker leader = cluster.broker(0);

    @Test
    void waitsForTheSyncOfEveryReplicaInSync() {
        cluster.broker(2).stallDisk();
        Write write = leader.write("a");
        assertThat(cluster.broker(2).endOffset()).isEqualTo(1);
        assertThat(leader.highWatermark()).isZero();
        assertThat(write.outcome).isNull();

        cluster.broker(2).resumeDisk();
        assertThat(write.outcome).isEqualTo(NONE);
        assertThat(leader.highWatermark()).isEqualTo(1);
        assertThat(cluster.broker(1).highWatermark()).isEqualTo(1);
    }

    @Test
    void followersGetRecordsBeforeTheLeadersSyncButNothingIsAnsweredWithoutIt() {
        leader.stallDisk();
        Write all = leader.write("a");
        Write one = leader.writeToLeader("b");
        assertThat(cluster.broker(1).values()).containsExactly("a", "b");
        assertThat(all.outcome).isNull();
        assertThat(one.outcome).isNull();
        assertThat(leader.highWatermark()).isZero();

        leader.resumeDisk();
        assertThat(List.of(all.outcome, one.outcome)).containsOnly(NONE);
    }

    @Test
    void aSyncCoversOnlyWhatCameBeforeItBegan() {
        List<PartitionLog> logs = IntStream.range(0, 3)
                .mapToObj(id -> (PartitionLog) cluster.broker(id).partition().log())
                .toList();
        List<Write> writes = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            cluster.simulation.at(
                    cluster.simulation.nowNanos() + i * 100_000L,
                    () -> writes.add(leader.append(0, batch(-1, 0, "a"), false)));
        }
        cluster.simulation.afterEachStep(() -> {
            long answered =
                    writes.stream().filter(write -> write.outcome != null).count();
            assertThat(answered).isLessThanOrEqualTo(logs.getFirst().durableOffset());
            assertThat(logs).allMatch(log -> log.durableOffset() >= leader.highWatermark());
        });
        cluster.settle();
        assertThat(leader.highWatermark()).isEqualTo(200);
    }

    @Test
    void acksOneDoesNotWaitForFollowers() {
        cluster.broker(1).platform.freeze();
        assertThat(leader.writeToLeader("a").outcome).isEqualTo(NONE);
        assertThat(leader.highWatermark()).isZero();
    }

    @Test
    void standsStillBelowTheMinimum() {
        cluster.broker(1).platform.freeze();
        cluster.broker(2).platform.freeze();
        Write pending = leader.write("a");

        cluster.setIsr(0);
        assertThat(pending.outcome).isEqualTo(NOT_ENOUGH_REPLICAS_AFTER_APPEND);
        assertThat(leader.write("refused").outcome).isEqualTo(NOT_ENOUGH_REPLICAS);
        assertThat(leader.writeToLeader("b").outcome).isEqualTo(NONE);
        assertThat(leader.values()).containsExactly("a", "b");
        assertThat(leader.highWatermark()).isZero();

        cluster.broker(1).platform.thaw();
        cluster.simulation.runUntil(() -> leader.highWatermark() == 2);
        assertThat(cluster.state().isr()).containsExactly(0, 1);
    }

    @Test
    void aNewLeadersIsNotCurrentUntilItHasReachedAllThatConsumersMayHaveSeen() {
        ScriptedBroker next = cluster.broker(1);
        Write write = leader.append(0, batch(-1, 0, "a"), true);
        cluster.simulation.runUntil(() -> write.outcome == NONE);
        leader.kill();
        cluster.broker(2).holdViews();

        cluster.elect(1, 1, 2);
        assertThat(next.partition().isLeader()).isTrue();
        assertThat(next.highWatermark()).isZero();
        assertThat(next.partition().watermarkIsCurrent()).isFalse();

        cluster.broker(2).releaseViews();
        assertThat(next.highWatermark()).isEqualTo(1);
        assertThat(next.partition().watermarkIsCurrent()).isTrue();
    }

    @Test
    void aRepeatedBatchIsAnsweredOnlyOnceTheOriginalIsCommitted() {
        cluster.broker(2).stallDisk();
        Write original = leader.append(0, batch(7, 0, "a"), false);
        cluster.settle();
        Write repeat = leader.append(0, batch(7, 0, "a"), true);
        Write repeatToLeader = leader.append(0, batch(7, 0, "a"), false);
        cluster.settle();
        assertThat(repeat.appended).isEqualTo(original.appended);
        assertThat(repeat.outcome).isNull();
        assertThat(repeatToLeader.outcome).isNull();

        cluster.broker(2).resumeDisk();
        assertThat(List.of(original.outcome, repeat.outcome, repeatToLeader.outcome))
                .containsOnly(NONE);

        Write late = leader.append(0, batch(7, 0, "a"), true);
        cluster.settle();
        assertThat(late.outcome).isEqualTo(NONE);
        assertThat(leader.values()).containsExactly("a");
    }

    @Test
    void watchersHearOfItAndOfTheRoleUntilTheyLeave() {
        List<Long> seen = new ArrayList<>();
        Partition partition = cluster.broker(1).partition();
        Runnable watcher = () -> seen.add(partition.isLeader() ? -1 : partition.highWatermark());
        partition.watch(watcher);
        leader.write("a", "b");
        cluster.elect(1, 0, 1, 2);
        partition.unwatch(watcher);
        cluster.broker(1).write("c");
        assertThat(seen).containsExactly(2L, -1L);
    }

    @Test
    void refusesAppendsPastTheLimitOfWaiters() {
        cluster.broker(2).platform.freeze();
        ByteBuf batch = batch(-1, 0, "a");
        for (int i = 0; i < AppendQueue.MAX_WAITERS; i++) {
            leader.append(0, batch.retain(), true);
        }
        assertThat(leader.append(0, batch, true).outcome).isEqualTo(REQUEST_TIMED_OUT);
        assertThat(leader.endOffset()).isEqualTo(AppendQueue.MAX_WAITERS);
    }
}
