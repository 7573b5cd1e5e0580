package dev.weir.broker.replication;

import dev.weir.broker.metadata.PartitionState;
import org.jboss.logging.Logger;

/**
 * Mends a damaged log from its leader. Everything after a hole is dropped and fetched again, which is safe only once
 * the controller no longer counts on this copy. It belongs to the partition's loop.
 */
final class Healing {
    private static final Logger LOG = Logger.getLogger(Healing.class);

    private final Replica replica;
    private final ReplicaLoop host;

    /** Whether the controller has heard of the damage. What recovery finds is reported when this run registers. */
    private boolean reported;

    private boolean refetching;

    Healing(Replica replica, ReplicaLoop host) {
        this.replica = replica;
        this.host = host;
        this.reported = isDamaged();
    }

    /** Takes the next step under a state that names another leader, and returns whether the log may follow it now. */
    boolean mayFollow(PartitionState state) {
        if (!isDamaged()) {
            return true;
        }
        if (replica.isCountedOn()) {
            if (isMended() && hasRejoined(state)) {
                LOG.infof("%s is whole again", replica.id());
                markWhole();
                return true;
            }
            return isMended();
        }
        reported = true;
        refetching = true;
        if (isMended()) {
            return true;
        }
        long offset = replica.log().intactEndOffset();
        LOG.warnf("%s is damaged at offset %d, and is fetched again from there", replica.id(), offset);
        replica.truncateTo(offset);
        return false;
    }

    /** Acts on damage that a read may have found, and returns whether the controller should be told of it. */
    boolean check() {
        if (!isDamaged() || isMended()) {
            return false;
        }
        replica.followAnew();
        return replica.isCountedOn()
                && replica.state().isr().stream()
                        .anyMatch(id -> id != host.self().id());
    }

    /** A copy that leads although the controller knew of its damage is the best there is. */
    void onElected() {
        if (reported) {
            markWhole();
        }
    }

    /** A view from before this run registered may still list the copy for what an earlier run had. */
    private boolean hasRejoined(PartitionState state) {
        return state.isr().contains(host.self().id())
                && host.isAlive(host.self().id(), host.self().incarnation());
    }

    private boolean isMended() {
        return refetching && replica.log().intactEndOffset() == replica.log().endOffset();
    }

    private boolean isDamaged() {
        return host.logs().damaged().contains(replica.id());
    }

    private void markWhole() {
        replica.log().markWhole();
        reported = false;
        refetching = false;
    }
}
