package dev.weir.protocol;

/** A refusal that has a Kafka error code. It is an answer and not a bug, so it has no stack trace. */
public class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ErrorCode errorCode;

    public ApiException(ErrorCode errorCode) {
        this(errorCode, errorCode.message());
    }

    public ApiException(ErrorCode errorCode, String message) {
        super(message, null, false, false);
        this.errorCode = errorCode;
    }

    public ErrorCode errorCode() {
        return errorCode;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
