package dev.weir.broker.group;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The groups of one shard, as its records build them. It belongs to the shard's loop. */
final class Groups implements GroupLog.State {
    private final Map<String, Group> byId = new HashMap<>();
    private final Function<String, ClassicGroup> newClassicGroup;

    Groups(Function<String, ClassicGroup> newClassicGroup) {
        this.newClassicGroup = newClassicGroup;
    }

    @Nullable
    Group find(String id) {
        return byId.get(id);
    }

    Group require(String id) {
        Group group = byId.get(id);
        if (group == null) {
            throw new ApiException(ErrorCode.GROUP_ID_NOT_FOUND);
        }
        return group;
    }

    Group findOrCreate(String id) {
        Group group = byId.get(id);
        if (group == null) {
            group = new Group(id, newClassicGroup.apply(id), new GroupOffsets());
            byId.put(id, group);
        }
        return group;
    }

    Collection<Group> all() {
        return byId.values();
    }

    @Override
    public void apply(GroupRecord record) {
        switch (record) {
            case GroupRecord.Offset offset -> {
                Group group = offset.value() == null ? find(offset.groupId()) : findOrCreate(offset.groupId());
                if (group != null) {
                    group.offsets().apply(offset.partition(), offset.value());
                }
            }
            case GroupRecord.Generation generation -> {
                if (generation.value() == null) {
                    end(generation.groupId());
                } else {
                    findOrCreate(generation.groupId()).classic().apply(generation.value());
                }
            }
        }
    }

    @Override
    public void abandon(GroupRecord record) {
        if (record instanceof GroupRecord.Offset offset) {
            require(offset.groupId()).offsets().abandonWrite(offset.partition());
        }
    }

    /** A member or an offset that came after the tombstone was written belongs to a new group of the same name. */
    private void end(String id) {
        Group group = byId.get(id);
        if (group == null || !group.members().isUnused()) {
            return;
        }
        if (group.offsets().size() == 0) {
            byId.remove(id);
        } else {
            byId.put(id, new Group(id, newClassicGroup.apply(id), group.offsets()));
        }
    }
}
