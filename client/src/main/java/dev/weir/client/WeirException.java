package dev.weir.client;

import org.jspecify.annotations.Nullable;

/** Why a client's future failed. It reports an outcome and not a bug, so it has no stack trace. */
public abstract class WeirException extends RuntimeException {
    private static final long serialVersionUID = 1;

    protected WeirException(String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
    }

    /** Whether the same call may succeed later, with nothing changed by the caller. */
    public abstract boolean retriable();

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
