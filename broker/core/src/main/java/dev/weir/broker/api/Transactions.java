package dev.weir.broker.api;

import dev.weir.protocol.ErrorCode;

/** How a transactional producer is turned away. */
public final class Transactions {
    /** The one error that both the Java client and librdkafka treat as fatal here; on others they retry. */
    public static final ErrorCode REFUSAL = ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;

    public static final String REASON = "Weir does not support transactions: remove transactional.id from the producer";

    private Transactions() {}
}
