package dev.weir.broker.api.group;

import static dev.weir.broker.api.group.CoordinatorFixture.commitRequest;
import static dev.weir.broker.api.group.CoordinatorFixture.errorOf;
import static dev.weir.protocol.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static dev.weir.protocol.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.NOT_COORDINATOR;
import static dev.weir.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.weir.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.weir.broker.api.group.CoordinatorFixture.Fetched;
import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.message.DeleteGroupsRequest;
import dev.weir.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.ListGroupsRequest;
import dev.weir.protocol.message.ListGroupsResponse;
import dev.weir.protocol.message.OffsetCommitRequest;
import dev.weir.protocol.message.OffsetCommitResponse;
import dev.weir.protocol.message.OffsetFetchRequest;
import dev.weir.protocol.message.OffsetFetchResponse;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How groups fare when their partition is slow, short of replicas, or changes hands. */
class CoordinatorLogTest {
    private final CoordinatorFixture broker =
            new CoordinatorFixture("offsets.retention.minutes", "1", "offsets.retention.check.interval.ms", "1000");
    private final TestMember alice = broker.member("g");
    private final TestMember bob = broker.member("g");

    @Test
    void aCommitIsNeitherAnsweredNorShownUntilTheWatermarkPassesIt() {
        broker.commit("g", "orders", 0, 1);
        broker.holdWatermark();

        Future<OffsetCommitResponse> commit = broker.send(commitRequest("g", "orders", 0, 2));
        broker.runFor(1_000);

        assertThat(commit.isComplete()).isFalse();
        assertThat(broker.offsetsOf("g")).containsEntry("orders-0", 1L);
        broker.heal();
        assertThat(errorOf(broker.await(commit))).isEqualTo(NONE);
        assertThat(broker.offsetsOf("g")).containsEntry("orders-0", 2L);
    }

    @Test
    void aCommitThatTimedOutCountsOnceItIsCommittedAfterAll() {
        broker.holdWatermark();
        assertThat(broker.commit("g", "orders", 0, 1)).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(broker.offsetsOf("g")).isEmpty();

        broker.heal();

        assertThat(broker.offsetsOf("g")).containsEntry("orders-0", 1L);
    }

    @Test
    void belowTheMinimumIsrReadsGoOnAndWritesLeaveNoTrace() {
        broker.commit("g", "orders", 0, 1);
        broker.fallBelowMinimumIsr();

        assertThat(broker.commit("g", "orders", 0, 2)).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(broker.deleteGroup("g")).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        assertThat(broker.offsetsOf("g")).containsEntry("orders-0", 1L);

        broker.heal();
        assertThat(broker.offsetsOf("g")).containsEntry("orders-0", 1L);
        assertThat(broker.deleteGroup("g")).isEqualTo(NONE);
        assertThat(broker.stateOf("g")).isEqualTo("Dead");
    }

    @Test
    void pipelinedCommitsKeepTheirOrderAndShareBatches() {
        List<Future<OffsetCommitResponse>> commits = IntStream.rangeClosed(1, 100)
                .mapToObj(offset -> broker.<OffsetCommitResponse>send(commitRequest("g", "orders", 0, offset)))
                .toList();

        assertThat(commits)
                .allSatisfy(commit -> assertThat(errorOf(broker.await(commit))).isEqualTo(NONE));
        assertThat(broker.offsetsOf("g")).containsEntry("orders-0", 100L);
        assertThat(broker.storedBatches()).hasSize(1);
    }

    @Test
    void aBacklogThatIsNotCommittedStopsGrowing() {
        broker.holdWatermark();
        OffsetCommitRequest large = commitRequest("g".repeat(30_000), "orders", 0, 1);

        List<Future<OffsetCommitResponse>> commits = IntStream.range(0, 600)
                .mapToObj(i -> broker.<OffsetCommitResponse>send(large))
                .toList();
        broker.settle();

        assertThat(commits.getFirst().isComplete()).isFalse();
        assertThat(errorOf(commits.getLast().result())).isEqualTo(COORDINATOR_NOT_AVAILABLE);
        broker.heal();
        broker.await(Future.all(commits));
        assertThat(broker.commit(large)).isEqualTo(NONE);
    }

    @Test
    void expiryDoesNotEraseACommitThatIsOnItsWay() {
        broker.commit("g", "orders", 0, 1);
        broker.runFor(59_000);
        broker.holdWatermark();
        broker.send(commitRequest("g", "orders", 0, 2));

        broker.runFor(3_000);
        broker.heal();

        assertThat(broker.offsetsOf("g")).containsEntry("orders-0", 2L);
    }

    @Test
    void deletingAGroupErasesTheCommitsBeforeItAndSparesThoseAfter() {
        broker.holdWatermark();
        broker.send(commitRequest("g", "orders", 0, 1));
        broker.send(new DeleteGroupsRequest().groupsNames(List.of("g")));
        broker.send(commitRequest("g", "orders", 1, 2));
        broker.settle();

        broker.heal();

        assertThat(broker.offsetsOf("g")).containsOnlyKeys("orders-1");
        broker.restart();
        assertThat(broker.offsetsOf("g")).containsOnlyKeys("orders-1");
    }

    @Test
    void nobodyGetsAnAssignmentThatIsNotCommitted() {
        alice.join();
        broker.await(bob.join());
        broker.holdWatermark();

        Future<SyncGroupResponse> follower = bob.sync();
        alice.sync(alice, bob);

        assertThat(broker.await(follower)).isEqualTo(new SyncGroupResponse().errorCode(COORDINATOR_NOT_AVAILABLE));
        broker.heal();
        assertThat(bob.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
    }

    @Test
    void theLastMemberIsToldThatItLeftOnlyOnceThatIsCommitted() {
        broker.form(alice, bob);
        broker.holdWatermark();

        assertThat(alice.leave()).isEqualTo(NONE);
        assertThat(bob.leave()).isEqualTo(COORDINATOR_NOT_AVAILABLE);
    }

    @Test
    void aStaticMemberWhoseRestartCannotBeStoredTriesAgain() {
        broker.form(alice.instance("a"));
        TestMember restarted = broker.member("g").instance("a");
        broker.fallBelowMinimumIsr();

        assertThat(broker.await(restarted.join()).errorCode).isEqualTo(COORDINATOR_NOT_AVAILABLE.code());

        broker.heal();
        assertThat(broker.await(restarted.join()).generationId).isEqualTo(1);
        assertThat(restarted.sync().result().assignment).asString(UTF_8).isEqualTo(alice.id);
    }

    @Test
    void aStableGroupGoesOnAfterAPowerLossAndStillNoticesADeath() {
        broker.form(alice, bob);
        alice.commit("orders", 0, 5);
        DescribedGroup before = broker.describe("g");

        broker.restart();

        assertThat(broker.describe("g")).isEqualTo(before);
        assertThat(broker.offsetsOf("g")).containsEntry("orders-0", 5L);
        assertThat(bob.heartbeat()).isEqualTo(NONE);
        bob.heartbeatFor(TestMember.SESSION_MS + 500);
        assertThat(alice.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
    }

    @Test
    void resigningSendsEveryWaitingRequestElsewhere() {
        broker.form(alice);
        Future<JoinGroupResponse> join = bob.join();
        broker.holdWatermark();
        Future<OffsetCommitResponse> commit = broker.send(commitRequest("other", "orders", 0, 1));
        broker.settle();

        broker.resign();

        assertThat(join.result().errorCode).isEqualTo(NOT_COORDINATOR.code());
        assertThat(errorOf(commit.result())).isEqualTo(NOT_COORDINATOR);
        assertThat(alice.heartbeat()).isEqualTo(NOT_COORDINATOR);
        assertThat(broker.list(new ListGroupsRequest())).isEmpty();
        assertThat(broker.fetch("g", "orders", 1, 0)).containsExactly(new Fetched(-1, -1, "", NOT_COORDINATOR));
        OffsetFetchResponse newer =
                broker.ask(new OffsetFetchRequest().groupId("g").topics(null), 2);
        assertThat(newer).isEqualTo(new OffsetFetchResponse().errorCode(NOT_COORDINATOR));
    }

    @Test
    void aNewCoordinatorAnswersOnlyOnceTheWatermarkCoversItsLog() {
        broker.form(alice);
        broker.holdWatermark();
        broker.send(commitRequest("other", "orders", 0, 1));
        broker.settle();
        broker.resign();
        broker.lead();

        assertThat(broker.commit("other", "orders", 1, 9)).isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(broker.<ListGroupsResponse>ask(new ListGroupsRequest()).errorCode)
                .isEqualTo(COORDINATOR_LOAD_IN_PROGRESS.code());
        assertThat(alice.heartbeat()).isEqualTo(NONE);

        broker.simulation.after(500, broker::catchUp);
        assertThat(broker.offsetsOf("other")).containsExactly(entry("orders-0", 1L));
    }

    @Test
    void aRecordFromANewerBrokerKeepsItsShardClosed() {
        broker.commit("g", "orders", 0, 1);
        broker.append(TopicState.CONSUMER_OFFSETS, new byte[] {0, 99}, new byte[] {0, 0});

        broker.restart();

        assertThat(broker.commit("g", "orders", 0, 2)).isEqualTo(COORDINATOR_LOAD_IN_PROGRESS);
    }

    @Test
    void metricsShowMembersRebalancesOffsetsAndLag() {
        broker.form(alice, bob);
        broker.appendTo("refunds", 10);
        alice.commit("refunds", 0, 3);

        assertThat(broker.metrics())
                .containsOnly(
                        entry("weir_group_members[g]", 2.0),
                        entry("weir_group_rebalances_total[g]", 1.0),
                        entry("weir_group_committed_offset[g, refunds, 0]", 3.0),
                        entry("weir_group_lag[g, refunds, 0]", 7.0));
    }
}
