package dev.weir.broker.metadata;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A shard as a broker holds it: the payload, and what it says. It never changes. */
public final class ShardCopy {
    public static final ShardCopy UNWRITTEN = new ShardCopy(new byte[0], ShardState.UNWRITTEN);

    /** Every shard of a cluster that has no state yet. */
    public static final List<ShardCopy> NONE_WRITTEN = Collections.nCopies(ShardState.COUNT, UNWRITTEN);

    private final byte[] payload;
    private final ShardState state;
    private final Map<UUID, TopicState> topicsById;

    private ShardCopy(byte[] payload, ShardState state) {
        this.payload = payload;
        this.state = state;
        this.topicsById = HashMap.newHashMap(state.topics().size());
        state.topics().values().forEach(topic -> topicsById.put(topic.id(), topic));
    }

    /**
     * Reads another payload of the same shard, sharing with this copy what has not changed.
     *
     * @throws ShardCodec.UnreadableException if it is damaged or from a newer Weir
     */
    public ShardCopy read(byte[] otherPayload) {
        if (state.history().revision() > 0 && Arrays.equals(payload, otherPayload)) {
            return this;
        }
        return new ShardCopy(otherPayload, ShardCodec.decode(otherPayload, state));
    }

    /** Not to be changed. */
    public byte[] payload() {
        return payload;
    }

    public ShardState state() {
        return state;
    }

    public long revision() {
        return state.history().revision();
    }

    public boolean follows(ShardCopy other) {
        return state.follows(other.state);
    }

    public @Nullable TopicState topic(UUID id) {
        return topicsById.get(id);
    }
}
