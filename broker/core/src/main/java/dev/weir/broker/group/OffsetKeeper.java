package dev.weir.broker.group;

import dev.weir.broker.metadata.ClusterView;
import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicPartition;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Commits, reads and removes a shard's offsets, and with the last of them their group. It belongs to its loop. */
final class OffsetKeeper {
    /** Every record repeats the group's name, so a small request could otherwise make a huge write. */
    static final long MAX_COMMIT_CHARS = 16 << 20;

    private static final Logger LOG = Logger.getLogger(OffsetKeeper.class);

    private final Groups groups;
    private final GroupLog log;

    OffsetKeeper(Groups groups, GroupLog log) {
        this.groups = groups;
        this.log = log;
    }

    Future<Void> commit(OffsetCommit commit) {
        // Without a generation, the sender assigns partitions by itself and uses the group only to keep offsets.
        Group group =
                commit.generation() < 0 ? groups.findOrCreate(commit.groupId()) : groups.require(commit.groupId());
        group.members().admitCommit(commit.memberId(), commit.instanceId(), commit.generation());
        List<GroupRecord> records = new ArrayList<>(commit.offsets().size());
        long chars = 0;
        for (Map.Entry<TopicPartition, CommittedOffset> entry : commit.offsets().entrySet()) {
            records.add(new GroupRecord.Offset(group.id(), entry.getKey(), entry.getValue()));
            chars += group.id().length()
                    + entry.getKey().topic().length()
                    + entry.getValue().metadata().length();
        }
        if (chars > MAX_COMMIT_CHARS) {
            throw new ApiException(ErrorCode.INVALID_COMMIT_OFFSET_SIZE);
        }
        commit.offsets().keySet().forEach(group.offsets()::expectWrite);
        return log.write(records);
    }

    /** The committed offsets among these partitions, or among all. Those of a deleted topic never show. */
    Map<TopicPartition, CommittedOffset> fetch(
            String groupId, @Nullable Collection<TopicPartition> partitions, ClusterView view) {
        Group group = groups.find(groupId);
        if (group == null) {
            return Map.of();
        }
        Map<TopicPartition, CommittedOffset> found = new HashMap<>();
        BiConsumer<TopicPartition, @Nullable CommittedOffset> addIfCurrent = (partition, offset) -> {
            if (offset != null && offset.belongsTo(view.topic(partition.topic()))) {
                found.put(partition, offset);
            }
        };
        if (partitions == null) {
            group.offsets().forEach(addIfCurrent);
        } else {
            partitions.forEach(
                    partition -> addIfCurrent.accept(partition, group.offsets().get(partition)));
        }
        return found;
    }

    /** Gives the topics whose offsets were kept, because members read them. */
    Future<Set<String>> delete(String groupId, Set<TopicPartition> partitions) {
        Group group = groups.require(groupId);
        if (!group.members().hasOnlyConsumers()) {
            throw new ApiException(ErrorCode.NON_EMPTY_GROUP);
        }
        Predicate<String> isSubscribed = group.members().subscriptions();
        Set<String> kept = new HashSet<>();
        List<TopicPartition> doomed = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            if (isSubscribed.test(partition.topic())) {
                kept.add(partition.topic());
            } else if (group.offsets().covers(partition)) {
                doomed.add(partition);
            }
        }
        return remove(group, doomed, false).map(kept);
    }

    Future<Void> deleteGroup(String groupId) {
        Group group = groups.require(groupId);
        if (group.members().size() > 0) {
            throw new ApiException(ErrorCode.NON_EMPTY_GROUP);
        }
        group.classic().dismissPending();
        return remove(group, group.offsets().partitions(), true);
    }

    /** What this misses, or fails to write, stays hidden until {@link #expire} finds it. */
    void removeTopics(Set<UUID> deletedIds) {
        for (Group group : groups.all()) {
            remove(
                    group,
                    group.offsets().settledWhere((partition, offset) -> deletedIds.contains(offset.topicId())),
                    false);
        }
    }

    /**
     * Removes the offsets that have expired or lost their topic, and the groups that this leaves with nothing.
     *
     * @param trustedView null if the broker may have missed topics being created
     */
    void expire(long nowMs, long retentionMs, @Nullable ClusterView trustedView) {
        for (Group group : groups.all()) {
            Membership members = group.members();
            Predicate<String> isSubscribed = members.subscriptions();
            List<TopicPartition> doomed = group.offsets().settledWhere((partition, offset) -> {
                boolean isOrphan = trustedView != null && !offset.belongsTo(trustedView.topic(partition.topic()));
                return isOrphan
                        || (offset.isExpired(nowMs, members.emptySinceMs(), retentionMs)
                                && !isSubscribed.test(partition.topic()));
            });
            if (!doomed.isEmpty()) {
                LOG.infof("Group %s loses %d offsets that have expired or have no topic", group.id(), doomed.size());
            }
            remove(
                    group,
                    doomed,
                    members.isUnused() && doomed.size() == group.offsets().size());
        }
    }

    private Future<Void> remove(Group group, List<TopicPartition> partitions, boolean endsGroup) {
        List<GroupRecord> tombstones = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            group.offsets().expectWrite(partition);
            tombstones.add(new GroupRecord.Offset(group.id(), partition, null));
        }
        if (endsGroup) {
            tombstones.add(new GroupRecord.Generation(group.id(), null));
        }
        return log.write(tombstones);
    }
}
