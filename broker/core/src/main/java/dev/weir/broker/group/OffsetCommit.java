package dev.weir.broker.group;

import dev.weir.protocol.TopicPartition;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Offsets to commit, and who sends them.
 *
 * @param generation negative from a sender that is not a member
 */
public record OffsetCommit(
        String groupId,
        String memberId,
        @Nullable String instanceId,
        int generation,
        Map<TopicPartition, CommittedOffset> offsets) {}
