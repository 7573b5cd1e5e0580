package dev.weir.broker.group;

import static dev.weir.broker.group.ClassicState.COMPLETING_REBALANCE;
import static dev.weir.broker.group.ClassicState.EMPTY;
import static dev.weir.broker.group.ClassicState.PREPARING_REBALANCE;
import static dev.weir.broker.group.ClassicState.STABLE;

import dev.weir.broker.group.Deadlines.Deadline;
import dev.weir.broker.group.message.GroupMetadataValue;
import dev.weir.broker.group.message.GroupMetadataValue.MemberMetadata;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.DescribeGroupsResponse.DescribedGroup;
import dev.weir.protocol.message.ListGroupsResponse.ListedGroup;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Takes a classic group from one generation to the next; {@link ClassicProtocol} decides what each request means for
 * it. Only finished generations are stored, so a new coordinator starts from the last one. It belongs to the shard's
 * loop.
 */
final class ClassicGroup implements Membership {
    private static final Logger LOG = Logger.getLogger(ClassicGroup.class);
    private static final String CONSUMER = "consumer";
    private static final long MIN_REJOIN_WAIT_MS = 1_000;

    private final String id;
    private final GroupSettings settings;
    private final Deadlines deadlines;
    private final GroupLog log;
    private final ClassicRoster roster = new ClassicRoster();

    /** Ids that were handed out and have not joined yet. */
    private final Map<String, Deadline> pending = new HashMap<>();

    /** Ends the wait for JoinGroups, or for SyncGroups. */
    private final Deadline phase;

    private ClassicState state = EMPTY;
    private long stateSinceMs = -1;
    private int generation;
    private String protocolType = "";
    private @Nullable String protocol;
    private @Nullable InitialDelay initialDelay;
    private boolean hasAssignment;
    private long rebalances;
    private @Nullable GroupMetadataValue lastStored;

    ClassicGroup(String id, GroupSettings settings, Deadlines deadlines, GroupLog log) {
        this.id = id;
        this.settings = settings;
        this.deadlines = deadlines;
        this.log = log;
        this.phase = deadlines.create(this::onPhaseTimeout);
    }

    ClassicRoster roster() {
        return roster;
    }

    ClassicState state() {
        return state;
    }

    int generation() {
        return generation;
    }

    String protocolType() {
        return protocolType;
    }

    @Nullable
    String protocol() {
        return protocol;
    }

    // Records

    void apply(GroupMetadataValue stored) {
        lastStored = stored;
        if (state == COMPLETING_REBALANCE
                && stored.generation == generation
                && Objects.equals(stored.leader, roster.leaderId())) {
            handOut(stored);
            rebalances++;
            LOG.infof("Group %s is stable in generation %d with %d members", id, generation, roster.size());
        }
    }

    /** Takes up the last stored generation once the shard is loaded. Its members get a whole session to turn up. */
    void resume() {
        GroupMetadataValue stored = lastStored;
        if (stored == null) {
            return;
        }
        generation = stored.generation;
        protocolType = stored.protocolType;
        protocol = stored.protocol;
        for (MemberMetadata entry : stored.members) {
            ClassicMember member =
                    enrol(entry.memberId, entry.groupInstanceId, MemberProfile.of(entry, chosenProtocol()));
            if (member.id.equals(stored.leader)) {
                roster.makeLeader(member);
            }
        }
        if (roster.size() > 0) {
            handOut(stored);
        }
        stateSinceMs = stored.currentStateTimestamp;
        if (roster.size() > settings.maxMembers()) {
            rebalance("it has more members than group.max.size");
        }
    }

    /** Stores the current generation with these assignments. */
    Future<Void> store(Function<ClassicMember, byte[]> assignments) {
        GroupMetadataValue value = ClassicMessages.toStore(this, assignments).currentStateTimestamp(stateSinceMs);
        return log.write(List.of(new GroupRecord.Generation(id, value)));
    }

    // Coming and going

    void addPending(String memberId, int sessionTimeoutMs) {
        Deadline expiry = deadlines.create(() -> {
            removePending(memberId);
            endJoinsIfAllIn();
        });
        expiry.setIn(sessionTimeoutMs);
        pending.put(memberId, expiry);
    }

    boolean removePending(String memberId) {
        Deadline expiry = pending.remove(memberId);
        if (expiry != null) {
            expiry.cancel();
        }
        return expiry != null;
    }

    void dismissPending() {
        pending.values().forEach(Deadline::cancel);
        pending.clear();
    }

    /** Adds a newcomer. The first one decides the group's protocol type. */
    ClassicMember admit(String memberId, @Nullable String instanceId, String type, MemberProfile profile) {
        protocolType = type;
        if (initialDelay != null) {
            initialDelay.noteNewcomer();
        }
        return enrol(memberId, instanceId, profile);
    }

    /** Fences a static member, and gives its place and its partitions to a new run of the same instance. */
    ClassicMember replace(ClassicMember old, String memberId, MemberProfile profile) {
        boolean wasLeader = roster.isLeader(old);
        roster.remove(old, ErrorCode.FENCED_INSTANCE_ID);
        ClassicMember successor = enrol(memberId, old.instanceId, profile);
        successor.assignment = old.assignment;
        if (wasLeader) {
            roster.makeLeader(successor);
        }
        return successor;
    }

    private ClassicMember enrol(String memberId, @Nullable String instanceId, MemberProfile profile) {
        ClassicMember member = new ClassicMember(memberId, instanceId, profile, deadlines, this::onSilence);
        roster.add(member);
        member.renewSession();
        return member;
    }

    private void onSilence(ClassicMember member) {
        // The answer renews a waiting member's session. A new one may have given up and come back under another id.
        if (member.isNew || !member.isWaiting()) {
            roster.remove(member, ErrorCode.UNKNOWN_MEMBER_ID);
            rebalance("the session of " + member.id + " ran out");
        }
    }

    // Rebalancing

    /** Follows any change of members: starts a rebalance, or lets the one under way go on if it can. */
    void rebalance(String reason) {
        if (roster.size() == 0) {
            becomeEmpty(reason);
            return;
        }
        if (state != PREPARING_REBALANCE) {
            LOG.infof("Group %s rebalances after generation %d, because %s", id, generation, reason);
            if (state == COMPLETING_REBALANCE) {
                refuseSyncs(ErrorCode.REBALANCE_IN_PROGRESS);
            }
            long waitMs = roster.longestRebalanceTimeoutMs();
            if (state == EMPTY) {
                initialDelay = new InitialDelay(settings.initialRebalanceDelayMs(), waitMs);
                waitMs = settings.initialRebalanceDelayMs();
            }
            enter(PREPARING_REBALANCE);
            phase.setIn(waitMs);
        }
        endJoinsIfAllIn();
    }

    void endJoinsIfAllIn() {
        if (state == PREPARING_REBALANCE
                && initialDelay == null
                && roster.joined() == roster.size()
                && pending.isEmpty()) {
            startGeneration();
        }
    }

    /** Takes the leader's assignment. Members get theirs when it is committed, through {@link #apply}. */
    void assign(Map<String, byte[]> assignments) {
        if (hasAssignment) {
            return;
        }
        hasAssignment = true;
        int assignedGeneration = generation;
        store(member -> assignments.getOrDefault(member.id, ClassicMember.NO_ASSIGNMENT))
                .onFailure(cause -> {
                    if (state == COMPLETING_REBALANCE && generation == assignedGeneration) {
                        refuseSyncs(GroupErrors.codeOf(cause));
                        rebalance("its assignment could not be stored: " + cause.getMessage());
                    }
                });
    }

    private void onPhaseTimeout() {
        if (state != PREPARING_REBALANCE) {
            if (evict(member -> member.owesSync)) {
                rebalance("not every member asked for its assignment in time");
            }
            return;
        }
        long extensionMs = initialDelay == null ? 0 : initialDelay.extensionMs();
        if (extensionMs > 0) {
            phase.setIn(extensionMs);
            return;
        }
        initialDelay = null;
        // A static member keeps its partitions for as long as its session lasts.
        evict(member -> member.awaitedJoin == null && member.instanceId == null);
        if (roster.size() == 0) {
            becomeEmpty("no member joined in time");
        } else if (roster.joined() == 0) {
            phase.setIn(Math.max(MIN_REJOIN_WAIT_MS, roster.longestRebalanceTimeoutMs()));
        } else {
            startGeneration();
        }
    }

    private boolean evict(Predicate<ClassicMember> condition) {
        List<ClassicMember> evicted = roster.all().stream().filter(condition).toList();
        evicted.forEach(member -> roster.remove(member, ErrorCode.UNKNOWN_MEMBER_ID));
        return !evicted.isEmpty();
    }

    private void startGeneration() {
        roster.makeLeader(roster.all().stream()
                .filter(member -> member.awaitedJoin != null)
                .findFirst()
                .orElseThrow());
        generation++;
        protocol = roster.electProtocol();
        hasAssignment = false;
        enter(COMPLETING_REBALANCE);
        phase.setIn(roster.longestRebalanceTimeoutMs());
        for (ClassicMember member : roster.all()) {
            member.isNew = false;
            member.owesSync = true;
            roster.answerJoin(member, ClassicMessages.joinAnswer(this, member));
        }
    }

    private void handOut(GroupMetadataValue stored) {
        enter(STABLE);
        for (MemberMetadata entry : stored.members) {
            ClassicMember member = Objects.requireNonNull(roster.find(entry.memberId));
            member.assignment = entry.assignment;
            member.answerSync(ClassicMessages.syncAnswer(this, member));
        }
    }

    private void refuseSyncs(ErrorCode error) {
        for (ClassicMember member : roster.all()) {
            member.assignment = ClassicMember.NO_ASSIGNMENT;
            member.answerSync(new SyncGroupResponse().errorCode(error));
        }
    }

    /** If the record is lost, the next coordinator finds the old members silent and comes to the same end. */
    Future<Void> becomeEmpty(String reason) {
        LOG.infof("Group %s is empty after generation %d, because %s", id, generation, reason);
        generation++;
        protocol = null;
        initialDelay = null;
        phase.cancel();
        enter(EMPTY);
        return store(member -> member.assignment);
    }

    private void enter(ClassicState next) {
        state = next;
        stateSinceMs = deadlines.clock().wallMillis();
    }

    String chosenProtocol() {
        return Objects.requireNonNull(protocol, "a generation with members has a protocol");
    }

    // Membership

    @Override
    public int size() {
        return roster.size();
    }

    @Override
    public boolean isUnused() {
        return state == EMPTY && pending.isEmpty();
    }

    @Override
    public long emptySinceMs() {
        return state == EMPTY ? stateSinceMs : -1;
    }

    @Override
    public long rebalances() {
        return rebalances;
    }

    @Override
    public void admitCommit(String memberId, @Nullable String instanceId, int memberGeneration) {
        if (memberGeneration < 0 && state == EMPTY) {
            return;
        }
        ClassicMember member = roster.requireCurrent(memberId, instanceId);
        if (memberGeneration != generation) {
            throw new ApiException(ErrorCode.ILLEGAL_GENERATION);
        }
        if (state == COMPLETING_REBALANCE) {
            throw new ApiException(ErrorCode.REBALANCE_IN_PROGRESS);
        }
        member.renewSession();
    }

    @Override
    public boolean hasOnlyConsumers() {
        return state == EMPTY || protocolType.equals(CONSUMER);
    }

    @Override
    public Predicate<String> subscriptions() {
        return hasOnlyConsumers() ? Subscriptions.of(roster.all()) : Subscriptions.EVERY_TOPIC;
    }

    @Override
    public ListedGroup summary() {
        return ClassicMessages.summary(this).groupId(id);
    }

    @Override
    public DescribedGroup describe() {
        return ClassicMessages.description(this).groupId(id);
    }

    @Override
    public void close() {
        phase.cancel();
        dismissPending();
        List.copyOf(roster.all()).forEach(member -> roster.remove(member, ErrorCode.NOT_COORDINATOR));
    }
}
