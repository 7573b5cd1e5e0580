package dev.weir.broker.api.group;

import static dev.weir.broker.api.group.TestMember.REBALANCE_MS;
import static dev.weir.protocol.ErrorCode.FENCED_INSTANCE_ID;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.weir.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DescribeGroupsRequest;
import dev.weir.protocol.message.DescribeGroupsResponse;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.LeaveGroupRequest;
import dev.weir.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.weir.protocol.message.LeaveGroupResponse;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import java.util.List;
import org.junit.jupiter.api.Test;

class StaticMemberTest {
    private final CoordinatorFixture broker = new CoordinatorFixture("group.max.size", "2");
    private final TestMember leader = broker.member("g").instance("a").speaks("range", "sticky");
    private final TestMember follower = broker.member("g").instance("b");

    @Test
    void aRestartedInstanceGetsItsPartitionsBackAndFencesItsPredecessor() {
        broker.form(leader, follower);
        TestMember restarted = broker.member("g").instance("b");

        assertThat(broker.await(restarted.join()).generationId).isEqualTo(1);

        assertThat(restarted.sync().result().assignment).asString(UTF_8).isEqualTo(follower.id);
        assertThat(leader.heartbeat()).isEqualTo(NONE);
        assertThat(follower.heartbeat()).isEqualTo(FENCED_INSTANCE_ID);
        assertThat(follower.commit("orders", 0, 1)).isEqualTo(FENCED_INSTANCE_ID);
        assertThat(follower.sync().result().errorCode).isEqualTo(FENCED_INSTANCE_ID.code());
    }

    @Test
    void fencingSurvivesARestartOfTheCoordinator() {
        broker.form(leader, follower);
        TestMember restarted = broker.member("g").instance("b");
        broker.await(restarted.join());

        broker.restart();

        assertThat(follower.heartbeat()).isEqualTo(FENCED_INSTANCE_ID);
        assertThat(restarted.heartbeat()).isEqualTo(NONE);
    }

    @Test
    void aRestartedLeaderIsToldNotToAssign() {
        broker.form(leader, follower);
        TestMember restarted = broker.member("g").instance("a");

        JoinGroupResponse answer = broker.await(restarted.join());

        assertThat(answer.leader).isEqualTo(restarted.id);
        assertThat(answer.skipAssignment).isTrue();
        assertThat(answer.members).extracting(member -> member.groupInstanceId).containsExactly("a", "b");
    }

    @Test
    void aRestartedLeaderThatCannotSkipIsNotToldThatItLeads() {
        broker.form(leader, follower);
        TestMember restarted = broker.member("g").instance("a");
        restarted.joinVersion = 8;

        JoinGroupResponse answer = broker.await(restarted.join());

        assertThat(answer.leader).isEqualTo(leader.id);
        assertThat(answer.members).isEmpty();
    }

    @Test
    void aRestartThatChangesTheProtocolRebalances() {
        broker.form(leader, follower);

        broker.member("g").instance("b").speaks("sticky", "range").join();
        assertThat(leader.heartbeat()).isEqualTo(NONE);
        broker.member("g").instance("b").speaks("sticky").join();

        assertThat(leader.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
        assertThat(leader.join().result().protocolName).isEqualTo("sticky");
    }

    @Test
    void aRestartBeforeTheAssignmentStartsOver() {
        leader.join();
        broker.await(follower.join());
        Future<SyncGroupResponse> waiting = follower.sync();

        broker.member("g").instance("b").join();

        assertThat(waiting.result().errorCode).isEqualTo(FENCED_INSTANCE_ID.code());
        assertThat(leader.sync(leader, follower).result().errorCode).isEqualTo(REBALANCE_IN_PROGRESS.code());
    }

    @Test
    void anInstanceThatMissesARebalanceStaysButDoesNotLead() {
        broker.form(leader, follower);
        Future<JoinGroupResponse> waiting =
                follower.withMetadata(TestMember.subscription("refunds")).join();

        leader.heartbeatFor(REBALANCE_MS + 500);

        assertThat(waiting.result().leader).isEqualTo(follower.id);
        assertThat(waiting.result().members).hasSize(2);
    }

    @Test
    void anAdministratorRemovesInstancesByName() {
        broker.form(leader, follower);

        LeaveGroupResponse response = broker.ask(new LeaveGroupRequest()
                .groupId("g")
                .members(List.of(
                        new MemberIdentity().groupInstanceId("b"),
                        new MemberIdentity().groupInstanceId("nobody"),
                        new MemberIdentity().groupInstanceId("a").memberId("stale"))));

        assertThat(response.members)
                .extracting(member -> ErrorCode.forCode(member.errorCode))
                .containsExactly(NONE, UNKNOWN_MEMBER_ID, FENCED_INSTANCE_ID);
        assertThat(leader.join().result().members).hasSize(1);
    }

    @Test
    void oldVersionsOfAnAnswerDropTheInstanceId() {
        broker.form(leader, follower);
        DescribeGroupsRequest request = new DescribeGroupsRequest().groups(List.of("g"));

        assertThat(broker.<DescribeGroupsResponse>ask(request, 3).groups.getFirst().members)
                .extracting(member -> member.groupInstanceId)
                .containsExactly(null, null);
        assertThat(broker.<DescribeGroupsResponse>ask(request, 4).groups.getFirst().members)
                .extracting(member -> member.groupInstanceId)
                .containsExactly("a", "b");
    }
}
