package dev.weir.broker.metadata;

import java.util.ArrayList;
import java.util.List;

/**
 * Keeps leader epochs rising when a topic's name is used again, in bounded space: recently deleted names have an entry
 * each, and older ones are folded into a floor for all.
 */
public record RetiredEpochs(int floor, List<Name> recent) {
    public static final RetiredEpochs NONE = new RetiredEpochs(0, List.of());

    private static final int NAMES_KEPT = 256;

    /** Names with the same hash share an entry, which can only make an epoch start higher than it need. */
    public record Name(int hash, int nextEpoch) {}

    /** The leader epoch under which a new partition of this topic starts. */
    public int firstEpoch(String topic) {
        int epoch = floor;
        for (Name name : recent) {
            if (name.hash() == topic.hashCode()) {
                epoch = Math.max(epoch, name.nextEpoch());
            }
        }
        return epoch;
    }

    /** An epoch above those of every topic that was ever deleted. */
    public int aboveAll() {
        return recent.stream().mapToInt(Name::nextEpoch).reduce(floor, Math::max);
    }

    public RetiredEpochs retire(TopicState topic) {
        int nextEpoch = firstEpoch(topic.name());
        for (PartitionState partition : topic.partitions()) {
            nextEpoch = Math.max(nextEpoch, partition.leaderEpoch() + 1);
        }
        List<Name> names = new ArrayList<>(recent);
        names.removeIf(name -> name.hash() == topic.name().hashCode());
        names.add(new Name(topic.name().hashCode(), nextEpoch));
        int folded = names.size() > NAMES_KEPT ? names.removeFirst().nextEpoch() : floor;
        return new RetiredEpochs(Math.max(floor, folded), List.copyOf(names));
    }
}
