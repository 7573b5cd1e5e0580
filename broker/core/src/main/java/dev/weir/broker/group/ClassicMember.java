package dev.weir.broker.group;

import dev.weir.broker.group.Deadlines.Deadline;
import dev.weir.protocol.message.JoinGroupResponse;
import dev.weir.protocol.message.SyncGroupResponse;
import io.vertx.core.Promise;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One member of a classic group, under one member id. It belongs to the shard's loop. */
final class ClassicMember {
    static final byte[] NO_ASSIGNMENT = {};

    final String id;
    final @Nullable String instanceId;
    final Deadline session;

    /** Changed only through {@link ClassicRoster}, which counts protocols. */
    MemberProfile profile;

    /** Its JoinGroup while that waits. Changed only through {@link ClassicRoster}, which counts these too. */
    @Nullable
    Promise<JoinGroupResponse> awaitedJoin;

    @Nullable
    Promise<SyncGroupResponse> awaitedSync;

    byte[] assignment = NO_ASSIGNMENT;

    /** True until its first JoinGroup is answered. */
    boolean isNew;

    /** True from the start of a generation until it sends SyncGroup. */
    boolean owesSync;

    ClassicMember(
            String id,
            @Nullable String instanceId,
            MemberProfile profile,
            Deadlines deadlines,
            Consumer<ClassicMember> onSilence) {
        this.id = id;
        this.instanceId = instanceId;
        this.profile = profile;
        this.session = deadlines.create(() -> onSilence.accept(this));
    }

    void renewSession() {
        session.setIn(profile.sessionTimeoutMs());
    }

    /** Whether the coordinator owes it an answer, behind which its heartbeats are stuck. */
    boolean isWaiting() {
        return awaitedJoin != null || awaitedSync != null;
    }

    /** Answers its SyncGroup, if one waits. */
    void answerSync(SyncGroupResponse response) {
        Promise<SyncGroupResponse> waiting = awaitedSync;
        if (waiting != null) {
            awaitedSync = null;
            renewSession();
            waiting.complete(response);
        }
    }
}
