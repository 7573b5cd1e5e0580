package dev.weir.broker.api.fetch;

import java.util.UUID;

/** What a consumer asks of one partition. */
record FetchTarget(Key key, long offset, int maxBytes, int leaderEpoch, int lastFetchedEpoch) {
    /** A partition as the request names it: by the topic's name or by its id, with the other left empty. */
    record Key(String topic, UUID topicId, int index) {
        boolean hasTopic(String otherName, UUID otherId) {
            return topic.equals(otherName) && topicId.equals(otherId);
        }
    }
}
