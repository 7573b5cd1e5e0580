package dev.weir.broker.group;

import dev.weir.broker.group.message.GroupMetadataValue;
import dev.weir.protocol.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One record of {@code __consumer_offsets}. Without a value it is a tombstone. */
sealed interface GroupRecord {
    String groupId();

    record Offset(
            String groupId,
            TopicPartition partition,
            @Nullable CommittedOffset value) implements GroupRecord {}

    /** One generation of a classic group, with its members and their assignments. Its tombstone ends the group. */
    record Generation(String groupId, @Nullable GroupMetadataValue value) implements GroupRecord {}
}
