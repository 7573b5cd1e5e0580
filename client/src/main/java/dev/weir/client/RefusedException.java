package dev.weir.client;

import dev.weir.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** A refusal that has one of Kafka's error codes, from a broker or from the client on its behalf. */
public final class RefusedException extends WeirException {
    private static final long serialVersionUID = 1;

    private final ErrorCode errorCode;

    /**
     * @param subject what was refused, such as {@code Topic orders}
     * @param detail the broker's own words, if it gave any
     */
    public RefusedException(ErrorCode errorCode, String subject, @Nullable String detail) {
        super(subject + ": " + (detail == null || detail.isBlank() ? errorCode.message() : detail), null);
        this.errorCode = errorCode;
    }

    public RefusedException(ErrorCode errorCode, String subject) {
        this(errorCode, subject, null);
    }

    public static boolean hasCode(@Nullable Throwable failure, ErrorCode code) {
        return failure instanceof RefusedException refusal && refusal.errorCode == code;
    }

    public ErrorCode errorCode() {
        return errorCode;
    }

    @Override
    public boolean retriable() {
        return errorCode.retriable();
    }
}
