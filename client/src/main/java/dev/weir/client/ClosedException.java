package dev.weir.client;

/** The client was closed before the call, or before its outcome was known. */
public final class ClosedException extends WeirException {
    private static final long serialVersionUID = 1;

    public ClosedException() {
        super("The client is closed", null);
    }

    @Override
    public boolean retriable() {
        return false;
    }
}
