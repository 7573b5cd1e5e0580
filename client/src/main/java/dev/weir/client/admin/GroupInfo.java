package dev.weir.client.admin;

import dev.weir.protocol.TopicPartition;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A group and its members. Its state is in Kafka's words, such as {@code Stable} or {@code Empty}. */
public record GroupInfo(String id, String state, String protocolType, String assignor, List<Member> members) {
    /** A member of a group that is not made of consumers has no partitions. */
    public record Member(
            String id, @Nullable String instanceId, String clientId, String host, Set<TopicPartition> partitions) {}
}
