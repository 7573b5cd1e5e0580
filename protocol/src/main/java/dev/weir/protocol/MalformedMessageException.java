package dev.weir.protocol;

/** Bytes are not the message they should be. It has no stack trace, because any peer can cause it at will. */
public final class MalformedMessageException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public MalformedMessageException(String message) {
        super(message, null, false, false);
    }
}
