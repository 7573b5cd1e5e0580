package dev.weir.broker.group;

import dev.weir.broker.group.message.GroupMetadataValue.MemberMetadata;
import dev.weir.broker.network.Caller;
import dev.weir.protocol.message.JoinGroupRequest;
import dev.weir.protocol.message.JoinGroupRequest.JoinGroupRequestProtocol;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a classic member said of itself when it last joined.
 *
 * @param protocols each name once, the preferred one first
 */
record MemberProfile(
        String clientId,
        String clientHost,
        int sessionTimeoutMs,
        int rebalanceTimeoutMs,
        List<JoinGroupRequestProtocol> protocols) {

    static MemberProfile of(JoinGroupRequest request, Caller caller) {
        Set<String> seen = new HashSet<>();
        return new MemberProfile(
                caller.clientId(),
                // Tools expect an address the way Java prints it.
                "/" + caller.address(),
                request.sessionTimeoutMs,
                orSessionTimeout(request.rebalanceTimeoutMs, request.sessionTimeoutMs),
                request.protocols.stream()
                        .filter(protocol -> seen.add(protocol.name))
                        .toList());
    }

    /** Only the protocol that the group chose is stored. */
    static MemberProfile of(MemberMetadata stored, String protocol) {
        return new MemberProfile(
                stored.clientId,
                stored.clientHost,
                stored.sessionTimeout,
                orSessionTimeout(stored.rebalanceTimeout, stored.sessionTimeout),
                List.of(new JoinGroupRequestProtocol().name(protocol).metadata(stored.subscription)));
    }

    /** Its metadata for a protocol that it supports. */
    byte[] metadataFor(String name) {
        for (JoinGroupRequestProtocol protocol : protocols) {
            if (protocol.name.equals(name)) {
                return protocol.metadata;
            }
        }
        throw new IllegalStateException("the group chose protocol " + name + ", which a member lacks");
    }

    /** The first versions have one timeout for both. */
    private static int orSessionTimeout(int rebalanceTimeoutMs, int sessionTimeoutMs) {
        return rebalanceTimeoutMs < 0 ? sessionTimeoutMs : rebalanceTimeoutMs;
    }
}
