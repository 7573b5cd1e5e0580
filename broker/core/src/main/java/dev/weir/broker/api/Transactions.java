package dev.weir.broker.api;

import dev.weir.protocol.ErrorCode;

/** How a transactional producer is turned away. */
public final class Transactions {
    /** The one error on which both the Java client and librdkafka give up, and show the reason that comes with it. */
    public static final ErrorCode REFUSAL = ErrorCode.CLUSTER_AUTHORIZATION_FAILED;

    public static final String REASON = "Weir does not support transactions: remove transactional.id from the producer";

    private Transactions() {}
}
