package dev.weir.broker.network;

/** Input that has no error code in the protocol, so that all we can do is close its connection. */
public final class BadRequestException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BadRequestException(String message) {
        super(message, null, false, false);
    }
}
