package dev.weir.systemtest.groups;

import static dev.weir.systemtest.fixture.Differential.versions;
import static dev.weir.systemtest.groups.GroupRequests.commit;
import static dev.weir.systemtest.groups.GroupRequests.deleteOffsets;
import static dev.weir.systemtest.groups.GroupRequests.describe;
import static dev.weir.systemtest.groups.GroupRequests.fetch;
import static dev.weir.systemtest.groups.GroupRequests.heartbeat;
import static dev.weir.systemtest.groups.GroupRequests.join;
import static dev.weir.systemtest.groups.GroupRequests.leave;
import static dev.weir.systemtest.groups.GroupRequests.sync;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.systemtest.fixture.Await;
import dev.weir.systemtest.fixture.Differential;
import dev.weir.systemtest.fixture.Differential.Side;
import dev.weir.systemtest.fixture.Shared;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData.JoinGroupRequestProtocolCollection;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Every version of the group APIs, errors included, against Apache Kafka. */
class GroupDifferentialTest {
    private static final int JOIN = ApiKeys.JOIN_GROUP.latestVersion();
    private static final int SYNC = ApiKeys.SYNC_GROUP.latestVersion();
    private static final int HEARTBEAT = ApiKeys.HEARTBEAT.latestVersion();
    private static final int LEAVE = ApiKeys.LEAVE_GROUP.latestVersion();
    private static final int COMMIT = ApiKeys.OFFSET_COMMIT.latestVersion(false);
    private static final int FETCH = ApiKeys.OFFSET_FETCH.latestVersion(false);
    private static final int DESCRIBE = ApiKeys.DESCRIBE_GROUPS.latestVersion();

    @AutoClose
    private final Differential both = new Differential();

    private final String topic = both.createTopic(3, Map.of());

    /** The id that each broker last gave a joining member. */
    private final Map<Side, String> ids = new HashMap<>();

    @BeforeEach
    void awaitCoordinators() {
        // Between them, these names fall on every partition of the offsets topic.
        String[] groups = IntStream.range(0, 50)
                .mapToObj(i -> Character.toString('A' + i))
                .toArray(String[]::new);
        both.onEach(side -> {
            side.wire().call(new FindCoordinatorRequestData().setCoordinatorKeys(List.of("any")));
            Await.<DescribeGroupsResponseData>value(
                    "every coordinator is loaded",
                    () -> side.wire().call(describe(groups), 0),
                    answer -> answer.groups().stream().allMatch(group -> group.errorCode() == 0));
        });
    }

    @Test
    void findCoordinator() {
        versions(ApiKeys.FIND_COORDINATOR).forEach(version -> {
            for (byte type : version == 0 ? new byte[] {0} : new byte[] {0, 2, 9}) {
                var request = new FindCoordinatorRequestData().setKeyType(type);
                both.assertSame(
                        "key type " + type,
                        version,
                        version < 4 ? request.setKey("g") : request.setCoordinatorKeys(List.of("g", "")));
            }
        });
    }

    @Test
    void joinGroup() {
        versions(ApiKeys.JOIN_GROUP).forEach(version -> {
            String group = Shared.uniqueName("group");
            both.assertSame("no name", version, join("", topic));
            both.assertSame("a short session", version, join(group, topic).setSessionTimeoutMs(1));
            both.assertSame(
                    "a long session",
                    version,
                    join(group, topic).setSessionTimeoutMs(1_800_001).setMemberId("m"));
            both.assertSame("an id in no group", version, join(group, topic).setMemberId("m"));
            both.assertSame("no type", version, join(group, topic).setProtocolType(""));
            enter(join(group, topic), version);
            both.assertSame(
                    "again before the assignment",
                    version,
                    side -> join(group, topic).setMemberId(ids.get(side)));
            both.assertSame("assigning", SYNC, side -> sync(group, ids.get(side), 1));
            both.assertSame("an unknown id", version, join(group, topic).setMemberId("m"));
            both.assertSame("another type", version, join(group, topic).setProtocolType("connect"));
            both.assertSame(
                    "no protocol", version, join(group, topic).setProtocols(new JoinGroupRequestProtocolCollection()));
            both.assertSame(
                    "the leader again", version, side -> join(group, topic).setMemberId(ids.get(side)));
        });
    }

    @Test
    void syncGroup() {
        versions(ApiKeys.SYNC_GROUP).forEach(version -> {
            String group = Shared.uniqueName("group");
            both.assertSame("no name", version, sync("", "m", 1));
            both.assertSame("no group", version, sync(group, "m", 1));
            both.assertSame("no protocol", version, sync(group, "m", 1).setProtocolName(null));
            enter(join(group, topic), JOIN);
            both.assertSame("an unknown member", version, sync(group, "m", 1));
            both.assertSame("another generation", version, side -> sync(group, ids.get(side), 2));
            both.assertSame(
                    "another protocol",
                    version,
                    side -> sync(group, ids.get(side), 1).setProtocolName("sticky"));
            both.assertSame("assigning", version, side -> sync(group, ids.get(side), 1));
            both.assertSame(
                    "again", version, side -> sync(group, ids.get(side), 1).setAssignments(List.of()));
        });
    }

    @Test
    void heartbeatAndLeaveGroup() {
        versions(ApiKeys.LEAVE_GROUP).forEach(version -> {
            int beat = Math.min(version, HEARTBEAT);
            String group = form(join(Shared.uniqueName("group"), topic));
            for (String name : List.of("", "missing", group)) {
                both.assertSame("a stranger's heartbeat to '" + name + "'", beat, heartbeat(name, "m", 1));
                both.assertSame("a stranger leaving '" + name + "'", version, leave(name, "m", version));
            }
            both.assertSame("a heartbeat", beat, side -> heartbeat(group, ids.get(side), 1));
            both.assertSame("another generation", beat, side -> heartbeat(group, ids.get(side), 0));
            both.assertSame("leaving", version, side -> leave(group, ids.get(side), version));
            both.assertSame("a heartbeat after leaving", beat, side -> heartbeat(group, ids.get(side), 1));
            both.assertSame("the empty group", DESCRIBE, describe(group));
            enter(join(group, topic), JOIN);
        });
    }

    @Test
    void aRebalance() {
        String group = form(join(Shared.uniqueName("group"), topic).setGroupInstanceId("a"));
        try (var second = new Differential()) {
            second.onEach(side -> side.wire().send(join(group, topic).setGroupInstanceId("b"), JOIN));
            both.onEach(side -> Await.<HeartbeatResponseData>value(
                    "the group rebalances",
                    () -> side.wire().call(heartbeat(group, ids.get(side), 1)),
                    answer -> answer.errorCode() == Errors.REBALANCE_IN_PROGRESS.code()));

            both.assertSame("a late sync", SYNC, side -> sync(group, ids.get(side), 1));
            both.assertSame("a last commit", COMMIT, side -> commitAsMember(side, group, 1));
            both.assertSame("while preparing", DESCRIBE, describe(group));
            both.assertSame(
                    "the leader",
                    JOIN,
                    side -> join(group, topic).setGroupInstanceId("a").setMemberId(ids.get(side)));
            second.assertSameAnswer("the follower", JOIN, side -> side.wire().receive());
            both.assertSame("while completing", DESCRIBE, describe(group));
            both.assertSame("a heartbeat while completing", HEARTBEAT, side -> heartbeat(group, ids.get(side), 2));
            both.assertSame("an early commit", COMMIT, side -> commitAsMember(side, group, 2));
            both.assertSame("assigning to one", SYNC, side -> sync(group, ids.get(side), 2));
            both.assertSame("when stable", DESCRIBE, describe(group));
        }
    }

    @Test
    void staticMembers() {
        versions(ApiKeys.JOIN_GROUP).filter(version -> version >= 5).forEach(version -> {
            var request = join(Shared.uniqueName("group"), topic).setGroupInstanceId("a");
            String group = form(request);
            Map<Side, String> fenced = Map.copyOf(ids);
            enter(request, version);
            both.assertSame(
                    "its old assignment",
                    SYNC,
                    side -> sync(group, ids.get(side), 1).setAssignments(List.of()));
            both.assertSame(
                    "a fenced join", version, side -> request.duplicate().setMemberId(fenced.get(side)));
            both.assertSame(
                    "a fenced sync",
                    SYNC,
                    side -> sync(group, fenced.get(side), 1).setGroupInstanceId("a"));
            both.assertSame(
                    "a fenced heartbeat",
                    HEARTBEAT,
                    side -> heartbeat(group, fenced.get(side), 1).setGroupInstanceId("a"));
            both.assertSame(
                    "a fenced commit",
                    COMMIT,
                    side -> commitAsMember(side, group, 1).setMemberId("m").setGroupInstanceId("a"));
            both.assertSame(
                    "another instance",
                    HEARTBEAT,
                    side -> heartbeat(group, ids.get(side), 1).setGroupInstanceId("b"));
            both.assertSame(
                    "removal",
                    LEAVE,
                    new LeaveGroupRequestData()
                            .setGroupId(group)
                            .setMembers(List.of(
                                    new MemberIdentity().setGroupInstanceId("a").setMemberId("m"),
                                    new MemberIdentity().setGroupInstanceId("a"),
                                    new MemberIdentity().setGroupInstanceId("b"),
                                    new MemberIdentity())));
        });
    }

    @Test
    void offsetCommit() {
        String inUse = form(join(Shared.uniqueName("group"), topic));
        versions(ApiKeys.OFFSET_COMMIT).forEach(version -> {
            String group = Shared.uniqueName("group");
            both.assertSame("a generation of no group", version, side -> commitAsMember(side, group, 1));
            both.assertSame("no topic", version, side -> commit(group, "missing", side.topicId("missing"), 0));
            both.assertSame("no member", version, side -> commit(group, topic, side.topicId(topic), 0, 1, -1, 99));
            both.assertSame("no name", version, side -> commit("", topic, side.topicId(topic), 0));
            both.assertSame("long metadata", version, side -> {
                var request = commit(group, topic, side.topicId(topic), 2);
                request.topics().getFirst().partitions().getFirst().setCommittedMetadata("x".repeat(4097));
                return request;
            });
            both.assertSame("what was kept", FETCH, side -> fetch(group, topic, side.topicId(topic), FETCH));
            both.assertSame("an outsider", version, side -> commit(inUse, topic, side.topicId(topic), 0, 99));
            both.assertSame("another generation", version, side -> commitAsMember(side, inUse, 2));
            both.assertSame("a member", version, side -> commitAsMember(side, inUse, 1));
        });
    }

    @Test
    void offsetFetch() {
        String group = Shared.uniqueName("group");
        both.assertSame("committing", COMMIT, side -> commit(group, topic, side.topicId(topic), 0, 1));
        versions(ApiKeys.OFFSET_FETCH).forEach(version -> {
            for (String name : List.of(group, "missing")) {
                both.assertSame("some of " + name, version, side -> fetch(name, topic, side.topicId(topic), version));
                both.assertSame(
                        "no topic of " + name,
                        version,
                        side -> fetch(name, "missing", side.topicId("missing"), version));
                if (version >= 2) {
                    both.assertSame(
                            "all of " + name,
                            version,
                            fetch(name, null, null, version).setRequireStable(version >= 7));
                }
            }
        });
    }

    @Test
    void offsetDelete() {
        String unread = both.createTopic(1, Map.of());
        String opaque = form(join(Shared.uniqueName("group"), topic).setProtocolType("connect"));
        String group = form(join(Shared.uniqueName("group"), topic));
        both.assertSame("committing", COMMIT, side -> commitAsMember(side, group, 1));
        for (String name : List.of("", "missing", opaque, group)) {
            both.assertSame("in '" + name + "'", 0, deleteOffsets(name, topic, unread, "missing"));
        }
        both.assertSame("what is kept", FETCH, fetch(group, null, null, FETCH));
        both.assertSame("leaving", LEAVE, side -> leave(group, ids.get(side), LEAVE));
        both.assertSame("in an empty group", 0, deleteOffsets(group, topic));
        both.assertSame("what is left", FETCH, fetch(group, null, null, FETCH));
    }

    @Test
    void describeListAndDeleteGroups() {
        String stable = form(join(Shared.uniqueName("group"), topic).setGroupInstanceId("a"));
        String simple = Shared.uniqueName("group");
        both.assertSame("committing", COMMIT, side -> commit(simple, topic, side.topicId(topic), 0));
        versions(ApiKeys.DESCRIBE_GROUPS)
                .forEach(version -> both.assertSame(
                        "describing",
                        version,
                        describe(stable, simple, "missing").setIncludeAuthorizedOperations(version >= 3)));
        versions(ApiKeys.LIST_GROUPS).forEach(version -> list(new ListGroupsRequestData(), version, stable, simple));
        for (String state : List.of("stable", " EMPTY ", "nonsense")) {
            list(new ListGroupsRequestData().setStatesFilter(List.of(state)), 4, stable, simple);
        }
        for (String type : List.of("CLASSIC", "consumer", "nonsense")) {
            list(new ListGroupsRequestData().setTypesFilter(List.of(type)), 5, stable, simple);
        }
        versions(ApiKeys.DELETE_GROUPS).forEach(version -> {
            both.assertSame("committing", COMMIT, side -> commit(simple, topic, side.topicId(topic), 0));
            both.assertSame(
                    "deleting",
                    version,
                    new DeleteGroupsRequestData().setGroupsNames(List.of(stable, simple, simple, "missing")));
            both.assertSame("what is left", FETCH, fetch(simple, null, null, FETCH));
        });
    }

    /** Joins as a client would, asking for an id first if it is told to. */
    private void enter(JoinGroupRequestData request, int version) {
        ids.clear();
        JsonNode answer;
        do {
            answer = both.assertSameAnswer("joining", version, side -> {
                JoinGroupResponseData joined =
                        side.wire().call(request.duplicate().setMemberId(ids.getOrDefault(side, "")), version);
                ids.put(side, joined.memberId());
                return joined;
            });
        } while (answer.get("errorCode").asInt() == Errors.MEMBER_ID_REQUIRED.code());
        assertThat(answer.get("errorCode").asInt()).isZero();
    }

    /** Makes a stable group of one in generation 1, and returns its name. */
    private String form(JoinGroupRequestData request) {
        enter(request, JOIN);
        both.assertSame(
                "assigning",
                SYNC,
                side -> sync(request.groupId(), ids.get(side), 1).setProtocolType(request.protocolType()));
        return request.groupId();
    }

    private OffsetCommitRequestData commitAsMember(Side side, String group, int generation) {
        return commit(group, topic, side.topicId(topic), 0)
                .setMemberId(ids.get(side))
                .setGenerationIdOrMemberEpoch(generation);
    }

    /** Other tests have groups on the same brokers. */
    private void list(ListGroupsRequestData request, int version, String... own) {
        both.assertSameAnswer("listing " + request, version, side -> {
            ListGroupsResponseData answer = side.wire().call(request, version);
            answer.groups().removeIf(group -> !List.of(own).contains(group.groupId()));
            return answer;
        });
    }
}
