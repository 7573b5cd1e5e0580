package dev.weir.broker.api.group;

import static dev.weir.broker.api.group.TestMember.REBALANCE_MS;
import static dev.weir.broker.api.group.TestMember.SESSION_MS;
import static dev.weir.protocol.ErrorCode.GROUP_MAX_SIZE_REACHED;
import static dev.weir.protocol.ErrorCode.ILLEGAL_GENERATION;
import static dev.weir.protocol.ErrorCode.INCONSISTENT_GROUP_PROTOCOL;
import static dev.weir.protocol.ErrorCode.INVALID_GROUP_ID;
import static dev.weir.protocol.ErrorCode.INVALID_SESSION_TIMEOUT;
import static dev.weir.protocol.ErrorCode.MEMBER_ID_REQUIRED;
import static dev.weir.protocol.ErrorCode.NONE;
import static dev.weir.protocol.ErrorCode.REBALANCE_IN_PROGRESS;
import static dev.weir.protocol.ErrorCode.UNKNOWN_MEMBER_ID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.ListGroupsRequest;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassicGroupTest {
    private static final int INITIAL_DELAY_MS = 3_000;

    private final CoordinatorFixture broker = new CoordinatorFixture("group.max.size", "3");
    private final TestMember alice = broker.member("g");
    private final TestMember bob = broker.member("g");
    private final TestMember carol = broker.member("g");

    @Test
    void theLeaderSeesEveryMemberAndEachGetsItsOwnAssignment() {
        Future<JoinGroupResponse> first = alice.join();
        JoinGroupResponse second = broker.await(bob.join());

        assertThat(broker.await(first).members)
                .extracting(member -> member.memberId)
                .containsExactly(alice.id, bob.id);
        assertThat(second)
                .isEqualTo(new JoinGroupResponse()
                        .generationId(1)
                        .protocolType("consumer")
                        .protocolName("range")
                        .leader(alice.id)
                        .memberId(bob.id));

        Future<SyncGroupResponse> follower = bob.sync();
        assertThat(follower.isComplete()).isFalse();
        assertThat(broker.stateOf("g")).isEqualTo("CompletingRebalance");
        assertThat(broker.await(alice.sync(alice, bob)).assignment)
                .asString(UTF_8)
                .isEqualTo(alice.id);
        assertThat(broker.await(follower).assignment).asString(UTF_8).isEqualTo(bob.id);
        assertThat(broker.stateOf("g")).isEqualTo("Stable");
    }

    @Test
    void aMemberWithOverAMegabyteOfMetadataIsRefused() {
        JoinGroupResponse answer =
                broker.await(alice.withMetadata(new byte[1 << 20]).sendJoin());
        assertThat(answer.errorCode).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE.code());
    }

    @ParameterizedTest
    @ValueSource(shorts = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
    void onlyNewerClientsMustAskForAnIdFirst(short version) {
        alice.joinVersion = version;

        assertThat(broker.await(alice.sendJoin()).errorCode)
                .isEqualTo((version < 4 ? NONE : MEMBER_ID_REQUIRED).code());
        assertThat(alice.id).startsWith("test-client-");
    }

    @Test
    void anEmptyGroupWaitsWhileMembersKeepComing() {
        Future<JoinGroupResponse> first = alice.join();
        broker.runFor(INITIAL_DELAY_MS - 100);
        bob.join();
        broker.runFor(INITIAL_DELAY_MS);
        assertThat(first.isComplete()).isFalse();

        broker.runFor(200);

        assertThat(first.result().members).hasSize(2);
    }

    @Test
    void theInitialDelayEndsWithTheRebalanceTimeout() {
        alice.join.rebalanceTimeoutMs = INITIAL_DELAY_MS + 500;
        Future<JoinGroupResponse> first = alice.join();
        bob.join();

        broker.runFor(INITIAL_DELAY_MS + 600);

        assertThat(first.isComplete()).isTrue();
    }

    @Test
    void aNewMemberStartsARebalanceThatEndsWhenAllHaveJoined() {
        broker.form(alice);

        Future<JoinGroupResponse> newcomer = bob.join();

        assertThat(alice.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
        assertThat(alice.sync().result().errorCode).isEqualTo(REBALANCE_IN_PROGRESS.code());
        assertThat(alice.join().result().generationId).isEqualTo(2);
        assertThat(newcomer.result().leader).isEqualTo(alice.id);
    }

    @Test
    void aFollowerThatRepeatsItsJoinChangesNothingButTheLeaderOrNewMetadataDoes() {
        broker.form(alice, bob);

        assertThat(bob.join().result().generationId).isEqualTo(1);
        assertThat(broker.stateOf("g")).isEqualTo("Stable");

        alice.join();
        assertThat(bob.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
        broker.form(alice, bob);

        bob.withMetadata(TestMember.subscription("orders", "refunds")).join();
        assertThat(alice.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
    }

    @Test
    void aRepeatedRequestFreesTheConnectionOfTheEarlierOne() {
        broker.form(alice, bob);
        Future<JoinGroupResponse> abandonedJoin = alice.join();
        Future<JoinGroupResponse> repeatedJoin = alice.join();
        assertThat(abandonedJoin.result().errorCode).isEqualTo(REBALANCE_IN_PROGRESS.code());
        bob.join();
        assertThat(repeatedJoin.result().generationId).isEqualTo(2);

        Future<SyncGroupResponse> abandonedSync = bob.sync();
        Future<SyncGroupResponse> repeatedSync = bob.sync();
        alice.sync(alice, bob);

        assertThat(abandonedSync.result().errorCode).isEqualTo(REBALANCE_IN_PROGRESS.code());
        assertThat(broker.await(repeatedSync).assignment).isNotEmpty();
    }

    @Test
    void aSilentMemberIsRemovedWhenItsSessionEndsAndNotBefore() {
        broker.form(alice, bob);

        bob.heartbeatFor(SESSION_MS - 500);
        assertThat(bob.heartbeat()).isEqualTo(NONE);
        bob.heartbeatFor(1_000);

        assertThat(bob.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
        assertThat(alice.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
        assertThat(bob.join().result().leader).isEqualTo(bob.id);
    }

    @Test
    void aCommitCountsAsAHeartbeat() {
        broker.form(alice);
        broker.runFor(SESSION_MS - 500);
        alice.commit("orders", 0, 1);
        broker.runFor(SESSION_MS - 500);

        assertThat(alice.heartbeat()).isEqualTo(NONE);
    }

    @Test
    void aMemberThatLivesButDoesNotJoinIsDroppedAtTheRebalanceTimeout() {
        broker.form(alice, bob);
        Future<JoinGroupResponse> waiting = alice.join();

        bob.heartbeatFor(REBALANCE_MS - 500);
        assertThat(waiting.isComplete()).isFalse();
        broker.runFor(1_000);

        assertThat(waiting.result().members)
                .extracting(member -> member.memberId)
                .containsExactly(alice.id);
        assertThat(bob.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
    }

    @Test
    void aLeaderThatNeverAssignsIsDroppedAtTheRebalanceTimeout() {
        alice.join();
        broker.await(bob.join());
        Future<SyncGroupResponse> waiting = bob.sync();

        alice.heartbeatFor(REBALANCE_MS + 500);

        assertThat(waiting.result().errorCode).isEqualTo(REBALANCE_IN_PROGRESS.code());
        assertThat(alice.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);
        assertThat(bob.join().result().leader).isEqualTo(bob.id);
    }

    @Test
    void aNewMemberIsForgottenAfterFiveMinutesOfWaiting() {
        alice.join.rebalanceTimeoutMs = 600_000;
        broker.form(alice);
        Future<JoinGroupResponse> newcomer = bob.join();

        alice.heartbeatFor(299_000);
        assertThat(newcomer.isComplete()).isFalse();
        alice.heartbeatFor(2_000);

        assertThat(newcomer.result().errorCode).isEqualTo(UNKNOWN_MEMBER_ID.code());
    }

    @Test
    void aRebalanceWaitsForAPendingMemberUntilItsSessionEnds() {
        broker.form(alice);
        broker.await(bob.sendJoin());
        Future<JoinGroupResponse> waiting = alice.join();
        broker.runFor(SESSION_MS - 500);
        assertThat(waiting.isComplete()).isFalse();

        broker.runFor(1_000);

        assertThat(waiting.result().members).hasSize(1);
        assertThat(bob.join().result().errorCode).isEqualTo(UNKNOWN_MEMBER_ID.code());
    }

    @Test
    void aGroupWhoseLastMemberExpiresWhileOthersArePendingBecomesEmpty() {
        broker.form(alice);
        broker.runFor(SESSION_MS / 2);
        broker.await(bob.sendJoin());

        broker.runFor(SESSION_MS / 2 + 500);

        assertThat(broker.stateOf("g")).isEqualTo("Empty");
        assertThat(broker.await(bob.join()).generationId).isEqualTo(3);
    }

    @Test
    void leavingRebalancesTheRestAndTheLastToLeaveEmptiesTheGroup() {
        broker.form(alice, bob);

        assertThat(alice.leave()).isEqualTo(NONE);
        assertThat(alice.leave()).isEqualTo(UNKNOWN_MEMBER_ID);
        assertThat(bob.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
        assertThat(bob.leave()).isEqualTo(NONE);

        assertThat(broker.stateOf("g")).isEqualTo("Empty");
    }

    @Test
    void aMemberThatLeavesHasItsWaitingSyncAnswered() {
        alice.join();
        broker.await(bob.join());
        Future<SyncGroupResponse> waiting = bob.sync();

        bob.leave();

        assertThat(broker.await(waiting).errorCode).isEqualTo(UNKNOWN_MEMBER_ID.code());
    }

    @Test
    void theProtocolIsTheCommonOneWithMostVotes() {
        broker.form(
                alice.speaks("only-alice", "range", "sticky"),
                bob.speaks("sticky", "range", "sticky"),
                carol.speaks("only-carol", "sticky", "range"));

        assertThat(broker.describe("g").protocolData).isEqualTo("sticky");
    }

    @Test
    void aMemberMustShareTheTypeAndAProtocol() {
        assertThat(broker.member("g").speaks().join().result().errorCode).isEqualTo(INCONSISTENT_GROUP_PROTOCOL.code());
        broker.form(alice);
        carol.join.protocolType = "connect";

        assertThat(bob.speaks("sticky").join().result().errorCode).isEqualTo(INCONSISTENT_GROUP_PROTOCOL.code());
        assertThat(carol.join().result().errorCode).isEqualTo(INCONSISTENT_GROUP_PROTOCOL.code());
        assertThat(broker.<SyncGroupResponse>ask(alice.syncRequest().protocolName("sticky")).errorCode)
                .isEqualTo(INCONSISTENT_GROUP_PROTOCOL.code());
        assertThat(alice.heartbeat()).isEqualTo(NONE);
    }

    @Test
    void aFullGroupRefusesANewcomerAndStaysStable() {
        broker.form(alice, bob, carol);

        assertThat(broker.member("g").join().result().errorCode).isEqualTo(GROUP_MAX_SIZE_REACHED.code());
        assertThat(broker.stateOf("g")).isEqualTo("Stable");
    }

    @Test
    void aGroupShrinksToALoweredLimit() {
        broker.form(alice, bob, carol);

        broker.restart("group.max.size", "2");

        assertThat(carol.heartbeat()).isEqualTo(REBALANCE_IN_PROGRESS);
        Future<JoinGroupResponse> leader = alice.join();
        carol.join();
        assertThat(bob.join().result().errorCode).isEqualTo(GROUP_MAX_SIZE_REACHED.code());
        assertThat(leader.result().members)
                .extracting(member -> member.memberId)
                .containsExactly(alice.id, carol.id);
    }

    @Test
    void badRequestsGetKafkasErrors() {
        bob.join.sessionTimeoutMs = 5_999;
        carol.join.sessionTimeoutMs = 1_800_001;
        assertThat(bob.join().result().errorCode).isEqualTo(INVALID_SESSION_TIMEOUT.code());
        assertThat(carol.join().result().errorCode).isEqualTo(INVALID_SESSION_TIMEOUT.code());
        assertThat(broker.member("").join().result().errorCode).isEqualTo(INVALID_GROUP_ID.code());
        assertThat(alice.heartbeat()).isEqualTo(UNKNOWN_MEMBER_ID);

        broker.form(alice);
        alice.generation++;

        assertThat(alice.heartbeat()).isEqualTo(ILLEGAL_GENERATION);
        assertThat(alice.sync().result().errorCode).isEqualTo(ILLEGAL_GENERATION.code());
        assertThat(alice.commit("orders", 0, 1)).isEqualTo(ILLEGAL_GENERATION);
    }

    @Test
    void groupsAreListedByStateAndTypeWhateverTheCase() {
        broker.form(alice);
        broker.commit("simple", "orders", 0, 1);

        assertThat(broker.list(new ListGroupsRequest())).containsExactlyInAnyOrder("g", "simple");
        assertThat(broker.list(new ListGroupsRequest().statesFilter(List.of(" sTaBLe"))))
                .containsExactly("g");
        assertThat(broker.list(new ListGroupsRequest().typesFilter(List.of("Classic"))))
                .hasSize(2);
        assertThat(broker.list(new ListGroupsRequest().typesFilter(List.of("consumer"))))
                .isEmpty();
    }
}
