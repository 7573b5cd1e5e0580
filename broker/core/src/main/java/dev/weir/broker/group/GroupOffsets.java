package dev.weir.broker.group;

import dev.weir.protocol.TopicPartition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** One group's committed offsets, and where writes are on their way. It belongs to the shard's loop. */
final class GroupOffsets {
    private static final class Slot {
        @Nullable
        CommittedOffset committed;

        int writesInFlight;
    }

    private final Map<TopicPartition, Slot> slots = new HashMap<>();

    @Nullable
    CommittedOffset get(TopicPartition partition) {
        Slot slot = slots.get(partition);
        return slot == null ? null : slot.committed;
    }

    /** Whether there is an offset, or may soon be one. */
    boolean covers(TopicPartition partition) {
        return slots.containsKey(partition);
    }

    /** Every partition that it {@link #covers}. */
    List<TopicPartition> partitions() {
        return List.copyOf(slots.keySet());
    }

    int size() {
        return slots.size();
    }

    void forEach(BiConsumer<TopicPartition, ? super CommittedOffset> visitor) {
        slots.forEach((partition, slot) -> {
            if (slot.committed != null) {
                visitor.accept(partition, slot.committed);
            }
        });
    }

    /** Leaves out an offset that is being written: a tombstone for the old value would erase the new one. */
    List<TopicPartition> settledWhere(BiPredicate<TopicPartition, CommittedOffset> condition) {
        List<TopicPartition> found = new ArrayList<>();
        slots.forEach((partition, slot) -> {
            if (slot.writesInFlight == 0 && slot.committed != null && condition.test(partition, slot.committed)) {
                found.add(partition);
            }
        });
        return found;
    }

    void expectWrite(TopicPartition partition) {
        slotOf(partition).writesInFlight++;
    }

    void apply(TopicPartition partition, @Nullable CommittedOffset offset) {
        Slot slot = slotOf(partition);
        slot.committed = offset;
        endWrite(partition, slot);
    }

    void abandonWrite(TopicPartition partition) {
        endWrite(partition, slotOf(partition));
    }

    private Slot slotOf(TopicPartition partition) {
        return slots.computeIfAbsent(partition, _ -> new Slot());
    }

    private void endWrite(TopicPartition partition, Slot slot) {
        // A record that is being loaded was never expected.
        slot.writesInFlight = Math.max(0, slot.writesInFlight - 1);
        if (slot.writesInFlight == 0 && slot.committed == null) {
            slots.remove(partition);
        }
    }
}
