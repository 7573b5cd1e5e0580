package dev.weir.broker.group;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The members of a classic group, with counts that keep each request's cost apart from their number. It belongs to the
 * shard's loop.
 */
final class ClassicRoster {
    /** In order of seniority. The first is the leader. */
    private final SequencedMap<String, ClassicMember> byId = new LinkedHashMap<>();

    private final Map<String, ClassicMember> byInstanceId = new HashMap<>();
    private final Map<String, Integer> supportersByProtocol = new HashMap<>();
    private int joined;

    Collection<ClassicMember> all() {
        return byId.values();
    }

    int size() {
        return byId.size();
    }

    /** How many members wait for the answer to a JoinGroup. */
    int joined() {
        return joined;
    }

    @Nullable
    ClassicMember find(String memberId) {
        return byId.get(memberId);
    }

    @Nullable
    ClassicMember findInstance(@Nullable String instanceId) {
        return instanceId == null ? null : byInstanceId.get(instanceId);
    }

    /** The member with this id, which must hold the instance id if one is given. */
    ClassicMember requireCurrent(String memberId, @Nullable String instanceId) {
        ClassicMember member = byId.get(memberId);
        if (member != null && (instanceId == null || instanceId.equals(member.instanceId))) {
            return member;
        }
        throw new ApiException(
                findInstance(instanceId) == null ? ErrorCode.UNKNOWN_MEMBER_ID : ErrorCode.FENCED_INSTANCE_ID);
    }

    /** Null only if there are no members. */
    @Nullable
    String leaderId() {
        return byId.isEmpty() ? null : byId.firstEntry().getKey();
    }

    boolean isLeader(ClassicMember member) {
        return member.id.equals(leaderId());
    }

    void makeLeader(ClassicMember member) {
        byId.putFirst(member.id, member);
    }

    void add(ClassicMember member) {
        byId.put(member.id, member);
        if (member.instanceId != null) {
            byInstanceId.put(member.instanceId, member);
        }
        countProtocols(member.profile, 1);
    }

    /** Whatever the member waits for is answered with the error. */
    void remove(ClassicMember member, ErrorCode error) {
        byId.remove(member.id);
        if (member.instanceId != null) {
            byInstanceId.remove(member.instanceId);
        }
        countProtocols(member.profile, -1);
        answerJoin(member, JoinRefusals.of(error, error == ErrorCode.UNKNOWN_MEMBER_ID ? "" : member.id));
        member.answerSync(new SyncGroupResponse().errorCode(error));
        member.session.cancel();
    }

    void update(ClassicMember member, MemberProfile profile) {
        countProtocols(member.profile, -1);
        member.profile = profile;
        countProtocols(profile, 1);
    }

    /** Holds a JoinGroup. One that waited already was given up by its client, and must not block its connection. */
    Future<JoinGroupResponse> awaitJoin(ClassicMember member) {
        Promise<JoinGroupResponse> superseded = member.awaitedJoin;
        Promise<JoinGroupResponse> answer = Promise.promise();
        member.awaitedJoin = answer;
        if (superseded == null) {
            joined++;
        } else {
            superseded.complete(JoinRefusals.of(ErrorCode.REBALANCE_IN_PROGRESS, member.id));
        }
        return answer.future();
    }

    /** Answers the member's JoinGroup, if one waits. */
    void answerJoin(ClassicMember member, JoinGroupResponse response) {
        Promise<JoinGroupResponse> waiting = member.awaitedJoin;
        if (waiting != null) {
            member.awaitedJoin = null;
            joined--;
            member.renewSession();
            waiting.complete(response);
        }
    }

    int longestRebalanceTimeoutMs() {
        return all().stream()
                .mapToInt(member -> member.profile.rebalanceTimeoutMs())
                .max()
                .orElse(0);
    }

    boolean sharesAProtocolWith(MemberProfile profile) {
        return commonProtocols(profile.protocols()).findAny().isPresent();
    }

    /** Each member votes for its favourite among the protocols that all support. The leader's order breaks a tie. */
    String electProtocol() {
        Map<String, Integer> votes = new HashMap<>();
        for (ClassicMember member : all()) {
            votes.merge(commonProtocols(member.profile.protocols()).findFirst().orElseThrow(), 1, Integer::sum);
        }
        return commonProtocols(byId.firstEntry().getValue().profile.protocols())
                .max(Comparator.comparingInt(name -> votes.getOrDefault(name, 0)))
                .orElseThrow();
    }

    private Stream<String> commonProtocols(List<JoinGroupRequestProtocol> protocols) {
        return protocols.stream()
                .map(protocol -> protocol.name)
                .filter(name -> supportersByProtocol.getOrDefault(name, 0) == byId.size());
    }

    private void countProtocols(MemberProfile profile, int change) {
        for (JoinGroupRequestProtocol protocol : profile.protocols()) {
            supportersByProtocol.merge(protocol.name, change, Integer::sum);
            supportersByProtocol.remove(protocol.name, 0);
        }
    }
}
