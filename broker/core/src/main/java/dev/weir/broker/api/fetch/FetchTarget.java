package dev.weir.broker.api.fetch;

import java.util.Comparator;
import java.util.UUID;

/** What a consumer asks of one partition. */
record FetchTarget(Key key, long offset, int maxBytes, int leaderEpoch, int lastFetchedEpoch) {
    /** A partition as the request names it: by the topic's name or by its id, with the other left empty. */
    record Key(String topic, UUID topicId, int index) implements Comparable<Key> {
        private static final Comparator<Key> ORDER =
                Comparator.comparingInt(Key::index).thenComparing(Key::topicId).thenComparing(Key::topic);

        /** Clients choose the keys, and a hash map stays fast on colliding ones only if it can order them. */
        @Override
        public int compareTo(Key other) {
            return ORDER.compare(this, other);
        }

        boolean hasTopic(String otherName, UUID otherId) {
            return topic.equals(otherName) && topicId.equals(otherId);
        }
    }
}
