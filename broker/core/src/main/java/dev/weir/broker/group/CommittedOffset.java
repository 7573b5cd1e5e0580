package dev.weir.broker.group;

import dev.weir.broker.metadata.TopicState;
import dev.weir.protocol.Uuids;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How far a group has read in one partition.
 *
 * @param topicId the topic that had the name then, or zero in a record that does not say
 * @param expiresAtMs the end that the client asked for, or {@link #BY_RETENTION}
 */
public record CommittedOffset(
        UUID topicId, long offset, int leaderEpoch, String metadata, long committedAtMs, long expiresAtMs) {

    public static final long BY_RETENTION = -1;

    /** False once the topic is deleted, even if another has taken its name. */
    boolean belongsTo(@Nullable TopicState topic) {
        return topic != null && (topicId.equals(topic.id()) || topicId.equals(Uuids.ZERO));
    }

    boolean isExpired(long nowMs, long groupEmptySinceMs, long retentionMs) {
        return expiresAtMs == BY_RETENTION
                ? nowMs - Math.max(committedAtMs, groupEmptySinceMs) >= retentionMs
                : nowMs >= expiresAtMs;
    }
}
