package dev.weir.client.consumer;

import dev.weir.client.internal.Metadata;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which topics the consumer wants, and which it must therefore hear about. It belongs to the consumer's loop. */
final class Subscription {
    private final Metadata metadata;
    private final Member member;
    private final Leadership leadership;
    private @Nullable Pattern pattern;
    private boolean matched;

    Subscription(Metadata metadata, Member member, Leadership leadership) {
        this.metadata = metadata;
        this.member = member;
        this.leadership = leadership;
    }

    Member member() {
        return member;
    }

    void toNames(Set<String> topics) {
        pattern = null;
        member.subscribe(topics);
        watch();
    }

    void toPattern(Pattern topics) {
        pattern = topics;
        matched = false;
        watch();
        metadata.refresh();
    }

    boolean isSettled() {
        return (pattern == null || matched) && member.isSettled();
    }

    void watch() {
        Set<String> topics = new HashSet<>(member.topics());
        topics.addAll(leadership.topics());
        metadata.watch(topics, pattern != null);
    }

    void onMetadata() {
        Pattern wanted = pattern;
        if (wanted != null && metadata.listsAll()) {
            Set<String> matching = new HashSet<>();
            metadata.topics().forEach((name, topic) -> {
                if (!topic.internal() && wanted.matcher(name).matches()) {
                    matching.add(name);
                }
            });
            if (!matched || !matching.equals(member.topics())) {
                matched = true;
                member.subscribe(matching);
            }
        }
        if (leadership.isOutdatedBy(metadata)) {
            member.rejoin();
        }
        // A topic that does not exist yet is likely to soon.
        if (metadata.topics().values().stream().anyMatch(topic -> topic.error().retriable())) {
            metadata.refresh();
        }
    }
}
