package dev.weir.broker.group;

import dev.weir.protocol.ApiException;
import dev.weir.protocol.ErrorCode;
import org.jboss.logging.Logger;

/** Turns the coordinator's failures into error codes. */
public final class GroupErrors {
    private static final Logger LOG = Logger.getLogger(GroupErrors.class);

    private GroupErrors() {}

    /** Anything but a refusal is a bug, and is logged. */
    public static ErrorCode codeOf(Throwable failure) {
        if (failure instanceof ApiException refusal) {
            return refusal.errorCode();
        }
        LOG.error("A group request failed unexpectedly", failure);
        return ErrorCode.UNKNOWN_SERVER_ERROR;
    }
}
