package dev.weir.broker.group;

import static dev.weir.broker.group.ClassicState.COMPLETING_REBALANCE;
import static dev.weir.broker.group.ClassicState.EMPTY;
import static dev.weir.broker.group.ClassicState.PREPARING_REBALANCE;
import static dev.weir.broker.group.ClassicState.STABLE;

import dev.weir.broker.network.Caller;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.Uuids;
import dev.weir.protocol.message.HeartbeatRequest;
import dev.weir.protocol.message.JoinGroupRequest;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.LeaveGroupRequest.MemberIdentity;
import dev.weir.protocol.message.SyncGroupRequest;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * JoinGroup, SyncGroup, Heartbeat and LeaveGroup for one shard's groups. Refusals are thrown as {@code ApiException}s.
 * It belongs to the shard's loop.
 */
final class ClassicProtocol {
    /** A new member cannot send heartbeats while its first JoinGroup waits, so it gets this instead of a session. */
    static final long FIRST_JOIN_TIMEOUT_MS = 300_000;

    private static final short FIRST_VERSION_THAT_ASKS_FOR_AN_ID = 4;
    private static final short FIRST_VERSION_THAT_SKIPS_ASSIGNMENT = 9;
    private static final int MAX_ID_PREFIX_CHARS = 1_000;

    /** The most that one member's subscriptions, or its assignment, may take. Both are kept on the heap. */
    private static final int MAX_MEMBER_BYTES = 1 << 20;

    private final Groups groups;
    private final GroupSettings settings;
    private final RandomGenerator random;

    ClassicProtocol(Groups groups, GroupSettings settings, RandomGenerator random) {
        this.groups = groups;
        this.settings = settings;
        this.random = random;
    }

    Future<JoinGroupResponse> join(JoinGroupRequest request, Caller caller) {
        if (request.sessionTimeoutMs < settings.minSessionTimeoutMs()
                || request.sessionTimeoutMs > settings.maxSessionTimeoutMs()) {
            throw new ApiException(ErrorCode.INVALID_SESSION_TIMEOUT);
        }
        checkSize(request.protocols.stream()
                .mapToLong(protocol -> (long) protocol.name.length() + protocol.metadata.length)
                .sum());
        String instanceId = request.groupInstanceId;
        boolean hasId = !request.memberId.isEmpty();
        ClassicGroup group = hasId
                ? require(request.groupId)
                : groups.findOrCreate(request.groupId).classic();
        ClassicMember known =
                hasId ? group.roster().find(request.memberId) : group.roster().findInstance(instanceId);
        if (!hasRoom(group, known)) {
            leave(request.groupId, List.of(new MemberIdentity().memberId(request.memberId)));
            return Future.succeededFuture(JoinRefusals.of(ErrorCode.GROUP_MAX_SIZE_REACHED, ""));
        }
        MemberProfile profile = MemberProfile.of(request, caller);
        boolean typeFits = group.state() == EMPTY
                ? !request.protocolType.isEmpty()
                : request.protocolType.equals(group.protocolType());
        if (!typeFits || !group.roster().sharesAProtocolWith(profile)) {
            throw new ApiException(ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        }

        if (hasId) {
            return instanceId == null && group.removePending(request.memberId)
                    ? add(group, request.memberId, request, profile)
                    : rejoin(group, group.roster().requireCurrent(request.memberId, instanceId), profile);
        }
        String memberId = newMemberId(instanceId != null ? instanceId : caller.clientId());
        if (known != null) {
            return replace(group, known, memberId, profile, caller.version());
        }
        if (instanceId == null && caller.version() >= FIRST_VERSION_THAT_ASKS_FOR_AN_ID) {
            // A client that knows its id can repeat its JoinGroup without leaving a ghost behind (KIP-394).
            group.addPending(memberId, request.sessionTimeoutMs);
            return Future.succeededFuture(JoinRefusals.of(ErrorCode.MEMBER_ID_REQUIRED, memberId));
        }
        return add(group, memberId, request, profile);
    }

    private static void checkSize(long memberBytes) {
        if (memberBytes > MAX_MEMBER_BYTES) {
            throw new ApiException(ErrorCode.MESSAGE_TOO_LARGE);
        }
    }

    /** During a rebalance the places go to whoever joins first, which is how a group shrinks to a lowered limit. */
    private boolean hasRoom(ClassicGroup group, @Nullable ClassicMember known) {
        return group.state() == PREPARING_REBALANCE
                ? (known != null && known.awaitedJoin != null) || group.roster().joined() < settings.maxMembers()
                : known != null || group.size() < settings.maxMembers();
    }

    private String newMemberId(String prefix) {
        return prefix.substring(0, Math.min(prefix.length(), MAX_ID_PREFIX_CHARS)) + "-" + Uuids.random(random);
    }

    private static Future<JoinGroupResponse> add(
            ClassicGroup group, String memberId, JoinGroupRequest request, MemberProfile profile) {
        ClassicMember member = group.admit(memberId, request.groupInstanceId, request.protocolType, profile);
        member.isNew = true;
        member.session.setIn(FIRST_JOIN_TIMEOUT_MS);
        Future<JoinGroupResponse> answer = group.roster().awaitJoin(member);
        group.rebalance(memberId + " joined");
        return answer;
    }

    private static Future<JoinGroupResponse> rejoin(ClassicGroup group, ClassicMember member, MemberProfile profile) {
        boolean isUnchanged = member.profile.protocols().equals(profile.protocols());
        // The leader of a stable group joins again when it sees topics or partitions come or go.
        boolean onlyMissedItsAnswer = isUnchanged
                && (group.state() == COMPLETING_REBALANCE
                        || (group.state() == STABLE && !group.roster().isLeader(member)));
        if (onlyMissedItsAnswer) {
            return Future.succeededFuture(ClassicMessages.joinAnswer(group, member));
        }
        group.roster().update(member, profile);
        Future<JoinGroupResponse> answer = group.roster().awaitJoin(member);
        group.rebalance(member.id + (isUnchanged ? " asked for it" : " changed its subscription"));
        return answer;
    }

    /** A static member that restarts gets its partitions back, and a stable group does not notice (KIP-345). */
    private static Future<JoinGroupResponse> replace(
            ClassicGroup group, ClassicMember old, String memberId, MemberProfile profile, short version) {
        ClassicRoster roster = group.roster();
        String formerLeaderId = Objects.requireNonNull(roster.leaderId());
        ClassicMember member = group.replace(old, memberId, profile);
        Future<JoinGroupResponse> answer = roster.awaitJoin(member);
        if (group.state() != STABLE || !roster.electProtocol().equals(group.protocol())) {
            group.rebalance("static member " + member.instanceId + " restarted");
            return answer;
        }
        group.store(each -> each.assignment).onComplete(stored -> {
            if (group.state() != STABLE || member.awaitedJoin == null) {
                // A rebalance or a newer run has overtaken it, and answers instead.
                return;
            }
            JoinGroupResponse response = ClassicMessages.joinAnswer(group, member);
            if (stored.failed()) {
                response = JoinRefusals.of(GroupErrors.codeOf(stored.cause()), "");
            } else if (version >= FIRST_VERSION_THAT_SKIPS_ASSIGNMENT) {
                response.skipAssignment = roster.isLeader(member);
            } else {
                // An older client that knew it leads would make an assignment that nobody gets (KIP-814).
                response.leader(formerLeaderId).members(List.of());
            }
            roster.answerJoin(member, response);
        });
        return answer;
    }

    Future<SyncGroupResponse> sync(SyncGroupRequest request) {
        request.assignments.forEach(given -> checkSize(given.assignment.length));
        ClassicGroup group = require(request.groupId);
        ClassicMember member = requireMember(group, request.memberId, request.groupInstanceId, request.generationId);
        if (differs(request.protocolType, group.protocolType()) || differs(request.protocolName, group.protocol())) {
            throw new ApiException(ErrorCode.INCONSISTENT_GROUP_PROTOCOL);
        }
        if (group.state() == PREPARING_REBALANCE) {
            throw new ApiException(ErrorCode.REBALANCE_IN_PROGRESS);
        }
        member.owesSync = false;
        member.renewSession();
        if (group.state() == STABLE) {
            return Future.succeededFuture(ClassicMessages.syncAnswer(group, member));
        }
        member.answerSync(new SyncGroupResponse().errorCode(ErrorCode.REBALANCE_IN_PROGRESS));
        Promise<SyncGroupResponse> answer = Promise.promise();
        member.awaitedSync = answer;
        if (group.roster().isLeader(member)) {
            Map<String, byte[]> assignments = new HashMap<>();
            request.assignments.forEach(entry -> assignments.put(entry.memberId, entry.assignment));
            group.assign(assignments);
        }
        return answer.future();
    }

    private static boolean differs(@Nullable String claimed, @Nullable String actual) {
        return claimed != null && actual != null && !claimed.equals(actual);
    }

    ErrorCode heartbeat(HeartbeatRequest request) {
        ClassicGroup group = require(request.groupId);
        requireMember(group, request.memberId, request.groupInstanceId, request.generationId)
                .renewSession();
        return group.state() == PREPARING_REBALANCE ? ErrorCode.REBALANCE_IN_PROGRESS : ErrorCode.NONE;
    }

    /** Gives the outcome for each of the leavers, in their order. Those that leave together cause one rebalance. */
    Future<List<ErrorCode>> leave(String groupId, List<MemberIdentity> leavers) {
        Group found = groups.find(groupId);
        if (found == null) {
            return Future.succeededFuture(Collections.nCopies(leavers.size(), ErrorCode.UNKNOWN_MEMBER_ID));
        }
        ClassicGroup group = found.classic();
        List<ErrorCode> outcomes = new ArrayList<>();
        ClassicMember lastToLeave = null;
        for (MemberIdentity leaver : leavers) {
            try {
                if (!group.removePending(leaver.memberId)) {
                    lastToLeave = identify(group.roster(), leaver);
                    group.roster().remove(lastToLeave, ErrorCode.UNKNOWN_MEMBER_ID);
                }
                outcomes.add(ErrorCode.NONE);
            } catch (ApiException refusal) {
                outcomes.add(refusal.errorCode());
            }
        }
        if (lastToLeave == null) {
            group.endJoinsIfAllIn();
        } else if (group.size() > 0) {
            group.rebalance(lastToLeave.id + " left");
        } else {
            return group.becomeEmpty(lastToLeave.id + " left").map(outcomes);
        }
        return Future.succeededFuture(outcomes);
    }

    /** An administrator names a static member by its instance id alone. */
    private static ClassicMember identify(ClassicRoster roster, MemberIdentity leaver) {
        ClassicMember member = leaver.memberId.isEmpty() ? roster.findInstance(leaver.groupInstanceId) : null;
        return member != null ? member : roster.requireCurrent(leaver.memberId, leaver.groupInstanceId);
    }

    private ClassicGroup require(String groupId) {
        Group group = groups.find(groupId);
        if (group == null) {
            throw new ApiException(ErrorCode.UNKNOWN_MEMBER_ID);
        }
        return group.classic();
    }

    private static ClassicMember requireMember(
            ClassicGroup group, String memberId, @Nullable String instanceId, int generation) {
        ClassicMember member = group.roster().requireCurrent(memberId, instanceId);
        if (generation != group.generation()) {
            throw new ApiException(ErrorCode.ILLEGAL_GENERATION);
        }
        return member;
    }
}
