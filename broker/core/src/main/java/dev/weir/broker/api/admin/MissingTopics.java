package dev.weir.broker.api.admin;

import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.TopicNames;

/** What to say about a name that no topic has. */
final class MissingTopics {
    private MissingTopics() {}

    /** Clients wait for an unknown topic to appear, so a name that never can is told apart. */
    static ErrorCode errorFor(String name) {
        return TopicNames.isValid(name) ? ErrorCode.UNKNOWN_TOPIC_OR_PARTITION : ErrorCode.INVALID_TOPIC_EXCEPTION;
    }
}
