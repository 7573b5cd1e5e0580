package dev.weir.broker.group;

import dev.weir.protocol.ErrorCode;
import dev.weir.protocol.message.JoinGroupResponse;

/** The answer to a JoinGroup that gives no generation. */
public final class JoinRefusals {
    private JoinRefusals() {}

    /** The member id is the one that the client should use next, or empty if it must ask for a new one. */
    public static JoinGroupResponse of(ErrorCode error, String memberId) {
        return new JoinGroupResponse().errorCode(error).memberId(memberId).protocolName(null);
    }
}
