package dev.weir.broker.group;

import dev.weir.protocol.MalformedMessageException;
import dev.weir.protocol.message.ConsumerProtocolSubscription;
import dev.weir.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Reads topics out of the metadata that consumers join with. */
final class Subscriptions {
    static final Predicate<String> EVERY_TOPIC = topic -> true;

    private Subscriptions() {}

    /** Metadata that cannot be read could name any topic. */
    static Predicate<String> of(Collection<ClassicMember> consumers) {
        Set<String> topics = new HashSet<>();
        for (ClassicMember consumer : consumers) {
            for (JoinGroupRequestProtocol protocol : consumer.profile.protocols()) {
                ByteBuf metadata = Unpooled.wrappedBuffer(protocol.metadata);
                if (metadata.readableBytes() < Short.BYTES || metadata.readShort() < 0) {
                    return EVERY_TOPIC;
                }
                try {
                    // Every version begins like the first.
                    topics.addAll(ConsumerProtocolSubscription.read(metadata, (short) 0).topics);
                } catch (MalformedMessageException e) {
                    return EVERY_TOPIC;
                }
            }
        }
        return topics::contains;
    }
}
