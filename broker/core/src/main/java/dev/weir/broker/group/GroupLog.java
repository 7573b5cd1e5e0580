package dev.weir.broker.group;

import io.vertx.core.Future;
import java.util.List;

/** Where a shard's records go. It belongs to the shard's loop. */
interface GroupLog {
    /**
     * Completes when all the records are committed and applied. It fails with the {@code ApiException} that a client
     * should get, and then any leading part of the records may still be committed.
     */
    Future<Void> write(List<? extends GroupRecord> records);

    /** The state that records build. Each record that is written ends in one of these calls, unless the shard closes. */
    interface State {
        /** Takes a committed record, whether it was just written or is being loaded. They come in the log's order. */
        void apply(GroupRecord record);

        /** Learns that a record never reached the log. */
        void abandon(GroupRecord record);
    }
}
